package diagnostics

import "github.com/rs/zerolog"

// MarshalZerologObject adds the record's code, source, tick and data to a log
// line, with its causes from the root on and the stack of the first panic.
func (r *Record) MarshalZerologObject(line *zerolog.Event) {
	r.describe(line)
	chain := Trace(r)
	if causes := chain[:len(chain)-1]; len(causes) > 0 {
		list := zerolog.Arr()
		for _, cause := range causes {
			list.Dict(cause.describe(zerolog.Dict()).Str("message", cause.Message()))
		}
		line.Array("causes", list)
	}
	for _, link := range chain {
		if link.Stack != "" {
			line.Str("stack", link.Stack)
			break
		}
	}
}

func (r *Record) describe(line *zerolog.Event) *zerolog.Event {
	line.Uint64("id", r.ID).Str("code", string(r.Code))
	if r.Source != "" {
		line.Str("source", r.Source)
	}
	if r.HasTick {
		line.Uint64("tick", r.Tick)
	}
	if len(r.Data) == 0 {
		return line
	}
	data := zerolog.Dict()
	for _, field := range r.Data {
		data.Fields([]any{field.Key, field.plain()})
	}
	return line.Dict("data", data)
}

package diagnostics

import (
	"encoding/json"
	"fmt"
	"time"
)

// jsonRecord is a record without its causes.
type jsonRecord struct {
	ID      uint64         `json:"id"`
	Time    time.Time      `json:"time"`
	Level   Level          `json:"level"`
	Code    Code           `json:"code"`
	Message string         `json:"message"`
	Source  string         `json:"source,omitempty"`
	Tick    *uint64        `json:"tick,omitempty"`
	Data    map[string]any `json:"data,omitempty"`
	Stack   string         `json:"stack,omitempty"`
	Omitted int            `json:"omitted,omitempty"`
	Causes  []jsonRecord   `json:"causes,omitempty"`
}

// MarshalJSON gives a record the shape of a line of the log. Its "message" is
// the whole of [Record.Error], and "causes" are the records below it, from the
// root on, each with its own message alone. JSON is for reading: no record can
// be made from it.
func (r *Record) MarshalJSON() ([]byte, error) {
	whole, chain := r.toJSON(), Trace(r)
	whole.Message = r.Error()
	for _, cause := range chain[:len(chain)-1] {
		whole.Causes = append(whole.Causes, cause.toJSON())
	}
	return json.Marshal(whole)
}

func (r *Record) toJSON() jsonRecord {
	j := jsonRecord{
		ID: r.ID, Time: r.Time, Level: r.Level, Code: r.Code, Message: r.Message(),
		Source: r.Source, Data: map[string]any{}, Stack: r.Stack, Omitted: r.Omitted,
	}
	if r.HasTick {
		j.Tick = &r.Tick
	}
	for _, field := range r.Data {
		j.Data[field.Key] = field.plain()
	}
	return j
}

// plain returns a field's value if JSON can hold it as it is, and else its text.
func (f Field) plain() any {
	switch f.Value.(type) {
	case string, bool, int, int32, int64, uint, uint32, uint64:
		return f.Value
	case float32, float64:
		if _, err := json.Marshal(f.Value); err == nil {
			return f.Value
		}
	}
	return fmt.Sprint(f.Value)
}

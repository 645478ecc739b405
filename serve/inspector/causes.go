package inspector

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// A node is a record with what it led to. At a root it may be a plain error.
type node struct {
	ID      uint64            `json:"id"`
	Level   diagnostics.Level `json:"level"`
	Code    diagnostics.Code  `json:"code,omitempty"`
	Message string            `json:"message"`
	Source  string            `json:"source,omitempty"`
	Tick    *uint64           `json:"tick,omitempty"`
	Time    time.Time         `json:"time"`
	Stack   string            `json:"stack,omitempty"`
	// Via is what plain errors between the cause and this record say.
	Via string `json:"via,omitempty"`
	// Omitted counts the records cut out between the cause and this one.
	Omitted int `json:"omitted,omitempty"`
	// Count is how many like it the node stands for. It has the details of the newest.
	Count   int     `json:"count"`
	Effects []*node `json:"effects,omitempty"`

	counted map[uint64]bool
}

// forest gathers chains of records into trees, each with a root cause on top.
type forest struct {
	Roots []*node `json:"roots"`
	// Omitted counts the older records for which there was no room.
	Omitted int `json:"omitted"`

	nodes map[nodeKey]*node
}

// nodeKey folds repeats: records that say the same but for numbers, and have the same causes.
type nodeKey struct {
	cause                 *node
	level                 diagnostics.Level
	code, source, message string
}

func (in *Inspector) serveDiagnostics(w http.ResponseWriter, r *http.Request) error {
	var lowest diagnostics.Level
	if text := r.URL.Query().Get("level"); text != "" {
		if err := lowest.UnmarshalText([]byte(text)); err != nil {
			return refuse(http.StatusBadRequest, "%v", err)
		}
	}
	f, taken := forest{nodes: map[nodeKey]*node{}}, 0
	for _, record := range slices.Backward(in.config.Actors.Diagnostics().Records()) {
		switch {
		case record.Level < lowest:
		case taken == maxRecords || len(f.nodes) >= maxRecords:
			f.Omitted++
		default:
			f.add(record)
			taken++
		}
	}
	return writeJSON(w, f)
}

func (f *forest) add(record *diagnostics.Record) {
	var at *node
	for _, r := range diagnostics.Trace(record) {
		n := nodeOf(r)
		if cause, parent := r.Unwrap(), r.Parent(); parent == nil && cause != nil {
			at = f.place(nil, node{ID: r.ID, Level: r.Level, Time: r.Time, Message: clip(fmt.Sprint(cause), maxText)})
		} else if _, direct := cause.(*diagnostics.Record); cause != nil && !direct { //nolint:errorlint // The wrapping is what is looked for.
			n.Via = clip(strings.Trim(strings.Replace(fmt.Sprint(cause), parent.Error(), "", 1), ": \n"), maxText)
		}
		at = f.place(at, n)
	}
}

func nodeOf(r *diagnostics.Record) node {
	n := node{
		ID: r.ID, Level: r.Level, Code: r.Code, Time: r.Time, Omitted: r.Omitted,
		Message: clip(r.Message(), maxText), Source: clip(r.Source, maxText), Stack: clip(r.Stack, maxStack),
	}
	if r.HasTick {
		n.Tick = &r.Tick
	}
	return n
}

var digits = regexp.MustCompile(`[0-9]+`)

// place puts a node under its cause, or counts it in one that is there.
func (f *forest) place(cause *node, n node) *node {
	key := nodeKey{cause, n.Level, string(n.Code), n.Source, digits.ReplaceAllLiteralString(n.Message, "0")}
	placed := f.nodes[key]
	if placed == nil {
		placed, n.counted = &n, map[uint64]bool{}
		if f.nodes[key] = placed; cause == nil {
			f.Roots = append(f.Roots, placed)
		} else {
			cause.Effects = append(cause.Effects, placed)
		}
	}
	placed.counted[n.ID] = true
	placed.Count = len(placed.counted)
	return placed
}

package diagnostics_test

import (
	"encoding/json"
	"io"
	"math"
	"testing"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

func TestJSONKeepsTheReason(t *testing.T) {
	cause := diagnostics.Error("read", "cannot read $file$", diagnostics.With("file", "a")).CausedBy(io.EOF)
	r := diagnostics.Warn("lost", "lost", diagnostics.With("n", 0.5), diagnostics.With("energy", math.NaN()),
		diagnostics.With("wait", time.Second)).From("game").At(0).CausedBy(cause)
	cause.ID, cause.Time, r.ID, r.Time = 1, time.Time{}, 2, time.Time{}
	const want = `{"id":2,"time":"0001-01-01T00:00:00Z","level":"warn","code":"lost","message":"lost: cannot read a: EOF",` +
		`"source":"game","tick":0,"data":{"energy":"NaN","n":0.5,"wait":"1s"},"causes":[` +
		`{"id":1,"time":"0001-01-01T00:00:00Z","level":"error","code":"read","message":"cannot read a","data":{"file":"a"}}]}`
	if got := string(must(json.Marshal(r))); got != want {
		t.Errorf("got\n%s, want\n%s", got, want)
	}
}

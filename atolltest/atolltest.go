package atolltest

import (
	"testing"

	"github.com/atoll/atoll"
)

// SameResult fails the test unless the trial passes [atoll.Verify]. The failure
// names the first tick, system, entity and field that differ. A world of one
// range fails too, as it proves nothing; if only some shards had no work, the
// reason is logged.
func SameResult(t testing.TB, trial atoll.Trial) {
	t.Helper()
	verified, err := atoll.Verify(t.Context(), trial)
	if err != nil {
		t.Fatal(err)
	}
	if verified.Idle != "" {
		t.Log(verified.Idle)
	}
}

package clitest

import (
	"flag"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "write the golden snapshots again")

// OpensGolden checks a snapshot that is committed, and so was written on another
// machine. The flags make its world, which was saved after 20 ticks. This machine
// must reach the same state, and go on from the file as it does from there.
func (w World) OpensGolden(t *testing.T, golden string, flags ...string) {
	t.Helper()
	here := filepath.Join(t.TempDir(), "here.snap")
	if *update {
		w.Run(t, append(flags, "--ticks", "20", "--save", golden)...)
	}
	w.Run(t, append(flags, "--ticks", "20", "--shards", "3", "--save", here)...)
	w.Must(t, "diff", golden, here)
	resumed, straight := w.Run(t, "--load", golden, "--ticks", "20"), w.Run(t, append(flags, "--ticks", "40")...)
	if resumed.Checksum != straight.Checksum || resumed.Entities == 0 {
		t.Errorf("from %s the run ends in %+v, and without it in %+v", golden, resumed, straight)
	}
}

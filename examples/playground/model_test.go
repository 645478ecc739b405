package playground

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/atoll/atoll/examples/internal/clitest"
)

var command = clitest.World{Model: Model(), File: "world.toml"}

// coarse adds the flags for a fountain of few drops.
func coarse(flags ...string) []string {
	return slices.Concat([]string{"--set", "params.spacing=0.25"}, flags)
}

func TestAQuestSavedHalfwayEndsTheSame(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "half.snap")
	// By then the fountain runs, and the throw is a delay under way.
	half := command.Run(t, coarse("--ticks", "60", "--save", saved)...)
	resumed := command.Run(t, "--load", saved, "--ticks", "100", "--shards", "3")
	straight := command.Run(t, coarse("--ticks", "160")...)
	if half.Metrics["stage"] != 1 || half.Metrics["toppled"] != 0 {
		t.Errorf("halfway, the metrics are %v", half.Metrics)
	}
	if resumed.Metrics["stage"] != 3 || resumed.Checksum != straight.Checksum {
		t.Errorf("after a load the run ends in %+v, and otherwise in %+v", resumed, straight)
	}
	if want := "cc479d9f0a85f98f05fe4afde573440a"; straight.Checksum != want {
		t.Errorf("the checksum is %s, and on other CPUs %s", straight.Checksum, want)
	}
}

func TestAWeakThrowLeavesTheLampDark(t *testing.T) {
	got := command.Run(t, coarse("--set", "params.throw=3", "--ticks", "200")...).Metrics
	if got["stage"] != 1 || got["toppled"] != 0 {
		t.Errorf("got %v", got)
	}
}

func TestVerifyFindsOneResult(t *testing.T) {
	command.Must(t, append([]string{"verify", command.File}, coarse("--ticks", "35", "--shards", "3")...)...)
}

func TestBadSettingsAreRefused(t *testing.T) {
	command.Refuses(t, "from 0.02 to 0.3, not 0", "--set", "params.spacing=0")
	command.Refuses(t, "from 0 to 100, not -1", "--set", "params.throw=-1")
}

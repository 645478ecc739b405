//go:build !race

// Proto.Actor's remoting has data races of its own when it starts and stops.

package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/gpu/gputest"
)

func TestThreeNodesGiveTheResultOfOne(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a dozen processes")
	}
	t.Parallel()
	for _, c := range []struct{ model, flags string }{
		{"nbody", "--ticks=5 --set=params.bodies=300"},
		{"nbody", "--ticks=5 --backend=wasm --set=params.bodies=300"},
		{"life", "--ticks=20 --set=params.side=64 --set=ecs.range_size=64"},
	} {
		run := func(more ...string) (summary cli.Summary) {
			arguments := slices.Concat([]string{"run", "../../examples/" + c.model + "/world.toml", "--json"}, strings.Fields(c.flags), more)
			output, err := exec.CommandContext(t.Context(), "atoll", arguments...).Output()
			if err != nil || json.Unmarshal(output, &summary) != nil {
				t.Fatalf("%v: %v\n%s", arguments, err, output)
			}
			return summary
		}
		one, three := run(), run("--nodes=3", "--node-timeout=1m")
		idle := func(n cli.NodeShare) bool {
			return n.Entities == 0 || n.Work == 0 || n.Ticks != one.Ticks || n.BytesPerTick == 0
		}
		if three.Checksum != one.Checksum || len(three.Nodes) != 3 || slices.ContainsFunc(three.Nodes, idle) {
			t.Errorf("%v: one node gives %+v, and three %+v", c, one, three)
		}
	}
}

func TestNodesRefuseTheGPU(t *testing.T) {
	t.Parallel()
	gputest.Require(t)
	output, err := exec.CommandContext(t.Context(), "atoll", "run", "../../examples/nbody/world.toml", "--backend=gpu", "--nodes=2", "--set=params.bodies=16").CombinedOutput()
	if err == nil || err.Error() != "exit status 2" || !strings.Contains(string(output), "on a device") {
		t.Errorf("got %v: %s", err, output)
	}
}

package inspector_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/serve/inspector"
)

type forest struct {
	Roots   []node
	Omitted int
}

type node struct {
	Message, Via, Source string
	Count                int
	Effects              []node
}

// outline writes a node's effects in brackets after it.
func outline(nodes []node) string {
	var parts []string
	for _, n := range nodes {
		text := n.Message
		if n.Via != "" {
			text += " via " + n.Via
		}
		if n.Count > 1 {
			text += fmt.Sprint(" ×", n.Count)
		}
		if n.Effects != nil {
			text += "(" + outline(n.Effects) + ")"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func TestChainsBecomeTrees(t *testing.T) {
	system := newEngine(t, atoll.Config{}, 0).Actors()
	view := inspect(t, nil, inspector.Config{Actors: system})
	read := diagnostics.Error("test", "read").CausedBy(errors.New("disk")) // never reported itself
	system.Report(diagnostics.Error("test", "load").CausedBy(fmt.Errorf("level 3: %w", read)))
	system.Report(diagnostics.Warn("test", "try 9").CausedBy(read))
	system.Report(diagnostics.Warn("test", "try 10").CausedBy(read))
	system.Report(diagnostics.Info("test", "apart"))
	equal(t, "all", outline(get[forest](view, "diagnostics").Roots), "apart, disk(read(try 10 ×2, load via level 3))")
	equal(t, "errors", outline(get[forest](view, "diagnostics?level=error").Roots), "disk(read(load via level 3))")
}

func TestTreesAreBounded(t *testing.T) {
	var config atoll.Config
	config.Actors.Diagnostics.Capacity = 5000
	system := newEngine(t, config, 0).Actors()
	for i := range 5000 {
		system.Diagnostics().Publish(diagnostics.Info("test", "hello").From(fmt.Sprint("room ", i)))
	}
	f := get[forest](inspect(t, nil, inspector.Config{Actors: system}), "diagnostics")
	equal(t, "trees, the first and the omitted", fmt.Sprintln(len(f.Roots), f.Roots[0].Source, f.Omitted), "1000 room 4999 4000\n")
}

//go:build !race

package nodes_test

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/nodes"
	"github.com/atoll/atoll/examples/life"
)

// A real program calls Main, as --nodes starts it again for each other node.
func Example() {
	program := nodes.With(cli.Program{Name: "sim", Models: []cli.AnyModel{life.Model()}})
	var summary strings.Builder
	arguments := []string{"run", "../../examples/life/world.toml", "--ticks=2", "--set=params.side=8", "--nodes=1"}
	status := program.Execute(context.Background(), arguments, &summary, io.Discard)
	fmt.Println(status, strings.Contains(summary.String(), "100% of the work"))
	// Output: 0 true
}

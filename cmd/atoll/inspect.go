package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/wasmpool"
)

// inspectLimit is the size of the largest file that inspect reads.
const inspectLimit = 256 << 20

type inspectFlags struct {
	File string `arg:"" help:"A WebAssembly module."`
	JSON bool   `help:"Print one JSON object."`
}

var inspect = cli.Command[inspectFlags]{
	Name: "inspect",
	Help: "List what a WebAssembly module imports, exports and holds, without running it.",
	Run: func(_ context.Context, flags inspectFlags, stdout io.Writer) error {
		info, err := readModule(flags.File)
		switch {
		case err != nil:
			return cli.BadInput(err)
		case flags.JSON:
			return json.NewEncoder(stdout).Encode(info)
		default:
			return printModule(stdout, info)
		}
	},
}

func readModule(path string) (*wasmpool.Info, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	binary, err := io.ReadAll(io.LimitReader(file, inspectLimit+1))
	if err != nil {
		return nil, err
	}
	if len(binary) > inspectLimit {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, inspectLimit>>20)
	}
	info, err := wasmpool.Inspect(binary)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return info, nil
}

func printModule(out io.Writer, info *wasmpool.Info) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "module\t%d bytes\t%d functions\n", info.Size, info.Functions)
	if info.HasStart {
		fmt.Fprintf(table, "start\tfunction\truns with each new instance\n")
	}
	for _, m := range info.Memories {
		owner := "its own"
		if m.Imported {
			owner = "imported"
		}
		if m.Shared {
			owner += ", shared"
		}
		fmt.Fprintf(table, "memory\t%s\t%d to %d pages of 64 KiB\n", owner, m.MinPages, m.MaxPages)
	}
	for _, e := range info.Imports {
		fmt.Fprintf(table, "import\t%s\t%s %s\n", printable(e.Module+"."+e.Name), e.Kind, e.Type)
	}
	for _, e := range info.Exports {
		fmt.Fprintf(table, "export\t%s\t%s %s\n", printable(e.Name), e.Kind, e.Type)
	}
	for _, section := range info.Customs {
		fmt.Fprintf(table, "custom\t%s\t%d bytes\n", printable(section.Name), section.Size)
	}
	return table.Flush()
}

// printable keeps a name from a module within its cell, and the terminal's
// control characters out of it. A table is as wide as its longest name.
func printable(name string) string {
	const longest = 100
	if len(name) > longest {
		name = name[:longest] + "..."
	}
	if quoted := strconv.Quote(name); name == "" || strings.Contains(quoted, `\`) {
		return quoted
	}
	return name
}

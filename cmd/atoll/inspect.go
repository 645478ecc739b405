package main

import (
	"fmt"
	"io"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/wasmpool"
)

// moduleLimit is the size of the largest module that inspect reads.
const moduleLimit = 256 << 20

var moduleFormat = cli.Format{Name: "WebAssembly module", Magic: "\x00asm", Read: readModule}

type module struct {
	Kind string `json:"kind"`
	*wasmpool.Info
}

func readModule(file io.Reader) (cli.Description, error) {
	binary, err := io.ReadAll(io.LimitReader(file, moduleLimit+1))
	if err != nil {
		return nil, err
	}
	if len(binary) > moduleLimit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", moduleLimit>>20)
	}
	info, err := wasmpool.Inspect(binary)
	return module{"module", info}, err
}

func (info module) Describe(table io.Writer) {
	fmt.Fprintf(table, "module\t%d bytes\t%d functions\n", info.Bytes, info.Functions)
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
		fmt.Fprintf(table, "import\t%s\t%s %s\n", cli.Printable(e.Module+"."+e.Name), e.Kind, e.Type)
	}
	for _, e := range info.Exports {
		fmt.Fprintf(table, "export\t%s\t%s %s\n", cli.Printable(e.Name), e.Kind, e.Type)
	}
	for _, section := range info.Customs {
		fmt.Fprintf(table, "custom\t%s\t%d bytes\n", cli.Printable(section.Name), section.Bytes)
	}
}

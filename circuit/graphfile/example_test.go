package graphfile_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/atoll/atoll/circuit/graphfile"
)

func Example() {
	files := fstest.MapFS{"price.toml": {Data: []byte("[tax]\nFrom = 'net'\n[gross]\nfrom = ['net', 'tacks']\n")}}
	file, err := graphfile.Read(files, "price.toml")
	if err != nil {
		log.Fatal(err)
	}
	chips, _ := file.Entries()
	for _, chip := range chips {
		fields, _ := chip.Fields("from")
		for _, wire := range fields["from"].Items() {
			var source string
			if err := graphfile.Decode(wire, &source); err == nil && source != "net" {
				fmt.Println(wire.Unknown("chip", source, []string{"net", "tax"}))
			}
		}
	}
	// Output: price.toml:4: gross.from[1]: unknown chip "tacks"; the nearest is tax
}

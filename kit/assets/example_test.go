package assets_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"testing/fstest"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/assets"
)

func Example() {
	ctx := context.Background()
	files := fstest.MapFS{"signs/inn.txt": {Data: []byte("The Drowned Rat")}} // or os.DirFS, or an embed.FS
	library, err := assets.New(files, assets.Config{Report: func(r *diagnostics.Record) { fmt.Println(r) }})
	if err != nil {
		log.Fatal(err)
	}
	defer library.Close(ctx)
	signs := assets.Register(library, "sign", assets.Loader[[]byte]{Load: assets.Decode(io.ReadAll), Placeholder: []byte("???")})

	for _, path := range []string{"signs/inn.txt", "signs/mill.txt"} {
		sign := signs.Get(path)
		text, _ := sign.Wait(ctx) // A frame calls sign.Value instead, which never waits.
		fmt.Printf("%s\n", text)
		sign.Close()
	}
	// Output:
	// The Drowned Rat
	// cannot load sign "signs/mill.txt": open signs/mill.txt: file does not exist
	// ???
}

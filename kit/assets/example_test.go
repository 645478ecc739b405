package assets_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"testing/fstest"
	"time"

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

func ExampleLibrary_Wait() {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 64, 32))); err != nil {
		log.Fatal(err)
	}
	ctx, files := context.Background(), fstest.MapFS{"textures/wall.png": {Data: file.Bytes()}}
	checkerboard := image.NewGray(image.Rect(0, 0, 2, 2))
	draw := func(picture image.Image) { fmt.Println(picture.Bounds()) }

	library, err := assets.New(files, assets.Config{Watch: time.Second}) // files is os.DirFS, or an embed.FS
	if err != nil {
		log.Fatal(err)
	}
	defer library.Close(ctx)
	images := assets.Register(library, "image", assets.Loader[image.Image]{
		Load:        assets.Decode(png.Decode),
		Placeholder: checkerboard,
	})

	wall := images.Get("textures/wall.png") // never waits
	defer wall.Close()
	err = library.Wait(ctx) // for all loads, as behind a loading screen
	if err != nil {
		log.Fatal(err)
	}
	draw(wall.Value()) // in each frame: no lock, no allocation
	// Output: (0,0)-(64,32)
}

package diagnostics_test

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/atoll/atoll/diagnostics"
)

func Example() {
	const codeSave diagnostics.Code = "store.save"
	cause := diagnostics.Error(codeSave, "cannot save $file$", diagnostics.With("file", "world.bin")).
		From("store").CausedBy(fs.ErrPermission)
	err := diagnostics.Warn("game.unsaved", "playing on unsaved").From("game").At(120).CausedBy(cause)

	fmt.Println(err)
	fmt.Println(errors.Is(err, codeSave), errors.Is(err, fs.ErrPermission))
	for _, r := range diagnostics.Trace(err) {
		fmt.Println(r.Level, r.Source, r.Message())
	}
	// Output:
	// playing on unsaved: cannot save world.bin: permission denied
	// true true
	// error store cannot save world.bin
	// warn game playing on unsaved
}

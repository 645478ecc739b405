package wgpu

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ebitengine/purego"
)

// digits folds its arguments into one number, unless its stack is out of line.
const digitsSource = `
typedef unsigned long word;
word digits(word (*back)(word), word a, word b, word c, word d, word e, word f, word g, word h, word i,
		word j, word k, word l, word m, word n, word o, word p, word q) {
	word all[] = {back(a), b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q}, number = 0;
	for (int at = 0; at < 17; at++) number = number * 131 + all[at];
	return (word)__builtin_frame_address(0) % 16 ? 0 : number;
}`

func TestCallsKeepTheirArgumentsApart(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		lacking(t, "C compiler")
	}
	path := filepath.Join(t.TempDir(), "digits.so")
	compile := exec.Command("cc", "-shared", "-fPIC", "-o", path, "-x", "c", "-")
	compile.Stdin = strings.NewReader(digitsSource)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	library, err := openLibrary(path)
	if err != nil {
		t.Fatal(err)
	}
	digits := Proc{address: findSymbol(library, "digits")}

	// All calls are under way at once, more than there are frames, and a collection
	// may move their stacks.
	const calls = len(frames) + 3
	var inside, done sync.WaitGroup
	inside.Add(calls)
	back := purego.NewCallback(func(word uintptr) uintptr {
		inside.Done()
		inside.Wait()
		runtime.GC()
		return word
	})
	for call := range calls {
		done.Go(func() {
			args, want := []Arg{N(back)}, Handle(0)
			for len(args) < maxWords {
				word := Handle(call<<40 | len(args))
				args, want = append(args, N(word)), want*131+word
			}
			if got := digits.Call(args...); got != want {
				t.Errorf("got %#x, want %#x", got, want)
			}
		})
	}
	done.Wait()
}

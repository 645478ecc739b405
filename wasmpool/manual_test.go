package wasmpool_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/wasmpool"
)

// clang runs a command among some files, and returns the module that it writes.
func clang(t *testing.T, command string, files map[string][]byte) []byte {
	t.Helper()
	if _, err := exec.LookPath("clang"); err != nil {
		t.Skip("needs clang")
	}
	words, dir := strings.Fields(command), t.TempDir()
	for name, content := range files {
		succeeds(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	build := exec.CommandContext(t.Context(), words[0], words[1:]...)
	build.Dir = dir
	if output, err := build.CombinedOutput(); bytes.Contains(output, []byte(`"wasm-ld`)) {
		t.Skipf("needs lld: %s", output)
	} else if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return got(os.ReadFile(filepath.Join(dir, "guest.wasm")))(t)
}

func TestTheManualsKernelBuildsAndRuns(t *testing.T) {
	binary := clang(t, "clang --target=wasm32 -O2 -msimd128 -mbulk-memory -ffp-contract=off -nostdlib -Wl,--no-entry,--stack-first -o guest.wasm move.c",
		map[string][]byte{"move.c": got(os.ReadFile("testdata/move.c"))(t), "move.h": got(wasmpool.Header(guests.Move))(t)})
	call := newMoveCall(1, 1)
	succeeds(t, call.run(t.Context(), openPool(t, binary, wasmpool.PoolConfig{}).kernel(guests.Move)))
	if call.positions[0].X != 1 {
		t.Errorf("moved to %v", call.positions[0])
	}
}

func TestTheManualsSharedGuestBuildsAndRuns(t *testing.T) {
	source := bytes.Replace(got(os.ReadFile("testdata/threads.c"))(t), []byte("../atoll_queue.h"), []byte("atoll_queue.h"), 1)
	binary := clang(t, "clang --target=wasm32 -O2 -nostdlib -matomics -mbulk-memory -mmutable-globals guest.c -o guest.wasm -Wl,--no-entry,--import-memory,--shared-memory,--max-memory=16777216,--export=__stack_pointer",
		map[string][]byte{"guest.c": source, "atoll_queue.h": wasmpool.QueueHeader()})
	loader := openLoader(t, wasmpool.Config{})
	shared := got(loader.NewSharedMemory(t.Context(), wasmpool.SharedConfig{}))(t)
	if n := instantiate(t, got(loader.Load(t.Context(), binary))(t), wasmpool.InstanceConfig{Shared: shared}).call("data"); n != 42 {
		t.Errorf("got %d", n)
	}
}

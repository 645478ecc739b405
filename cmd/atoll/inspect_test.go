package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestInspect(t *testing.T) {
	const guest = "../../internal/guests/c.wasm"
	noisy := filepath.Join(t.TempDir(), "noisy.wasm")
	if err := os.WriteFile(noisy, []byte("\x00asm\x01\x00\x00\x00\x00\x06\x05\x1b[2J\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		arguments []string
		status    int
		want      string
	}{
		{[]string{guest}, 0, `(?s)memory +its own.*import +atoll.effect +function \(i32, i64, i32\) -> i64\n.*export +move +function \(i32\)\n.*custom +name`},
		{[]string{guest, "--json"}, 0, `^\{"kind":"module","bytes":\d+,"imports":\[\{"module":"atoll"`},
		{[]string{noisy}, 0, `custom +"\\x1b\[2J\\n" +0 bytes`},
		{[]string{"main.go"}, 2, `^atoll: main.go: this is not a snapshot, .*nor a WebAssembly module`},
		{[]string{"missing.wasm"}, 2, `missing.wasm`},
	} {
		var out strings.Builder
		status := program.Execute(t.Context(), append([]string{"inspect"}, c.arguments...), &out, &out)
		if status != c.status || !regexp.MustCompile(c.want).MatchString(out.String()) {
			t.Errorf("%q: status %d and %q, want %d and %s", c.arguments, status, &out, c.status, c.want)
		}
	}
}

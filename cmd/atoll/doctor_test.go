package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/atoll/atoll/gpu/gputest"
)

func TestDoctor(t *testing.T) {
	gputest.Require(t)
	for _, c := range []struct {
		flags  string
		status int
		want   string
	}{
		{"", 0, `(?s)wgpu.*27\..*(Vulkan|Metal|D3D12)`},
		{"--json", 0, `"adapters":\[\{"name"`},
		{"--library /no/libwgpu_native.so", 1, `(?s)/no/libwgpu_native.so.*all else works`},
		{"--adapter abacus", 1, `abacus`},
	} {
		var out strings.Builder
		status := program.Execute(t.Context(), strings.Fields("doctor "+c.flags), &out, &out)
		if status != c.status || !regexp.MustCompile(c.want).MatchString(out.String()) {
			t.Errorf("%q: status %d and %q, want %d and %s", c.flags, status, &out, c.status, c.want)
		}
	}
}

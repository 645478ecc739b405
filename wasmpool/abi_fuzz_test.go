package wasmpool

import (
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/layout"
)

// A text matches if, and only if, it has the lines and words of the host's.
func FuzzLayoutText(f *testing.F) {
	type cell struct {
		Heat [2]float32
		Lit  bool
	}
	contract := Contract{Name: "burn", Ports: []layout.Port{
		layout.PortOf[cell](layout.Write), {Access: layout.Entities}, layout.PortOf[cell](layout.Remove), layout.PortOf[struct{}](layout.Add),
	}}
	ports, _ := contract.resolve()
	own, err := contract.Layout()
	if want := "write cell 12 Heat[0]:f32@0 Heat[1]:f32@4 Lit:bool@8\nentities\nremove cell\nadd struct 0\n"; own != want {
		f.Fatalf("got %q, %v; want %q", own, err, want)
	}
	words := func(text string) (lines [][]string) {
		for line := range strings.Lines(text) {
			if fields := strings.Fields(line); len(fields) > 0 {
				lines = append(lines, fields)
			}
		}
		return lines
	}
	for _, seed := range []string{own, "", "write", "write cell", own + "x", strings.ReplaceAll(own, "\n", " \r\n\n\t"), strings.Replace(own, "12", "16", 1)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := matchLayout(ports, text); (err == nil) != slices.EqualFunc(words(text), words(own), slices.Equal) {
			t.Errorf("%q: %v", text, err)
		}
	})
}

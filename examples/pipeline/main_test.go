package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func sample(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("orders.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestTotalsAndDeadLetters(t *testing.T) {
	const totals = `{"start":"2025-03-01T12:00:00Z","customer":"north","orders":2,"euros":13}
{"start":"2025-03-01T12:00:00Z","customer":"south","orders":1,"euros":18}
{"start":"2025-03-01T12:01:00Z","customer":"north","orders":1,"euros":6}
{"start":"2025-03-01T12:01:00Z","customer":"south","orders":1,"euros":4.25}
`
	clean := sample(t)
	lines := strings.Split(clean, "\n")
	want := []deadLetter{
		{5, lines[4], "enrich", []string{`no rate for the currency "XXX"`, `stage "enrich" failed`}},
		{6, lines[5], "parse", []string{"a line must hold one JSON object, and end in LF or CRLF: unexpected end of JSON input", `stage "parse" failed`}},
		{8, lines[7], "total", []string{"its time 2025-03-01T12:00:30Z is late: windows have closed up to 2025-03-01T12:01:30Z", `stage "total" failed`}},
	}
	for workers, input := range map[int]string{1: clean, 8: "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n \r\n"} {
		opts := options{filepath.Join(t.TempDir(), "dead"), workers, time.Minute, 10 * time.Second}
		var out, log bytes.Buffer
		if err := run(t.Context(), opts, strings.NewReader(input), &out, &log); err != nil {
			t.Fatal(err)
		}
		if out.String() != totals || !strings.HasSuffix(log.String(), ": 3\n") {
			t.Errorf("%d workers wrote:\n%s%s", workers, &out, &log)
		}
		if diff := cmp.Diff(want, readDeadLetters(t, opts.Dead)); diff != "" {
			t.Error(diff)
		}
	}
}

func readDeadLetters(t *testing.T, path string) []deadLetter {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var letters []deadLetter
	for line := range bytes.Lines(text) {
		var letter deadLetter
		if err := json.Unmarshal(line, &letter); err != nil {
			t.Fatal(err)
		}
		letters = append(letters, letter)
	}
	slices.SortFunc(letters, func(a, b deadLetter) int { return a.Line - b.Line })
	return letters
}

func TestDeadLettersThatCannotBeKeptFailTheRun(t *testing.T) {
	opts := options{filepath.Join(t.TempDir(), "missing", "dead"), 1, time.Minute, 0}
	var out bytes.Buffer
	if err := run(t.Context(), opts, strings.NewReader("{\n"), &out, &out); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("got %v", err)
	}
}

func TestAFailureIsLeftForMainToPrint(t *testing.T) {
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	original := os.Stderr
	os.Stderr = stderr
	failure := run(t.Context(), options{}, strings.NewReader(""), stderr, stderr)
	os.Stderr = original
	printed, err := os.ReadFile(stderr.Name())
	if err = errors.Join(err, stderr.Close()); err != nil || failure == nil || len(printed) > 0 {
		t.Fatalf("run returned %v and printed %q (%v)", failure, printed, err)
	}
}

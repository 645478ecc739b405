package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/wasmpool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func Example() {
	var out strings.Builder
	err := run(context.Background(), &out)
	// Hashes and offsets change with the compiler that built the plugins.
	text := regexp.MustCompile(`module [0-9a-f]{8}`).ReplaceAllString(out.String(), "module M")
	fmt.Print(regexp.MustCompile(`: at byte.*`).ReplaceAllString(text, ""), err)
	// Output:

	// <nil>
}

func TestTheHeaderIsCurrent(t *testing.T) {
	want, err := wasmpool.Header(contract)
	if got, _ := os.ReadFile("guest/interest.h"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("guest/interest.h is out of date (%v); run go generate", err)
	}
}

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
	// tick 1: the accounts hold 10100000 cents
	//
	// upload: ten_percent
	// tick 2: the accounts hold 11110000 cents
	//
	// upload: cut short
	// refused, and the old plugin stays: not a valid WebAssembly module
	// tick 3: the accounts hold 12221000 cents
	//
	// upload: traps
	// module M trapped in interest: integer divide by zero
	//       in interest_on(i32) i64
	//       in interest(i32)
	//   so kernel "interest" failed in span 5 (tick 4)
	//   so kernel "interest" is switched off until a reload (tick 4)
	// tick 4: the accounts hold 12221000 cents
	// tick 5: the accounts hold 12221000 cents
	//
	// upload: spins
	// module M spent its 1000000 units of fuel in interest
	//       in interest_on(i32) i64
	//       in interest(i32)
	//   so kernel "interest" failed in span 5 (tick 6)
	//   so kernel "interest" is switched off until a reload (tick 6)
	// tick 6: the accounts hold 12221000 cents
	//
	// upload: one_percent
	// tick 7: the accounts hold 12343000 cents
	// <nil>
}

func TestTheHeaderIsCurrent(t *testing.T) {
	want, err := wasmpool.Header(contract)
	if got, _ := os.ReadFile("guest/interest.h"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("guest/interest.h is out of date (%v); run go generate", err)
	}
}

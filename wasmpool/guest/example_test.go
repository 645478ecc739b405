package guest_test

import "github.com/atoll/atoll/wasmpool/guest"

type balance struct{ amount float64 }

//go:wasmexport accrue_layout
func accrueLayout() *byte { return guest.Layout("write Balance 8 Amount:f64@0") }

//go:wasmexport accrue
func accrue(frame *guest.Frame) {
	const rate = 0.05
	balances := guest.Column[balance](frame, 0)
	for i := range balances {
		balances[i].amount += float64(balances[i].amount * rate * frame.Step)
	}
}

// A guest with the kernel "accrue", which has one port. Its main is empty, since
// the host calls the exports.
func Example() {
	_, _ = accrueLayout, accrue
}

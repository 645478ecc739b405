package guest_test

import (
	"fmt"
	"unsafe"

	"github.com/atoll/atoll/wasmpool/guest"
)

type balance struct{ amount float64 }

var accruePorts = guest.NewLayout("write Balance 8 Amount:f64@0")

//go:wasmexport accrue_layout
func accrueLayout() *byte { return accruePorts.Text() }

//go:wasmexport accrue
func accrue(frame *guest.Frame) {
	const rate = 0.05
	balances := guest.Column[balance](frame, accruePorts, 0)
	for i := range balances {
		balances[i].amount += float64(balances[i].amount * rate * frame.Step)
	}
}

// call is what a host would put into the guest's memory: a frame, then a column.
var call struct {
	guest.Frame
	address, length uint32
	balances        [2]balance
}

// A guest is the two exports above and an empty main. Here we play its host.
func Example() {
	fmt.Println(unsafe.String(accrueLayout(), len("write Balance")))

	call.Step, call.Rows, call.balances = 1, 2, [2]balance{{100}, {200}}
	call.address, call.length = uint32(uintptr(unsafe.Pointer(&call.balances))), 2
	accrue(&call.Frame)
	fmt.Println(call.balances)
	// Output:
	// write Balance
	// [{105} {210}]
}

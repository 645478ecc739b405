package guest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atoll/atoll/wasmpool/guest"
)

func TestATypeOfAnotherSizeThanItsPortIsRefused(t *testing.T) {
	ports := guest.NewLayout("\n\tentities\n\n\tsend Bite 4 Depth:i32@0\n\tremove Cub")
	for want, use := range map[string]func(){
		"port 0, entities, has values of 8 bytes, and the guest's Go type has 4":   func() { guest.Column[uint32](&call.Frame, ports, 0) },
		"port 1, send Bite, has values of 4 bytes, and the guest's Go type has 8":  func() { guest.Effect(ports, 1, 0, int64(1)) },
		"port 2, remove Cub, has values of 0 bytes, and the guest's Go type has 1": func() { guest.Effect(ports, 2, 0, true) },
		"the layout has no port 3":  func() { guest.Column[uint64](&call.Frame, ports, 3) },
		"the layout has no port -1": func() { guest.Effect(ports, -1, 0, struct{}{}) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.HasPrefix(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			use()
		}()
	}
}

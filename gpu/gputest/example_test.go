package gputest_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

// With Main as the TestMain of its package, an example may count on a device:
// where there is none, it is not run.
func ExampleMain() {
	device, err := gpu.Open(gpu.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	fmt.Println("usable:", device.Err() == nil)
	// Output: usable: true
}

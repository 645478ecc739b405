// Package guest is the guest's side of the kernel ABI, for a guest in Go. It
// exports what the host asks of every guest. For a kernel NAME, the guest adds:
//
//	var ports = guest.NewLayout(text) // from wasmpool.Contract.Layout
//
//	//go:wasmexport NAME
//	func run(frame *guest.Frame)
//
//	//go:wasmexport NAME_layout
//	func layout() *byte { return ports.Text() }
//
// Build it as a library, with an empty main:
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o guest.wasm .
//
// Only a kernel's own goroutine may use this package. It compiles on any platform,
// so that tools can read a guest's code, and works in WebAssembly alone.
package guest

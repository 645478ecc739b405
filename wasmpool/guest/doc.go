// Package guest is the guest's side of the kernel ABI, for a guest in Go. It
// exports what the host asks of every guest. For a kernel NAME, the guest adds:
//
//	//go:wasmexport NAME
//	func run(frame *guest.Frame)
//
//	//go:wasmexport NAME_layout
//	func layout() *byte // guest.Layout of the text from wasmpool.Contract.Layout
//
// Build it as a library, with an empty main:
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o guest.wasm .
//
// Only a kernel's own goroutine may use this package. It compiles on any platform,
// so that tools can read a guest's code, and works in WebAssembly alone.
package guest

// Package wasmpool runs untrusted WebAssembly, which can neither hang nor crash
// the host.
package wasmpool

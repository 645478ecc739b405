// Package gputest helps to test code that needs a GPU.
//
//	func TestBlur(t *testing.T) {
//		device := gputest.Open(t)
//		...
//	}
//
// On a machine without wgpu-native or an adapter, such a test is skipped. Where
// the variable CI is "true" it fails instead, so that no build passes by leaving
// its GPU tests out. Call the functions from the test's own goroutine.
package gputest

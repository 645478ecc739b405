//go:build unix && !linux

package replica

import "syscall"

const hasDescriptors = true

func readNow(descriptor uintptr, b []byte) (int, error)  { return syscall.Read(int(descriptor), b) }
func writeNow(descriptor uintptr, b []byte) (int, error) { return syscall.Write(int(descriptor), b) }

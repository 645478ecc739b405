//go:build !unix

package replica

import "net"

func immediateWriter(net.Conn) func([]byte) int { return writeNothing }

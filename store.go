package atoll

import (
	"context"
	"io"
)

// A Store keeps the snapshots and the log of one world, as named files. Its
// methods are called from several goroutines, but never two at once for one
// name. An error from Put or Append halts the world, which is how a store shuts
// out an owner that has been replaced.
type Store interface {
	// List returns the names of all files, in any order.
	List(ctx context.Context) ([]string, error)

	// Open reads a file: what was Put, or all that was appended, in order.
	Open(ctx context.Context, name string) (io.ReadCloser, error)

	// Put makes or replaces a file with what write writes. After a crash the
	// file is whole or as it was; once Put has returned nil it survives a power cut.
	Put(ctx context.Context, name string, write func(io.Writer) error) error

	// Append adds data, which it must not keep, to a file that it makes if need
	// be. If sync is set, all of the file survives a power cut once Append has
	// returned nil; data may then be empty. A crash may leave a prefix of data.
	//
	// A file is appended to by one engine only, is never Put, and is not opened
	// while it grows. So object storage can make each call a new, numbered object.
	Append(ctx context.Context, name string, data []byte, sync bool) error

	// Delete removes a file. One that does not exist is no error.
	Delete(ctx context.Context, name string) error
}

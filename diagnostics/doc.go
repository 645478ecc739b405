// Package diagnostics describes what happened in a program, and why.
//
// A [Record] has a level, a [Code], a message template with its data, the
// actor and tick it came from, and a cause. It is an ordinary Go error:
//
//	return diagnostics.Error("store.save", "cannot save $file$",
//		diagnostics.With("file", name)).CausedBy(err)
//
// errors.Is finds a code anywhere in the chain, and [Trace] lists the chain
// from root cause to effect.
//
// A [Bus] remembers the latest records and hands them to subscribers, which
// cannot hold up the sender. An actor system owns a bus, and writes its records
// to zerolog. The package starts no goroutine, and any goroutine may use all
// that is in it.
package diagnostics

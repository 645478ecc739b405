package cli

import "context"

// An Extension adds flags to "run", for any model. F is a struct of them, with
// the tags of github.com/alecthomas/kong.
type Extension[F any] struct {
	// Start is called in every run, whether or not one of the flags was given,
	// once the world is built and before its first tick. It adds its hooks to the
	// simulation. An error ends the program with status 1, or with 2 if it is
	// marked by [BadInput]. The context ends at Ctrl-C.
	Start func(ctx context.Context, flags F, sim *Simulation) error
}

// AnyExtension is an [Extension] with flags of any type.
type AnyExtension interface {
	// prepare returns the flags for kong to fill, and a start that uses them.
	prepare() (flags any, start func(context.Context, *Simulation) error)
}

func (e Extension[F]) prepare() (any, func(context.Context, *Simulation) error) {
	flags := new(F)
	return flags, func(ctx context.Context, sim *Simulation) error { return e.Start(ctx, *flags, sim) }
}

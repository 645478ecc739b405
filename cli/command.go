package cli

import (
	"context"
	"io"

	"github.com/alecthomas/kong"
)

// A Command is a subcommand beside those that every program has.
// F is a struct of its arguments and
// flags, with the tags of github.com/alecthomas/kong.
type Command[F any] struct {
	Name string
	Help string // one sentence, for --help

	// Run does the work. An error ends the program with status 1, or with 2 if
	// it is marked by [BadInput].
	Run func(ctx context.Context, flags F, stdout io.Writer) error
}

// AnyCommand is a [Command] with flags of any type.
type AnyCommand interface {
	grammar() kong.Option
}

// BadInput marks an error as the user's to fix, for exit status 2.
func BadInput(err error) error { return inputError{err} }

func (c Command[F]) grammar() kong.Option {
	return kong.DynamicCommand(c.Name, c.Help, "", &parsedCommand[F]{run: c.Run})
}

type parsedCommand[F any] struct {
	Flags F `embed:""`
	run   func(context.Context, F, io.Writer) error
}

// Run is called by kong.
func (c *parsedCommand[F]) Run(ctx context.Context, in invocation) error {
	return c.run(ctx, c.Flags, in.stdout)
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll/cli/internal/remote"
	"github.com/atoll/atoll/diagnostics"
)

// The exit statuses.
const (
	statusDone     = 0
	statusFailed   = 1
	statusBadInput = 2
)

// A Program is a command line that runs a set of models.
type Program struct {
	Name        string // as the user types it
	Description string // for --help
	Models      []AnyModel
	Commands    []AnyCommand   // beside "run" and the others that every program has
	Extensions  []AnyExtension // more flags for "run"
	Formats     []Format       // more kinds of file for "inspect"

	cluster remote.Cluster // set by package nodes
}

// commands is the grammar of the command line.
type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Init    initCommand    `cmd:"" help:"Write a world file for a model, to run as it is or to edit."`
	Run     runCommand     `cmd:"" help:"Run the model that a world file names, as fast as possible."`
	Sweep   sweepCommand   `cmd:"" help:"Run every combination of some settings and seeds, in parallel, into one CSV table."`
	Verify  verifyCommand  `cmd:"" help:"Check that a world has one result, on any number of shards and across snapshots."`
	Replay  replayCommand  `cmd:"" help:"Run a recording again, and compare its checksums."`
	Inspect inspectCommand `cmd:"" help:"Say what a snapshot, a log or another file holds, without running it."`
	Diff    diffCommand    `cmd:"" help:"Name the first entity and field in which two snapshots differ."`
}

// An invocation is what every command works with.
type invocation struct {
	Program
	stdout, stderr io.Writer
}

// Main runs the program on the process's arguments, and exits.
func (p Program) Main() {
	os.Exit(p.Execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}

// Execute runs one command line, and returns its exit status: 0 done, 1 the
// run failed, 2 bad usage or input. The end of ctx acts like Ctrl-C.
func (p Program) Execute(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	helped := false
	options := []kong.Option{
		kong.Name(p.Name),
		kong.Description(p.Description),
		kong.Vars{"version": p.Name + " " + version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
	}
	for _, c := range p.Commands {
		options = append(options, c.grammar())
	}
	var grammar commands
	grammar.Run.extend(p.Extensions)
	grammar.Run.join, grammar.Sweep.join = p.addNodeFlags(&grammar.Run.Plugins), p.addNodeFlags(&grammar.Sweep.Plugins)
	parser := kong.Must(&grammar, options...)
	if len(arguments) == 0 {
		parser.Stdout = stderr
		_, _ = parser.Parse([]string{"--help"}) // It finds no command, and has said which there are.
		return statusBadInput
	}
	command, err := parser.Parse(arguments)
	if helped {
		return statusDone
	}
	if err != nil {
		fmt.Fprintf(stderr, "%s: %v\nSee \"%[1]s --help\".\n", p.Name, err)
		return statusBadInput
	}
	in := invocation{p, stdout, stderr}
	return in.conclude(in.perform(command))
}

// version is that of the main module, as the go command has recorded it.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func (in invocation) perform(command *kong.Context) (err error) {
	defer recoverInto(&err)
	return command.Run(in)
}

// recoverInto, when deferred, turns a panic in a model's own functions into an error.
func recoverInto(err *error) {
	if value := recover(); value != nil {
		*err = diagnostics.Recovered(value)
	}
}

func (in invocation) conclude(err error) (status int) {
	if err == nil {
		return statusDone
	}
	if errors.Is(err, errAnswered) {
		return statusFailed
	}
	// A panic's stack comes first, so that the message stays in sight.
	for record, _ := errors.AsType[*diagnostics.Record](err); record != nil; record = record.Parent() {
		if record.Stack != "" {
			fmt.Fprintln(in.stderr, record.Stack)
		}
	}
	in.notify("%v", err)
	if _, ok := errors.AsType[inputError](err); ok || errors.Is(err, diagnostics.CodeBadSetting) {
		return statusBadInput
	}
	return statusFailed
}

func (in invocation) notify(format string, arguments ...any) {
	fmt.Fprintf(in.stderr, "%s: %s\n", in.Name, fmt.Sprintf(format, arguments...))
}

// An inputError is the user's to fix: a flag, a setting or a file.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

func badInput(format string, arguments ...any) error {
	return inputError{fmt.Errorf(format, arguments...)}
}

package measure

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type command struct {
	Groups     []string `arg:"" optional:"" help:"Groups to run. Default: all."`
	Quick      bool     `help:"Fewer and shorter rounds."`
	JSON       bool     `help:"Print one JSON object for each target."`
	Only       string   `placeholder:"TEXT" xor:"part" help:"Run only the benchmarks whose name contains TEXT."`
	List       bool     `help:"Print the benchmarks' names and run nothing."`
	Publish    string   `placeholder:"FOLDER" type:"existingdir" xor:"part" help:"Also write the groups' tables into performance.md in FOLDER, and the plot of shards into its images."`
	CPUProfile string   `name:"cpuprofile" placeholder:"FILE" help:"Write a CPU profile. pprof's -tagfocus timed=ours keeps our timed work on the calling goroutine."`
}

// Main runs the registered benchmarks that the arguments select. It returns
// the exit status: 1 if one of them failed to run, 2 for bad usage. A missed
// target is a result, not a failure.
func Main(arguments []string, stdout, stderr io.Writer) int {
	var c command
	parser := kong.Must(&c, kong.Name("benchmarks"), kong.Writers(stdout, stderr))
	if _, err := parser.Parse(arguments); err != nil {
		parser.Errorf("%s", err)
		return 2
	}
	if err := c.run(stdout, stderr); err != nil {
		parser.Errorf("%s", err)
		return 1
	}
	return 0
}

// AfterApply is kong's hook for checking the parsed arguments.
func (c *command) AfterApply() error {
	known := slices.Sorted(maps.Keys(groups))
	if len(c.Groups) == 0 {
		c.Groups = known
	}
	selected := 0
	for _, group := range c.Groups {
		if groups[group] == nil {
			return fmt.Errorf("no group %q; the groups are %s", group, strings.Join(known, ", "))
		}
		selected += len(c.selected(group))
	}
	if selected == 0 {
		return fmt.Errorf("no benchmark's name contains %q; --list prints the names", c.Only)
	}
	return nil
}

func (c *command) selected(group string) []Benchmark {
	return slices.DeleteFunc(slices.Clone(groups[group]), func(b Benchmark) bool {
		return !strings.Contains(strings.ToLower(b.Name), strings.ToLower(c.Only))
	})
}

func (c *command) run(stdout, stderr io.Writer) (err error) {
	if c.List {
		for _, group := range c.Groups {
			for _, b := range c.selected(group) {
				fmt.Fprintf(stdout, "%s: %s\n", group, b.Name)
			}
		}
		return nil
	}
	if c.CPUProfile != "" {
		stop, startErr := startProfile(c.CPUProfile)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	write, machine := writeJSON, describeMachine(c.Publish != "")
	if !c.JSON {
		write = writeTable
		fmt.Fprintln(stdout, machine)
	}
	for _, group := range c.Groups {
		results, failures := c.runGroup(group, stderr)
		err = errors.Join(err, failures, write(stdout, results))
		if c.Publish != "" && failures == nil && len(results) > 0 {
			err = errors.Join(err, publish(c.Publish, results, machine, c.Quick))
		}
	}
	return err
}

// runGroup goes on past a benchmark that fails.
func (c *command) runGroup(group string, stderr io.Writer) (results []result, failures error) {
	p := fullPace
	if c.Quick {
		p = quickPace
	}
	for _, b := range c.selected(group) {
		lines, err := b.run(p)
		if skip, ok := errors.AsType[skipped](err); ok {
			fmt.Fprintf(stderr, "%s: %v\n", b.Name, skip)
		} else if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", b.Name, err))
		}
		for _, line := range lines {
			line.Group = group
			results = append(results, line)
		}
	}
	return results, failures
}

func startProfile(path string) (stop func() error, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, nil
}

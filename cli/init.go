package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/atoll/atoll/internal/settings"
)

type initCommand struct {
	Model string   `arg:"" optional:"" help:"The model. Without one they are listed, unless there is only one."`
	File  fileName `arg:"" optional:"" default:"world.toml" help:"The file to write; world.toml by default. It must not exist."`
}

// Run is called by kong.
func (c *initCommand) Run(in invocation) error {
	model, err := c.choose(in)
	if err != nil {
		return err
	}
	path := string(c.File)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return badInput("%s: exists, and is left as it is; name another file, as in: %s init %s other.toml", path, in.Name, shellWord(model.name))
	} else if err != nil {
		return badInput("%s: %w", path, withoutPath(err))
	}
	_, err = file.WriteString(model.worldFile)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	next := in.Name + " run " + shellWord(path)
	if model.needsInput {
		next += " --input FILE"
	}
	_, err = fmt.Fprintf(in.stdout, "Wrote %s. Run it with:\n\n  %s\n", path, next)
	return err
}

func (c *initCommand) choose(in invocation) (profile, error) {
	var listing strings.Builder
	lines := aligned(&listing)
	for _, model := range in.Models {
		p := model.profile()
		if strings.EqualFold(p.name, c.Model) || c.Model == "" && len(in.Models) == 1 {
			return p, nil
		}
		fmt.Fprintf(lines, "\n  %s\t%s", p.name, p.help)
	}
	_ = lines.Flush() // A builder takes all.
	if c.Model == "" {
		return profile{}, badInput("init needs one of these models:\n%s", &listing)
	}
	return profile{}, badInput("there is no model %q; these are the models:\n%s", c.Model, &listing)
}

var plainWord = regexp.MustCompile(`^[\pL\d_./\\:-]+$`)

// shellWord makes a name one word of a command that the user will paste.
func shellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// A profile is what "init" knows of a model.
type profile struct {
	name, help, worldFile string
	needsInput            bool
}

func (m Model[P]) profile() profile {
	p := profile{name: m.Name, help: m.Help, worldFile: m.WorldFile, needsInput: m.Generate == nil && m.Read != nil}
	if p.worldFile == "" {
		p.worldFile = newWorldFile(m.Name, m.Help, settings.List(&m.Defaults))
	}
	return p
}

const worldFileStart = `model = %s
seed = "42"	# any text; the same seed gives the same result
ticks = 100	# how many to run

[clock]
rate = 60	# ticks in a simulated second; or step = 0.5, in seconds

[ecs]
shards = 0	# 0 is one for each CPU; never changes the result
`

// newWorldFile returns a file that sets each parameter to its default.
func newWorldFile(model, help string, params []settings.Setting) string {
	var text strings.Builder
	lines := aligned(&text)
	if help != "" {
		fmt.Fprintf(lines, "# %s\n", oneLine(help))
	}
	fmt.Fprintf(lines, worldFileStart, settings.Quote(model))
	if len(params) > 0 {
		fmt.Fprint(lines, "\n[params]\n")
	}
	for _, p := range params {
		line := p.Key + " = " + p.TOML
		if p.TOML == "" {
			line = "# " + p.Key + " ="
		}
		if p.Help != "" {
			line += "\t# " + oneLine(p.Help)
		}
		fmt.Fprintln(lines, line)
	}
	_ = lines.Flush() // A builder takes all.
	return text.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

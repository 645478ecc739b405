// Package settings fills a configuration struct from a TOML file, ATOLL_*
// variables and the command line, in that order. What no source names keeps
// the value it had. docs/config.md gives the rules as users see them.
//
// A nested struct is a section. A key is named by its field's toml tag, or
// else by the field's name in snake case.
//
// A file of another shape, such as one of prefabs, is read with [Parse], and
// its parts are stored by the same rules with [Node.Decode].
//
// An error about a key has the code [diagnostics.CodeBadSetting] and names
// the line, variable or flag that set it. No state is shared between calls.
package settings

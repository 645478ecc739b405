// Package graphfile reads TOML files that describe graphs, for code that builds
// circuits from them.
//
// Such a file has names of its author's choosing, in an order that matters, and
// mistakes that show only once it has been read, such as a wire to nowhere. So
// it is read as a tree of [Node]s, each of which can make an error that names
// its file, line and key. Keys, numbers and durations are spelled as in
// configuration files, and errors match [diagnostics.CodeBadSetting].
//
// Any goroutine may use a Node.
package graphfile

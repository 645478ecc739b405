// Package gameplay runs rules, quests and dialogues that are written in TOML.
//
//   - [Rules] allow or deny an action, and say why.
//   - A [Script] is a graph of events: nodes that wait for other nodes, a
//     signal, a condition or a time, and then have effects, at once or later.
//
// Both are compiled to circuits, and see the game through facts: the fields of
// a struct of yours. Neither changes once it is loaded, so any number of
// goroutines may use one, and a system's function may capture it. All that an
// instance of a script has done is in its [Progress], a plain value for a
// component or a resource. [Add] runs one for each entity.
//
// docs/gameplay.md describes the files.
package gameplay

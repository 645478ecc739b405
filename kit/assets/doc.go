// Package assets loads files in the background and shares what they hold.
//
// A [Library] stands on an [fs.FS]. [Register] teaches it a [Kind] of asset,
// such as a mesh or a sound, and [Kind.Get] returns a [Handle] at once. The
// handle gives a placeholder until the file has loaded, and goes on doing so
// if the file is missing or damaged. When the file changes, the handle gives
// the new value. When the last handle is closed, the value is released.
//
// When an asset arrives depends on timing, so use handles for what is seen and
// heard. For data that decides a tick, call [Library.Wait] in set-up, or within
// ecs.LoadAsync, which turns the result into an input.
//
// Any goroutine may use a Library, a Kind or a Handle.
package assets

package ai

import "github.com/atoll/atoll/diagnostics"

// The codes of this package's errors, for [errors.Is]. A search returns the
// first two as they are, so that one that fails allocates nothing either.
const (
	// CodeNoPath means that an end is in a wall or off the terrain, or that walls part the ends.
	CodeNoPath diagnostics.Code = "ai.no_path"
	// CodeGaveUp means that a search reached its [Finder]'s MaxTiles.
	CodeGaveUp diagnostics.Code = "ai.gave_up"
	// CodeBadTree means that a behaviour tree is incomplete or past a limit.
	CodeBadTree diagnostics.Code = "ai.bad_tree"
)

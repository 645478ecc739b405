package playground

import (
	"embed"
	"io/fs"
)

//go:generate go run ./internal/sculpt assets

//go:embed assets
var embedded embed.FS

// Assets holds the meshes, the texture, the sounds, the quest and its rules.
// Components and events name them by their paths.
var Assets, _ = fs.Sub(embedded, "assets") // It fails only for a malformed name.

package playground

import (
	"embed"
	"io/fs"
)

//go:generate go run ../sculpt assets

//go:embed assets
var embedded embed.FS

// Assets returns the meshes, the texture, the sounds, the quest and its rules.
// Components and events name them by their paths.
func Assets() fs.FS {
	files, _ := fs.Sub(embedded, "assets") // It fails only for a malformed name.
	return files
}

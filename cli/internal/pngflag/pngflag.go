// Package pngflag checks the flags that name a PNG file to write.
package pngflag

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/atoll/atoll/cli"
)

var otherFormats = []string{".bmp", ".csv", ".eps", ".gif", ".html", ".jpeg", ".jpg", ".pdf", ".svg", ".tif", ".tiff", ".webp"}

// Check refuses no name, and a name that promises another format.
func Check(flag, path string) error {
	if path == "" {
		return cli.BadInput(fmt.Errorf("%s needs the name of a file", flag))
	}
	if slices.Contains(otherFormats, strings.ToLower(filepath.Ext(path))) {
		return cli.BadInput(fmt.Errorf("%s %s: only PNG is written; end the name in .png", flag, path))
	}
	return nil
}

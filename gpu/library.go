package gpu

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// libraryVariable is the environment variable that names the library, unless
// [Config.Library] does.
const libraryVariable = "ATOLL_WGPU_LIBRARY"

const libraryAdvice = "run tools/install-wgpu.sh from Atoll's source, or set " + libraryVariable +
	" to the library from conda-forge's package wgpu-native=27 or from the makers' release 27"

// loadLibrary loads the named library, else the first good one in the usual
// places. One that is named is never passed over for another.
func loadLibrary(named string) (wgpu.Library, error) {
	if named = namedLibrary(named); named != "" {
		if _, err := os.Stat(named); err == nil {
			named, _ = filepath.Abs(named) // The loader would look for a bare name elsewhere.
		}
		return loadFile(named)
	}
	if library, ok := wgpu.Loaded(); ok {
		return library, nil
	}
	return loadFirst(libraryPlaces(), libraryFile())
}

func namedLibrary(byConfig string) string { return cmp.Or(byConfig, os.Getenv(libraryVariable)) }

// loadFirst tries the files that exist, and then leaves the search for a name
// to the system's loader. Its error is that of the first file that is unfit.
func loadFirst(paths []string, name string) (wgpu.Library, error) {
	var unfit error
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			library, err := loadFile(path)
			if err == nil {
				return library, nil
			}
			unfit = cmp.Or(unfit, err)
		}
	}
	library, err := loadFile(name)
	if err == nil {
		return library, nil
	}
	if !errors.Is(err, CodeVersion) {
		err = failure(CodeNoLibrary, "found no %s, which GPU work needs; %s", name, libraryAdvice)
	}
	return wgpu.Library{}, cmp.Or(unfit, err)
}

func loadFile(path string) (wgpu.Library, error) {
	library, err := wgpu.Load(path)
	if err == nil {
		return library, nil
	}
	code := CodeNoLibrary
	if errors.Is(err, wgpu.ErrVersion) {
		code = CodeVersion
	}
	return library, diagnostics.Error(code, "cannot use $library$ ($reason$); "+libraryAdvice,
		diagnostics.With("library", path), diagnostics.With("reason", err.Error()))
}

func libraryFile() string {
	switch runtime.GOOS {
	case "windows":
		return "wgpu_native.dll"
	case "darwin":
		return "libwgpu_native.dylib"
	default:
		return "libwgpu_native.so"
	}
}

// libraryPlaces lists where to look: beside the program, where the install
// script puts it, in the active conda environment and in the system's folders.
func libraryPlaces() []string {
	var folders, prefixes []string
	if program, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Dir(program))
	}
	if cache, err := os.UserCacheDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(cache, "atoll", "wgpu"))
	}
	if conda := os.Getenv("CONDA_PREFIX"); conda != "" {
		prefixes = append(prefixes, conda)
	}
	switch runtime.GOOS {
	case "darwin":
		prefixes = append(prefixes, "/opt/homebrew", "/usr/local")
	case "linux":
		prefixes = append(prefixes, "/usr/local", "/usr")
	}
	for _, prefix := range prefixes {
		folders = append(folders, filepath.Join(prefix, "lib"))
		if runtime.GOOS == "windows" {
			folders = append(folders, filepath.Join(prefix, "Library", "bin"))
		}
	}
	for i, folder := range folders {
		folders[i] = filepath.Join(folder, libraryFile())
	}
	return folders
}

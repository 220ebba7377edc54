package testrun

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/proc"
	"sextant/internal/text"
)

const (
	// CacheName is the file that marks a build folder.
	CacheName = "CMakeCache.txt"
	// ListsName is the file that marks its sources.
	ListsName = "CMakeLists.txt"
)

// Folder is a build folder that CMake has configured.
type Folder struct {
	Dir, Source string
	// Config is set if the generator has several configurations. It is the first.
	Config string
}

// ReadFolder reports false if dir is no build folder, or is a copy of one, which would build the original.
func ReadFolder(dir string) (Folder, bool) {
	content, err := os.ReadFile(filepath.Join(dir, CacheName))
	if err != nil {
		return Folder{}, false
	}
	cache := map[string]string{}
	for line := range strings.Lines(string(content)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		name, _, _ := strings.Cut(key, ":")
		cache[name] = value
	}
	folder := Folder{Dir: text.Canonical(dir), Source: text.Canonical(cache["CMAKE_HOME_DIRECTORY"])}
	folder.Config, _, _ = strings.Cut(cache["CMAKE_CONFIGURATION_TYPES"], ";")
	return folder, text.Canonical(cache["CMAKE_CACHEFILE_DIR"]) == folder.Dir
}

func (f Folder) lists() string { return filepath.Join(f.Source, ListsName) }

// ctest returns a command that runs in the folder.
func (f Folder) ctest(env []string, args ...string) proc.Spec {
	if f.Config != "" {
		args = append([]string{"--build-config", f.Config}, args...)
	}
	return proc.Spec{Path: "ctest", Args: args, Dir: f.Dir, Env: env}
}

var (
	makeInputs  = regexp.MustCompile(`(?s)set\(CMAKE_MAKEFILE_DEPENDS\s(.*?)\n\s*\)`)
	quoted      = regexp.MustCompile(`"(.+)"`)
	ninjaInputs = regexp.MustCompile(`(?m)^build .*: RERUN_CMAKE .*?\| (.*)$`)
	ninjaPath   = regexp.MustCompile(`(?:\$.|[^\s$])+`)
	ninjaEscape = regexp.MustCompile(`\$(.)`)
)

// inputs returns the project's files that the folder was generated from. Only Make and Ninja name more than one.
func (f Folder) inputs() []string {
	var named []string
	makefile, _ := os.ReadFile(filepath.Join(f.Dir, "CMakeFiles", "Makefile.cmake")) // Each generator has only its own file.
	if list := makeInputs.FindSubmatch(makefile); list != nil {
		for _, match := range quoted.FindAllSubmatch(list[1], -1) {
			named = append(named, string(match[1]))
		}
	}
	ninja, _ := os.ReadFile(filepath.Join(f.Dir, "build.ninja"))
	if list := ninjaInputs.FindSubmatch(ninja); list != nil {
		for _, path := range ninjaPath.FindAllString(string(list[1]), -1) {
			named = append(named, ninjaEscape.ReplaceAllString(path, "$1"))
		}
	}
	paths := []string{f.lists()}
	for _, path := range named {
		if path = text.Canonical(text.Absolute(f.Dir, path)); f.isSource(path) && path != f.lists() {
			paths = append(paths, path)
		}
	}
	return paths
}

// isSource reports whether a file is the project's own, and not one that CMake wrote.
func (f Folder) isSource(path string) bool {
	if f.Dir == f.Source {
		return text.Within(f.Source, path) && filepath.Base(path) != CacheName && !text.Within(filepath.Join(f.Dir, "CMakeFiles"), path)
	}
	return text.Within(f.Source, path) && !text.Within(f.Dir, path)
}

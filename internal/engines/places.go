package engines

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/proc"
)

// expandAll lists what exists of places written as in Program.Homes.
func expandAll(patterns, env []string) []string {
	var all []string
	for _, pattern := range patterns {
		first, rest, _ := strings.Cut(pattern, "/")
		var bases []string
		switch {
		case first == "~":
			bases = []string{HomeFolder(env)}
		case strings.HasPrefix(first, "$"):
			bases = filepath.SplitList(proc.Getenv(env, first[1:]))
		default:
			bases = []string{first + "/"}
		}
		for _, base := range bases {
			if filepath.IsAbs(base) {
				all = append(all, glob(base, rest)...)
			}
		}
	}
	return all
}

// glob matches a pattern under base, whose own name may hold glob characters.
// Matches come last name first, which mostly puts the newest version first.
func glob(base, pattern string) []string {
	pattern = path.Clean(pattern)
	if pattern == "." {
		if _, err := os.Stat(base); err != nil {
			return nil
		}
		return []string{filepath.Clean(base)}
	}
	matches, _ := fs.Glob(os.DirFS(base), pattern)
	for i, match := range matches {
		matches[i] = filepath.Join(base, match)
	}
	slices.Reverse(matches)
	return matches
}

// HomeFolder is the user's home folder, as a child with that environment sees it.
func HomeFolder(env []string) string {
	if runtime.GOOS == "windows" {
		return proc.Getenv(env, "USERPROFILE")
	}
	return proc.Getenv(env, "HOME")
}

// resolved follows symbolic links, as far as that is possible.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

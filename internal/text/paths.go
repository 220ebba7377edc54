package text

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Exists reports whether a path leads to a file or a folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Absolute returns a clean path, taking one that is relative from dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Within reports whether file is dir or lies below it. Both are clean and absolute.
func Within(dir, file string) bool {
	if runtime.GOOS == "windows" {
		dir, file = strings.ToLower(dir), strings.ToLower(file)
	}
	rest, found := strings.CutPrefix(file, strings.TrimSuffix(dir, string(filepath.Separator)))
	return found && (rest == "" || rest[0] == filepath.Separator)
}

// Relative returns file as results show it: relative to root and with forward
// slashes, or unchanged when it lies outside.
func Relative(root, file string) string {
	switch {
	case !Within(root, file):
		return file
	case len(file) == len(root):
		return "."
	default:
		return filepath.ToSlash(file[len(root)+1:])
	}
}

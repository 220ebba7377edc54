package text

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// FileType returns the type of what is at path, given the one that Go reports. Go calls a Windows junction
// irregular, and neither a folder nor a link. Here it is a link, or a folder if a volume is mounted on it.
func FileType(path string, reported fs.FileMode) fs.FileMode {
	return fileType(reported, func() (string, error) { return os.Readlink(path) })
}

func fileType(reported fs.FileMode, readlink func() (string, error)) fs.FileMode {
	if reported != fs.ModeIrregular {
		return reported
	}
	target, err := readlink()
	switch {
	case err != nil:
		return reported
	case strings.HasPrefix(target, `\\?\Volume{`) && strings.HasSuffix(target, `}\`):
		return fs.ModeDir
	default:
		return fs.ModeSymlink
	}
}

// Canonical returns the one path that all the names of a file lead to: it resolves the links and junctions in an
// absolute path, and spells the rest as the disk does. The part that does not exist is kept as it is.
func Canonical(file string) string { return resolver{evalSymlinks, unresolvedLink}.canonical(file) }

// A resolver has the system's part of Canonical.
type resolver struct {
	// evalSymlinks may stop at a junction, and fail for a path through one.
	evalSymlinks func(path string) (string, error)
	// unresolvedLink returns the target of a link that leads somewhere, and that evalSymlinks leaves. Else it returns "".
	unresolvedLink func(path string) string
}

func (r resolver) canonical(file string) string {
	resolved, err := r.evalSymlinks(file)
	if err != nil {
		resolved = r.belowParent(filepath.Clean(file))
	}
	if target := r.unresolvedLink(resolved); target != "" {
		return r.canonical(Absolute(filepath.Dir(resolved), target))
	}
	return resolved
}

func (r resolver) belowParent(file string) string {
	parent := filepath.Dir(file)
	if parent == file {
		return file
	}
	moved := filepath.Join(r.canonical(parent), filepath.Base(file))
	if moved != file {
		if resolved, err := r.evalSymlinks(moved); err == nil {
			return resolved
		}
	}
	return moved
}

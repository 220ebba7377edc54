package watch

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// SkipKind says why a place is a blind spot.
type SkipKind int

const (
	// Unreadable is a folder that cannot be listed, or a file or link that cannot be stat-ed.
	Unreadable SkipKind = iota + 1
	// OutsideLink is a symbolic link or a junction that leads out of the tree.
	OutsideLink
	// Special is a named pipe, a socket or a device with the name of a tracked file.
	Special
)

// SkippedPath is a place in the tree that the tracker cannot see into.
type SkippedPath struct {
	Path   string
	Kind   SkipKind
	Reason string
	// Category is that of the file, or "" for a folder.
	Category string
}

// isGone reports whether an error means that nothing is at the path.
func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// unreadable describes a "file", "folder" or "link" that gave the error.
func unreadable(noun, path, class string, err error) SkippedPath {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		err = pathError.Err
	}
	return SkippedPath{Path: path, Kind: Unreadable, Category: class, Reason: "the " + noun + " cannot be read: " + err.Error()}
}

// unstamped describes a file for which statusOf gave the error. It returns zero if no file is there.
func unstamped(path, class string, err error) SkippedPath {
	if isGone(err) {
		return SkippedPath{}
	}
	if !errors.Is(err, errNotRegular) {
		return unreadable("file", path, class, err)
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() || info.Mode().IsRegular() {
		return SkippedPath{} // It has just been replaced, which the next refresh sees.
	}
	what := "a device"
	switch info.Mode().Type() {
	case fs.ModeNamedPipe:
		what = "a named pipe"
	case fs.ModeSocket:
		what = "a socket"
	}
	return SkippedPath{Path: path, Kind: Special, Category: class, Reason: "it is " + what + ", not a regular file"}
}

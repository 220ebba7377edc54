package watch

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// BlindKind says why a place is a blind spot.
type BlindKind int

const (
	// Unreadable is a folder that cannot be listed, or a file or link that cannot be stat-ed.
	Unreadable BlindKind = iota + 1
	// OutsideLink is a symbolic link that leads out of the tree.
	OutsideLink
	// Special is a named pipe, a socket or a device with the name of a tracked file.
	Special
)

// Blind is a place in the tree that the tracker cannot see into.
type Blind struct {
	Path   string
	Kind   BlindKind
	Reason string
	// Class is that of the file, or "" for a folder.
	Class string
}

// isGone reports whether an error means that nothing is at the path.
func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// unreadable describes a "file", "folder" or "link" that gave the error.
func unreadable(noun, path, class string, err error) Blind {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		err = pathError.Err
	}
	return Blind{Path: path, Kind: Unreadable, Class: class, Reason: "the " + noun + " cannot be read: " + err.Error()}
}

// unstamped describes a file for which stampOf gave the error. It returns zero if no file is there.
func unstamped(path, class string, err error) Blind {
	if isGone(err) {
		return Blind{}
	}
	if !errors.Is(err, errNotRegular) {
		return unreadable("file", path, class, err)
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() || info.Mode().IsRegular() {
		return Blind{} // It has just been replaced, which the next refresh sees.
	}
	what := "a device"
	switch info.Mode().Type() {
	case fs.ModeNamedPipe:
		what = "a named pipe"
	case fs.ModeSocket:
		what = "a socket"
	}
	return Blind{Path: path, Kind: Special, Class: class, Reason: "it is " + what + ", not a regular file"}
}

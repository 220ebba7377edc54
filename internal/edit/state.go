package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"sextant/internal/text"
)

// Kind is what is at a path. The values are those of the journal's format.
type Kind string

// The kinds.
const (
	Absent Kind = ""
	File   Kind = "file"
	Link   Kind = "link"
	Folder Kind = "folder"
)

// State is all that an edit keeps of a path.
type State struct {
	Kind Kind `json:"kind,omitempty"`
	// Mode is 0 for something new, which gets the system's default.
	Mode fs.FileMode `json:"mode,omitempty"`
	// Content is a file's bytes, or a link's target.
	Content []byte `json:"content,omitempty"`
}

const keptMode = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

func stateOf(path string) (State, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return State{}, nil
	case err != nil:
		return State{}, err
	case info.IsDir():
		return State{Kind: Folder, Mode: info.Mode() & keptMode}, nil
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		return State{Kind: Link, Content: []byte(target)}, err
	case text.FileType(path, info.Mode().Type()) == fs.ModeSymlink:
		return State{}, errors.New("it is a junction, which an undo could not make again")
	case !info.Mode().IsRegular():
		return State{}, errors.New("it is not a regular file")
	case info.Size() > maxPlanSize:
		return State{}, fmt.Errorf("it is over the limit of %d MiB for an edit", maxPlanSize>>20)
	}
	content, err := os.ReadFile(path)
	return State{Kind: File, Mode: info.Mode() & keptMode, Content: content}, err
}

// A file gives no notice when its last writer closes it, so it is polled.
const (
	writerPoll    = 2 * time.Millisecond
	writerTimeout = 2 * time.Second
)

var errBeingWritten = errors.New("another program is writing to it")

// stableState is stateOf that waits out a write in progress, so that it never returns half of one.
func stableState(path string) (State, error) {
	deadline := time.Now().Add(writerTimeout)
	for {
		before, _ := os.Lstat(path) // stateOf reports the error.
		state, err := stateOf(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return state, err
		}
		if err == nil && (state.Kind != File || isSettled(path, before)) {
			return state, nil
		}
		if time.Now().After(deadline) {
			return State{}, errBeingWritten
		}
		<-time.After(writerPoll)
	}
}

// isSettled reports whether a file has no writers, and is still as before describes it.
func isSettled(path string, before fs.FileInfo) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // It was only read.
	if before == nil || hasWriters(file) {
		return false
	}
	now, err := file.Stat()
	return err == nil && os.SameFile(before, now) && now.Size() == before.Size() && now.ModTime().Equal(before.ModTime())
}

func (s State) equal(other State) bool {
	return s.Kind == other.Kind && bytes.Equal(s.Content, other.Content) &&
		(s.Kind != File || s.Mode == other.Mode || s.Mode == 0 || other.Mode == 0)
}

// isLeaf reports whether it is a file or a link.
func (s State) isLeaf() bool { return s.Kind == File || s.Kind == Link }

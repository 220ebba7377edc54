package editor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"sextant/internal/atomicfile"
)

// DirtyFileRegistry is a folder in which each running relay notes its editor's unsaved files. It guards those
// while the relay is not attached: for a moment after a restart, and from every process but the server.
type DirtyFileRegistry string

// An Entry is one relay's entry. It counts for as long as its lock is held, which the system ends with the process.
type Entry struct {
	path    string
	lock    *flock.Flock
	unsaved []Tab
	written bool
}

// Open makes this process's entry. If it cannot, the entry writes nothing.
func (l DirtyFileRegistry) Open() *Entry {
	n := &Entry{path: filepath.Join(string(l), fmt.Sprint(os.Getpid()))}
	if lock := flock.New(n.path + ".lock"); l != "" && atomicfile.PrivateDir(string(l)) == nil && lock.Lock() == nil {
		n.lock = lock
	}
	return n
}

// Write touches the disk only when a file gains or loses its unsaved changes.
func (n *Entry) Write(state State) {
	var unsaved []Tab
	for _, tab := range state.Tabs {
		if tab.Dirty {
			unsaved = append(unsaved, Tab{Path: tab.Path, Dirty: true})
		}
	}
	if n.lock == nil || n.written && slices.Equal(unsaved, n.unsaved) {
		return
	}
	state.Tabs = unsaved
	data, _ := json.Marshal(state) // It holds only plain values.
	n.unsaved = unsaved
	n.written = atomicfile.WritePrivate(n.path+".json", data) == nil
}

// Close takes the entry out.
func (n *Entry) Close() {
	if n.lock != nil {
		_ = n.lock.Unlock()
		forget(n.path)
		n.lock = nil
	}
}

func forget(entry string) {
	_ = os.Remove(entry + ".json")
	_ = os.Remove(entry + ".lock")
}

// running returns the entries, and clears away those of relays that were killed.
func (l DirtyFileRegistry) running() (states []State) {
	files, _ := os.ReadDir(string(l)) // There is none before the first editor.
	for _, file := range files {
		entry, isNote := strings.CutSuffix(filepath.Join(string(l), file.Name()), ".json")
		if !isNote {
			continue
		}
		var state State
		lock := flock.New(entry + ".lock")
		if abandoned, _ := lock.TryRLock(); abandoned {
			_ = lock.Unlock()
			forget(entry)
		} else if data, err := os.ReadFile(entry + ".json"); err == nil && json.Unmarshal(data, &state) == nil {
			states = append(states, state)
		}
	}
	return states
}

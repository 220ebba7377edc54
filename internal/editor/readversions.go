package editor

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
)

// maxReadVersions is how many pairs of a client and a file are remembered.
const maxReadVersions = 1024

// lastReadVersions remembers which text of a buffer each client was last given, the latest last.
type lastReadVersions struct {
	mu      sync.Mutex // Guards entries.
	entries []readVersion
}

type readVersion struct{ client, path, version string }

// Version names the text.
func (s BufferState) Version() string {
	digest := sha256.Sum256([]byte(s.Text))
	return fmt.Sprintf("v%x", digest[:6])
}

// Shown notes that a client knows this text of the buffer.
func (b Buffer) Shown(client string, s BufferState) {
	r := &b.hub.readings
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries = slices.DeleteFunc(r.entries, func(old readVersion) bool { return old.client == client && old.path == b.Path })
	r.entries = append(slices.Delete(r.entries, 0, max(len(r.entries)+1-maxReadVersions, 0)), readVersion{client, b.Path, s.Version()})
}

// LastShown returns the version that a client knows, or "".
func (b Buffer) LastShown(client string) string {
	r := &b.hub.readings
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range r.entries {
		if entry.client == client && entry.path == b.Path {
			return entry.version
		}
	}
	return ""
}

package watch

import "maps"

// A Checkpoint is a state of a tracker's records.
type Checkpoint struct {
	changes int64
	skipped map[string]SkippedPath
	links   map[string]string
}

// Checkpoint returns the present state.
func (t *Tracker) Checkpoint() Checkpoint {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Checkpoint{changes: t.changes, skipped: maps.Clone(t.skipped), links: maps.Clone(t.links)}
}

// IsAt reports whether no refresh since the checkpoint has found a difference, in a file of any class or a blind spot.
func (t *Tracker) IsAt(c Checkpoint) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.changes == c.changes && maps.Equal(t.skipped, c.skipped) && maps.Equal(t.links, c.links)
}

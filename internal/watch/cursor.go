package watch

import (
	"slices"
	"strings"
)

// Cursor collects the changes that one reader has not taken yet.
type Cursor struct {
	tracker *Tracker
	classes []string
	// pending maps each changed path to whether the reader knows it as existing.
	// The tracker's mutex guards it.
	pending map[string]bool
}

// Follow returns a cursor for the changes to come in the classes. Close it when done.
func (t *Tracker) Follow(classes ...string) *Cursor {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.follow(classes...)
}

// FollowFromStart is like Follow, but every present file first counts as created.
func (t *Tracker) FollowFromStart(classes ...string) *Cursor {
	t.mu.Lock()
	defer t.mu.Unlock()
	cursor := t.follow(classes...)
	for path, file := range t.files {
		cursor.note(path, file.class, false)
	}
	return cursor
}

func (t *Tracker) follow(classes ...string) *Cursor {
	cursor := &Cursor{tracker: t, classes: classes, pending: map[string]bool{}}
	t.cursors[cursor] = true
	return cursor
}

func (c *Cursor) note(path, class string, existed bool) {
	if _, noted := c.pending[path]; !noted && slices.Contains(c.classes, class) {
		c.pending[path] = existed
	}
}

// Take returns the changes up to the tracker's last refresh, sorted by path.
func (c *Cursor) Take() []Change {
	c.tracker.mu.Lock()
	defer c.tracker.mu.Unlock()
	if len(c.pending) == 0 {
		return nil
	}
	changes := make([]Change, 0, len(c.pending))
	for path, existed := range c.pending {
		file, exists := c.tracker.file(path)
		// A file that came and went is reported too: an engine may have seen it.
		kind := Deleted
		if exists && existed {
			kind = Changed
		} else if exists {
			kind = Created
		}
		changes = append(changes, Change{Path: path, Kind: kind, Stamp: file.stamp})
	}
	c.pending = map[string]bool{}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// Pending reports whether Take would return anything.
func (c *Cursor) Pending() bool {
	c.tracker.mu.Lock()
	defer c.tracker.mu.Unlock()
	return len(c.pending) > 0
}

// Close ends the collecting.
func (c *Cursor) Close() {
	c.tracker.mu.Lock()
	defer c.tracker.mu.Unlock()
	delete(c.tracker.cursors, c)
}

package generic

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/text"
	"sextant/internal/watch"
)

// folderEvents returns the creation of each folder that gets its first source, and the deletion of each that is gone.
func (e *Engine) folderEvents(changes []watch.Change) []watch.Change {
	var events []watch.Change
	for _, change := range changes {
		for dir := filepath.Dir(change.Path); e.Options.Folders().Contain(filepath.Dir(dir)); dir = filepath.Dir(dir) {
			event := watch.Change{Path: dir, Kind: change.Kind}
			isNew := change.Kind == watch.Created && !e.current.Load().hasSourceIn(dir)
			isGone := change.Kind == watch.Deleted && !text.Exists(dir)
			if !isNew && !isGone || slices.Contains(events, event) {
				break
			}
			events = append(events, event)
		}
	}
	return events
}

func (s *snapshot) hasSourceIn(dir string) bool {
	prefix := dir + string(filepath.Separator)
	at, _ := slices.BinarySearchFunc(s.Sorted, prefix, func(f *file, prefix string) int { return strings.Compare(f.path, prefix) })
	return at < len(s.Sorted) && strings.HasPrefix(s.Sorted[at].path, prefix)
}

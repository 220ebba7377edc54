package watch

import (
	"slices"
	"time"
)

// maxRecent is how many folders RefreshRecent reads.
const maxRecent = 64

// RefreshRecent compares only the folders in which files last changed, where the next edit most often is.
// It promises nothing, and does nothing during a refresh or with inotify.
func (t *Tracker) RefreshRecent() {
	if !t.refreshes.running.TryLock() {
		return
	}
	defer t.refreshes.running.Unlock()
	if t.notifier != nil || !t.current.Load() {
		return
	}
	t.began = time.Now()
	// The next refresh reports a failure.
	_ = t.invalidateOnFailure(func() error { return t.walkKnown(slices.Clone(t.recent), pass{shallow: true}) })
}

func (t *Tracker) noteRecent(dir string) {
	if last := len(t.recent) - 1; last >= 0 && t.recent[last] == dir {
		return
	}
	t.recent = slices.DeleteFunc(t.recent, func(other string) bool { return other == dir })
	t.recent = append(t.recent, dir)
	t.recent = t.recent[max(len(t.recent)-maxRecent, 0):]
}

package watch

import (
	"path/filepath"
	"time"

	"sextant/internal/watch/watchman"
)

// Refresh brings the tracker up to the disk as it is now. All callers that arrive during a refresh share the next one.
func (t *Tracker) Refresh() error { return t.refreshes.do(t.refresh) }

// Invalidate makes the next Refresh compare every file, whatever notifications and the stamps of folders say.
func (t *Tracker) Invalidate() { t.current.Store(false) }

// Method returns the method that the last refresh used, or Auto before the first. It does not wait for a refresh.
func (t *Tracker) Method() Method {
	method, _ := t.method.Load().(Method)
	return method
}

// LastDuration returns how long the last refresh took.
func (t *Tracker) LastDuration() time.Duration { return time.Duration(t.duration.Load()) }

// Close releases the notifications. The tracker goes on working by scanning.
func (t *Tracker) Close() {
	t.refreshes.running.Lock()
	defer t.refreshes.running.Unlock()
	t.stopWatching()
	t.unavailable = nil
}

func (t *Tracker) startWatching(watcher *Watcher) {
	switch watcher.method {
	case Native:
		var err error
		if t.notifier, err = newNotifier(t.roots); err != nil {
			t.giveUp(err)
		}
	case Watchman:
		t.watchman = newWatchmanFeed(watcher, t.roots, t.rules.Log)
		category := t.rules.Category
		t.rules.Category = func(path string) string {
			if watchman.IsCookie(path) {
				return ""
			}
			return category(path)
		}
	case Auto, Scan:
	}
}

func (t *Tracker) stopWatching() {
	if t.notifier != nil {
		t.notifier.close()
		t.notifier = nil
	}
	t.watchman = nil
}

// giveUp falls back to scanning. If the method was forced, every later refresh fails instead.
func (t *Tracker) giveUp(reason error) {
	t.stopWatching()
	if watcher := t.rules.Watcher; watcher.isFatal(reason) {
		t.unavailable = &UnavailableError{Method: watcher.method, Err: reason}
	} else {
		t.rules.Log.Info("scanning for changes", "root", t.roots[0], "reason", reason)
	}
}

func (t *Tracker) refresh() error {
	if t.unavailable != nil {
		return t.unavailable
	}
	t.began = time.Now()
	if t.isOverLimit() {
		t.forgetAll() // The last scan stopped early, so files that have gone since still count.
	}
	wasCurrent := t.current.Swap(true)
	return t.invalidateOnFailure(func() error {
		method, err := t.compare(wasCurrent)
		if t.unavailable != nil {
			method, err = Auto, t.unavailable
		}
		t.method.Store(method)
		t.duration.Store(int64(time.Since(t.began)))
		return err
	})
}

// invalidateOnFailure distrusts the records that an update leaves half done, also if it panics.
func (t *Tracker) invalidateOnFailure(update func() error) error {
	succeeded := false
	defer func() {
		if !succeeded {
			t.Invalidate()
		}
	}()
	err := update()
	succeeded = err == nil
	return err
}

// compare brings the records up to date. Unless they were so after the last refresh, it trusts none of them.
func (t *Tracker) compare(wasCurrent bool) (Method, error) {
	switch {
	case t.notifier != nil:
		return t.compareNotified(wasCurrent)
	case t.watchman != nil:
		return t.compareWithWatchman(wasCurrent)
	default:
		return Scan, t.walk(t.roots, pass{thorough: !wasCurrent})
	}
}

func (t *Tracker) compareNotified(wasCurrent bool) (method Method, err error) {
	touched, complete := t.notifier.drain()
	if complete && wasCurrent {
		err = t.revisit(touched)
	} else {
		err = t.walk(t.roots, pass{touched: touched, thorough: true}) // This renews every watch.
	}
	if t.notifier == nil {
		return Scan, err
	}
	return Native, err
}

func (t *Tracker) compareWithWatchman(wasCurrent bool) (Method, error) {
	paths, complete, method, err := t.watchman.drain()
	switch {
	case t.rules.Watcher.isFatal(err):
		return Auto, &UnavailableError{Method: Watchman, Err: err}
	case err != nil:
		t.giveUp(err)
	case complete && wasCurrent && len(paths) <= maxReported:
		return method, t.revisitFolders(paths)
	}
	return method, t.walk(t.roots, pass{thorough: !wasCurrent})
}

func (t *Tracker) forgetAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, root := range t.roots {
		if scanned := t.folders[root]; scanned != nil {
			for _, name := range scanned.names() {
				t.forget(filepath.Join(root, name))
			}
		}
	}
}

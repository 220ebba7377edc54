package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"sextant/internal/safe"
	"sextant/internal/watch/watchman"
)

// maxWatchmanFailures is how many queries in a row may fail before Watchman is given up, unless it was forced.
const maxWatchmanFailures = 3

// A Watcher is what the trackers of one set of roots share: the method, and Watchman's server if that is the method.
// It is safe for concurrent use.
type Watcher struct {
	method  Method
	forced  bool
	environ func(context.Context) []string
	life    context.Context
	end     context.CancelFunc
	// scansRequested counts the calls of RequestScan.
	scansRequested atomic.Int64

	mu sync.Mutex // Guards the fields below.
	// launch is nil until the server is needed, and after it has failed.
	launch   *launch
	failures int
}

// A launch is one start of a server. Its other fields are set before done is closed.
type launch struct {
	done   chan struct{}
	server *watchman.Server
	err    error
}

// NewWatcher starts nothing yet. environ gives the environment in which Watchman is looked for and run.
func NewWatcher(method Method, environ func(context.Context) []string) *Watcher {
	w := &Watcher{method: cmp.Or(method, preferred(runtime.GOOS)), forced: method != Auto, environ: environ}
	w.life, w.end = context.WithCancel(context.Background())
	return w
}

// RequestScan has each tracker that uses Watchman scan at its next refresh. Watchman watches folders and not files,
// so it hears nothing of a write through a mapping, or through a hard link in a folder that it does not watch.
func (w *Watcher) RequestScan() { w.scansRequested.Add(1) }

// Close ends the server. Trackers that used it go on by scanning.
func (w *Watcher) Close() {
	w.mu.Lock()
	w.end()
	last := w.launch
	w.launch = nil
	w.mu.Unlock()
	if last != nil {
		<-last.done
		last.server.Close()
	}
}

// server returns the server for the roots, starting it if need be. It returns nil after Close. Unless Watchman
// was forced, it also does so while the server reads the tree, which can take much longer than a scan.
func (w *Watcher) server(roots []string) (*watchman.Server, error) {
	current := w.launchOnce(roots)
	if current == nil {
		return nil, nil
	}
	if w.forced {
		<-current.done
	}
	select {
	case <-current.done:
	default:
		return nil, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.life.Err() != nil:
		return nil, nil //nolint:nilerr // Close is no failure.
	case w.isFatal(current.err) && w.launch == current:
		w.launch = nil // The user may install it meanwhile.
	}
	return current.server, current.err
}

// isFatal reports whether a failure of the method is an error, and not a reason to scan. A root with no place for
// cookies is always scanned: a user who forces Watchman may still have worktrees.
func (w *Watcher) isFatal(err error) bool {
	return err != nil && w.forced && !errors.Is(err, watchman.ErrNoCookieFolder)
}

func (w *Watcher) launchOnce(roots []string) *launch {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.launch != nil || w.life.Err() != nil {
		return w.launch
	}
	started := &launch{done: make(chan struct{})}
	w.launch = started
	failures := w.failures
	safe.Go(func() {
		defer close(started.done)
		started.err = safe.Call(func() (err error) {
			if err := w.checkWatchman(roots, failures); err != nil {
				return err
			}
			started.server, err = watchman.Start(w.life, w.environ(w.life), roots)
			return err
		})
	})
	return started
}

// checkWatchman returns the reason not to start a server, if there is one.
func (w *Watcher) checkWatchman(roots []string, failures int) error {
	if !w.forced && failures >= maxWatchmanFailures {
		return fmt.Errorf("%d queries of Watchman have failed in a row", failures)
	}
	for _, root := range roots {
		if err := checkLocal(root); err != nil {
			return err
		}
	}
	return nil
}

// noteQuery ends a server whose query has failed, so that the next refresh starts another.
func (w *Watcher) noteQuery(server *watchman.Server, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		w.failures = 0
	} else if w.launch != nil && w.launch.gave(server) {
		server.Close()
		w.launch = nil
		w.failures++
	}
}

func (l *launch) gave(server *watchman.Server) bool {
	select {
	case <-l.done:
		return l.server == server
	default:
		return false
	}
}

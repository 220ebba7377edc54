package prefs

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"sextant/internal/safe"

	"github.com/fsnotify/fsnotify"
)

const (
	// settleTime lets an editor finish. Many empty or move the file before they
	// write it, and reading that moment as "all defaults" would stop the server.
	settleTime = 150 * time.Millisecond
	// pollInterval applies only where the system refuses to watch.
	pollInterval = 2 * time.Second
)

// Watch calls changed after the file is written, replaced or deleted, until
// stop is called. Every change made after Watch returns is reported.
func (f File) Watch(changed func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	watcher, err := f.newWatcher()
	content, _ := os.ReadFile(string(f))
	safe.Go(func() {
		defer close(done)
		if err == nil {
			f.listen(ctx, watcher, changed)
			_ = watcher.Close()
		}
		f.poll(ctx, content, changed)
	})
	return func() {
		cancel()
		<-done
	}
}

// newWatcher watches the folder, because a save replaces the file itself.
func (f File) newWatcher() (*fsnotify.Watcher, error) {
	dir := filepath.Dir(string(f))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	if err := watcher.Add(dir); err != nil {
		_ = watcher.Close()
		return nil, err
	}
	f.followLink(watcher)
	return watcher, nil
}

// followLink also watches where the file really is, and returns its name there.
func (f File) followLink(watcher *fsnotify.Watcher) string {
	if _, err := os.Readlink(string(f)); err != nil {
		return ""
	}
	target, err := filepath.EvalSymlinks(string(f))
	if err != nil || watcher.Add(filepath.Dir(target)) != nil {
		return ""
	}
	return filepath.Base(target)
}

// listen returns when ctx ends or when the watch is lost with its folder.
func (f File) listen(ctx context.Context, watcher *fsnotify.Watcher, changed func()) {
	target := f.followLink(watcher)
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-watcher.Events:
			if event.Name == filepath.Dir(string(f)) && event.Has(fsnotify.Remove|fsnotify.Rename) {
				changed()
				return
			}
			if name := filepath.Base(event.Name); name == filepath.Base(string(f)) || name == target {
				settled = time.After(settleTime)
			}
		case <-watcher.Errors:
			// Events were dropped, and ours may have been among them.
			settled = time.After(settleTime)
		case <-settled:
			target = f.followLink(watcher)
			changed()
		}
	}
}

func (f File) poll(ctx context.Context, last []byte, changed func()) {
	wait := pollInterval
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		content, _ := os.ReadFile(string(f))
		switch {
		case !bytes.Equal(content, last):
			last, wait = content, settleTime
		case wait == settleTime:
			wait = pollInterval
			changed()
		}
	}
}

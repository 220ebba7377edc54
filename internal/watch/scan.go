package watch

import (
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"sextant/internal/safe"
)

const (
	// batchSize is how many folders are read before the records are updated. It bounds the work past Rules.MaxFiles.
	batchSize = 1024
	// maxReaders leaves the other cores of a large machine to the engines.
	maxReaders = 8
	// minShare is the least number of folders that is worth a goroutine.
	minShare = 8
)

// A pass says how a walk treats the folders that it meets.
type pass struct {
	// touched maps the paths that notifications named to whether they were written.
	touched map[string]bool
	// thorough lists each folder and visits each entry, whatever their stamps say.
	thorough bool
	// shallow enters a subfolder only if it is new, or if a listing above it has changed.
	shallow bool
}

// A step is a folder that a walk is to read.
type step struct {
	dir string
	// rejudge is set when a listing above has changed, and with it perhaps the answer of Rules.SkipDir.
	rejudge bool
}

// walk compares folders and all below them with the records. The disk is read in parallel, without the lock.
func (t *Tracker) walk(dirs []string, p pass) error {
	var queue []step
	for _, dir := range dirs {
		queue = append(queue, step{dir: dir, rejudge: p.thorough && !p.shallow})
	}
	for len(queue) > 0 {
		batch := queue[:min(len(queue), batchSize)]
		t.watchFolders(batch)
		below, err := t.applyAll(t.readAll(batch, p), p)
		if err != nil {
			return err
		}
		queue = append(queue[len(batch):], below...)
	}
	return nil
}

// walkKnown is walk for those of the paths that are recorded as folders.
func (t *Tracker) walkKnown(paths []string, p pass) error {
	// One at a time, since one may lie in another.
	for _, path := range paths {
		if t.folders[path] == nil {
			continue
		}
		if err := t.walk([]string{path}, p); err != nil {
			return err
		}
	}
	return nil
}

// watchFolders comes before the listings, so that nothing falls between the two.
func (t *Tracker) watchFolders(batch []step) {
	for _, step := range batch {
		if t.notifier == nil {
			return
		}
		if err := t.notifier.addFolder(step.dir); err != nil {
			t.giveUp(err)
		}
	}
}

func (t *Tracker) readAll(batch []step, p pass) []reading {
	readings := make([]reading, len(batch))
	var taken atomic.Int64
	read := func() {
		for i := int(taken.Add(1)) - 1; i < len(batch); i = int(taken.Add(1)) - 1 {
			readings[i] = t.read(batch[i], p)
		}
	}
	readers := min(runtime.GOMAXPROCS(0), maxReaders, len(batch)/minShare)
	if readers <= 1 {
		read()
		return readings
	}
	var group safe.WaitGroup
	for range readers {
		group.Go(read)
	}
	group.Wait()
	return readings
}

// applyAll updates the records, and returns the subfolders to read next.
func (t *Tracker) applyAll(readings []reading, p pass) (below []step, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range readings {
		below, err = t.apply(&readings[i], p, below)
		if err != nil {
			return nil, err
		}
	}
	return below, nil
}

func (t *Tracker) apply(r *reading, p pass, below []step) ([]step, error) {
	switch {
	case r.skipped:
		t.noteSkippedFolder(r.dir)
		return below, nil
	case r.err == nil:
		t.setBlind(r.dir, SkippedPath{})
	case t.isRoot(r.dir):
		return nil, r.err
	case isGone(r.err):
	case errors.Is(r.err, fs.ErrPermission):
		t.setBlind(r.dir, unreadable("folder", r.dir, "", fs.ErrPermission))
	default:
		return nil, r.err // Out of descriptors, say, which does not mean that the files are gone.
	}
	current := t.folders[r.dir]
	if t.watchman != nil {
		t.watchman.noteFolder(r.dir, current == nil, r.err)
	}
	if current == nil {
		current = &folder{files: map[string]file{}, others: map[string]fs.FileMode{}}
		t.folders[r.dir] = current
	}
	current.stamp = r.stamp
	current.listing = r.listing
	for _, name := range r.gone {
		t.forget(filepath.Join(r.dir, name))
	}
	for _, e := range r.entries {
		isKnownFolder := t.folders[e.path] != nil
		enter, err := t.visit(e, p.touched)
		if err != nil {
			return nil, err
		}
		if enter && (!p.shallow || r.rejudge || !isKnownFolder) {
			below = append(below, step{dir: e.path, rejudge: r.rejudge})
		}
	}
	return below, nil
}

func (t *Tracker) isRoot(dir string) bool { return slices.Contains(t.roots, dir) }

func (t *Tracker) skips(dir string) bool { return t.rules.SkipDir != nil && t.rules.SkipDir(dir) }

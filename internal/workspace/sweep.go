package workspace

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// discardedPrefix marks an index that is being deleted, or was when its process ended.
const discardedPrefix = "discarded-"

func isGone(root string) bool {
	_, err := os.Stat(root)
	return errors.Is(err, fs.ErrNotExist)
}

// dropIfGone takes a project off the list if it opened by itself and its folder no longer exists.
func (w *Workspace) dropIfGone(project *Project) bool {
	if project.isAdded() || !isGone(project.Root) {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.projects[project.Root] == project && !w.closed {
		w.rememberRemoved(project.Root)
		w.drop(project, ByFolderGone, "its folder no longer exists")
	}
	return true
}

// drop takes a project off the list, and closes it in the background. The caller holds mu.
func (w *Workspace) drop(project *Project, trigger Trigger, detail string) {
	endings := w.separate(project, trigger, project.Root+" left the list of projects")
	delete(w.projects, project.Root)
	delete(w.pins, project.Root)
	project.record("removed", trigger, detail)
	w.stopping.Go(func() {
		for _, finish := range endings {
			finish()
		}
		project.close()
		w.options.OnChange()
		w.sweep()
	})
}

// sweepSoon sweeps in the background. It follows changes in the projects' states, so it needs no timer.
func (w *Workspace) sweepSoon() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.stopping.Go(w.sweep)
	}
}

// sweep deletes the indexes of folders that no longer exist. What it cannot delete is left for the next time.
func (w *Workspace) sweep() {
	if w.options.CacheDir == "" {
		return
	}
	entries, _ := os.ReadDir(w.indexDir()) // There may be no index yet.
	for _, entry := range entries {
		dir := filepath.Join(w.indexDir(), entry.Name())
		if strings.HasPrefix(entry.Name(), discardedPrefix) {
			_ = os.RemoveAll(dir)
			continue
		}
		root, err := os.ReadFile(filepath.Join(dir, rootFile))
		if err != nil || !filepath.IsAbs(string(root)) || !isGone(string(root)) {
			continue
		}
		discarded := filepath.Join(w.indexDir(), discardedPrefix+rand.Text())
		if w.moveIfUnused(dir, discarded) {
			_ = os.RemoveAll(discarded)
			w.record(string(root), "index_deleted", ByFolderGone, "its folder no longer exists")
		}
	}
}

// moveIfUnused renames a project's folder of indexes, unless a process has locked one of them.
func (w *Workspace) moveIfUnused(dir, to string) bool {
	claims := w.claimsLock()
	if claims.Lock() != nil {
		return false
	}
	defer claims.Unlock() //nolint:errcheck // The lock ends with the process in any case.
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".lock" {
			continue
		}
		lock := flock.New(filepath.Join(dir, entry.Name()))
		if free, _ := lock.TryLock(); !free || lock.Unlock() != nil {
			return false
		}
	}
	return err == nil && os.Rename(dir, to) == nil
}

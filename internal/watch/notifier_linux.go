package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	// A write through a mapping has no event of its own. IN_CLOSE_WRITE comes once the file is unmapped and closed.
	writeEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE
	// A folder's watch hears only of what is done through a name in that folder. A file's watch hears of all its names.
	fileEvents   = writeEvents | unix.IN_ATTRIB | unix.IN_DONT_FOLLOW
	folderEvents = writeEvents | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE |
		unix.IN_ONLYDIR | unix.IN_EXCL_UNLINK
)

// A notifier tells which paths were touched. It watches every folder, and as
// many files as the budget allows. Only a refresh uses it.
type notifier struct {
	inotify *inotify
	budget  *budget
	// watchFolder adds an inotify watch. A test makes it fail.
	watchFolder func(dir string) (watchID, error)
	// roots has what each was at the last drain, or nil.
	roots map[string]fs.FileInfo
	ids   map[string]watchID
	paths map[watchID][]string
}

func newNotifier(roots []string) (*notifier, error) {
	in, err := newInotify()
	if err != nil {
		return nil, err
	}
	n := &notifier{
		inotify:     in,
		budget:      fileWatches,
		watchFolder: func(dir string) (watchID, error) { return in.add(dir, folderEvents) },
		roots:       map[string]fs.FileInfo{},
		ids:         map[string]watchID{},
		paths:       map[watchID][]string{},
	}
	n.budget.join(in)
	for _, root := range roots {
		n.roots[root] = nil
	}
	return n, nil
}

// drain returns the paths touched since the last drain, each with whether it was
// written, and whether that is all of them. If not, a scan must follow, which renews every watch.
func (n *notifier) drain() (touched map[string]bool, complete bool) {
	events, complete := n.inotify.take()
	touched = make(map[string]bool, len(events))
	for target, mask := range events {
		for _, watched := range n.paths[target.watch] {
			path := filepath.Join(watched, target.name)
			touched[path] = touched[path] || mask&writeEvents != 0
		}
	}
	// No event tells that a folder above the root was moved or replaced.
	for root, before := range n.roots {
		info, err := os.Stat(root)
		if err != nil || before == nil || !os.SameFile(info, before) {
			complete = false
		}
		n.roots[root] = info
	}
	return touched, complete
}

// addFolder watches a folder. An error means that notifications cannot be relied on.
func (n *notifier) addFolder(dir string) error {
	if err := checkLocal(dir); err != nil {
		return err
	}
	id, err := n.watchFolder(dir)
	if errors.Is(err, unix.ENOSPC) {
		n.budget.revoke()
		id, err = n.watchFolder(dir)
	}
	switch {
	case err == nil:
		n.bind(dir, id)
	case isGone(err), errors.Is(err, fs.ErrPermission):
		n.remove(dir) // The parent's watch tells when that changes.
	default:
		return err
	}
	return nil
}

// addFile watches the file that is at path now, and reports whether it could.
func (n *notifier) addFile(path string) bool {
	id, watched := n.budget.add(n.inotify, path, n.ids[path])
	if watched {
		n.bind(path, id)
	} else {
		n.remove(path)
	}
	return watched
}

func (n *notifier) bind(path string, id watchID) {
	if n.ids[path] == id {
		return
	}
	n.remove(path)
	n.ids[path] = id
	n.paths[id] = append(n.paths[id], path)
}

// remove stops watching a path. The watch ends with the last of its paths.
func (n *notifier) remove(path string) {
	id, watched := n.ids[path]
	if !watched {
		return
	}
	delete(n.ids, path)
	n.paths[id] = slices.DeleteFunc(n.paths[id], func(other string) bool { return other == path })
	if len(n.paths[id]) == 0 {
		delete(n.paths, id)
		n.inotify.remove(id)
		n.budget.release(n.inotify, id)
	}
}

func (n *notifier) close() {
	n.budget.leave(n.inotify)
	n.inotify.close()
}

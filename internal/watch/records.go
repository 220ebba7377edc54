package watch

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/text"
)

var digestSeed = maphash.MakeSeed()

type file struct {
	stamp Stamp
	class string
	// digest is the content's hash while the stamp is too young to trust, else 0.
	digest uint64
	isLink bool
}

type folder struct {
	files map[string]file
	// others has the types of the subfolders, the blind spots, and the links that are not tracked as files.
	others map[string]fs.FileMode
	// stamp is that of the folder when it was listed, if any change of its entries is sure to change it. Else it is zero.
	stamp Stamp
	// listing is the digest of the last listing, or 0 if there was none.
	listing uint64
}

func (f *folder) names() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(f.files)), maps.Keys(f.others))
}

func (t *Tracker) file(path string) (file, bool) {
	if parent := t.folders[filepath.Dir(path)]; parent != nil {
		found, ok := parent.files[filepath.Base(path)]
		return found, ok
	}
	return file{}, false
}

func (t *Tracker) files(yield func(string, file) bool) {
	for dir, folder := range t.folders {
		for name, file := range folder.files {
			if !yield(filepath.Join(dir, name), file) {
				return
			}
		}
	}
}

// visit updates the record of an entry, and reports whether it is a folder to enter. The caller holds mu.
func (t *Tracker) visit(e entry, touched map[string]bool) (enter bool, err error) {
	switch {
	case e.skipped:
		t.noteSkippedFolder(e.path)
		return false, nil
	case e.mode.IsDir():
		if t.folders[e.path] == nil {
			t.replaceWith(e.path, fs.ModeDir) // It may have been a file.
		}
		return true, nil
	case e.mode&fs.ModeSymlink != 0:
		return false, t.visitLink(e.path, touched)
	default:
		return false, t.visitFile(e, touched[e.path])
	}
}

// noteSkippedFolder keeps the name, so that each scan asks the rules about it again.
func (t *Tracker) noteSkippedFolder(path string) {
	t.replaceWith(path, fs.ModeDir)
	t.excluded[path] = true
}

// replaceWith forgets what was at path, and records it among its folder's others.
func (t *Tracker) replaceWith(path string, mode fs.FileMode) {
	t.forget(path)
	t.folders[filepath.Dir(path)].others[filepath.Base(path)] = mode
}

func (t *Tracker) visitLink(path string, touched map[string]bool) error {
	class := t.rules.Category(path)
	target := text.Canonical(path)
	info, err := os.Stat(path)
	inside := err == nil && t.roots.Contain(target)
	if inside && !info.IsDir() && class != "" {
		return t.visitFile(entry{path: path, mode: fs.ModeSymlink, class: class}, touched[target])
	}
	t.replaceWith(path, fs.ModeSymlink)
	if inside && !info.IsDir() {
		return nil
	}
	t.aliased[path] = true
	spot := SkippedPath{}
	switch {
	case errors.Is(err, fs.ErrPermission) && (class != "" || !t.skips(path)):
		spot = unreadable("link", path, class, fs.ErrPermission)
	case err != nil: // The link dangles.
	case inside:
		t.links[path] = target
	case class != "", info.IsDir() && !t.skips(path):
		const reason = "a link that leads out of the project, which is not followed"
		spot = SkippedPath{Path: path, Kind: OutsideLink, Category: class, Reason: reason}
	}
	t.setBlind(path, spot)
	return nil
}

func (t *Tracker) visitFile(e entry, written bool) error {
	path := e.path
	parent := t.folders[filepath.Dir(path)]
	name := filepath.Base(path)
	isLink := e.mode&fs.ModeSymlink != 0
	if _, wasOther := parent.others[name]; wasOther {
		t.forget(path)
	}
	if e.class == "" {
		t.hardLinks.noteUntracked(path, written)
		return nil
	}
	// The watch comes before the stamp, so that nothing falls between the two.
	watched := t.watchFile(path, isLink)
	status := e.status
	if status == nil || watched {
		status = new(statusOf(path))
	}
	if status.err != nil {
		t.replaceWith(path, e.mode)
		t.setBlind(path, unstamped(path, e.class, status.err))
		if isLink {
			t.aliased[path] = true
		}
		return nil
	}
	if !isLink && (written || !t.aliased[path]) {
		t.hardLinks.note(status.stamp, status.names, written)
	}
	if isLink || status.names > 1 && !watched {
		t.aliased[path] = true
	} else {
		delete(t.aliased, path)
	}
	return t.store(path, file{stamp: status.stamp, class: e.class, isLink: isLink}, written)
}

// store records a file, and tells the cursors if it has changed.
func (t *Tracker) store(path string, now file, written bool) error {
	parent := t.folders[filepath.Dir(path)]
	name := filepath.Base(path)
	old, existed := parent.files[name]
	young := t.isYoung(now.stamp)
	if (young || old.digest != 0) && now.stamp.Size <= text.MaxFileSize {
		content, _ := os.ReadFile(path) // An unreadable file hashes as an empty one.
		now.digest = maphash.Bytes(digestSeed, content) | 1
	}
	differs := written
	if old.digest != 0 {
		differs = old.digest != now.digest
	}
	if !young {
		now.digest = 0
	}
	parent.files[name] = now
	if !existed {
		t.counts[now.class]++
		t.total++
		clear(t.listed)
	}
	if !existed || differs || old.stamp != now.stamp {
		t.record(path, now.class, existed)
	}
	if t.isOverLimit() {
		return ErrTooManyFiles
	}
	return nil
}

func (t *Tracker) isOverLimit() bool { return t.rules.MaxFiles > 0 && t.total > t.rules.MaxFiles }

// watchFile reports whether the file has a watch of its own, which tells of writes through any of its names.
func (t *Tracker) watchFile(path string, isLink bool) bool {
	if t.notifier == nil {
		return false
	}
	if isLink {
		t.notifier.remove(path) // It may have been a file.
		return false
	}
	return t.notifier.addFile(path)
}

// forget drops whatever is recorded at path and below it.
func (t *Tracker) forget(path string) {
	if gone := t.folders[path]; gone != nil {
		for _, name := range gone.names() {
			t.forget(filepath.Join(path, name))
		}
		delete(t.folders, path)
	}
	if t.notifier != nil {
		t.notifier.remove(path)
	}
	parent := t.folders[filepath.Dir(path)]
	name := filepath.Base(path)
	if old, existed := parent.files[name]; existed {
		delete(parent.files, name)
		t.counts[old.class]--
		t.total--
		clear(t.listed)
		t.record(path, old.class, true)
	}
	delete(parent.others, name)
	delete(t.aliased, path)
	delete(t.excluded, path)
	delete(t.links, path)
	t.setBlind(path, SkippedPath{})
}

func (t *Tracker) setBlind(path string, spot SkippedPath) {
	if spot.Path == "" {
		delete(t.skipped, path)
	} else {
		t.skipped[path] = spot
	}
}

func (t *Tracker) record(path, class string, existed bool) {
	t.changes++
	t.noteRecent(filepath.Dir(path))
	if t.watchman != nil && !existed {
		t.watchman.grown[filepath.Dir(path)] = true
	}
	for cursor := range t.cursors {
		cursor.note(path, class, existed)
	}
}

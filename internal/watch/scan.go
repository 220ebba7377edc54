package watch

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sextant/internal/text"
)

// Stamp is what the file system says of a file. Tools restore modification
// times, so the change time and the inode count too.
type Stamp struct {
	Size       int64
	ModTime    int64
	ChangeTime int64
	Inode      uint64
}

// racyWindow covers the coarsest clock of a common file system. A file this
// young can be written again without getting a new stamp.
const racyWindow = 2 * time.Second

var digestSeed = maphash.MakeSeed()

type file struct {
	stamp Stamp
	class string
	// digest is the content's hash while the stamp is too young to trust, else 0.
	digest uint64
}

type folder struct {
	files map[string]file
	// others are the subfolders, the blind spots, and the links that are not tracked as files.
	others map[string]bool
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

// revisit looks at the touched paths only. Each maps to whether it was written.
func (t *Tracker) revisit(touched map[string]bool) error {
	// A parent sorts before its children, so they are judged by its new state.
	paths := slices.AppendSeq(slices.Collect(maps.Keys(touched)), maps.Keys(t.aliased))
	slices.Sort(paths)
	t.hardLinks = hardLinks{}
	defer func() { t.hardLinks = nil }()
	if err := t.visitPaths(slices.Compact(paths), touched); err != nil {
		return err
	}
	return t.visitOtherNames(t.hardLinks)
}

func (t *Tracker) visitPaths(paths []string, touched map[string]bool) error {
	for _, path := range paths {
		if filepath.Base(path) == ".git" {
			path = filepath.Dir(path) // The folder may have become a worktree.
			if t.isRoot(path) {
				continue
			}
		}
		if t.isRoot(path) {
			return t.scanAll(touched)
		}
		if t.folders[filepath.Dir(path)] == nil {
			continue
		}
		info, err := os.Lstat(path)
		switch {
		case err == nil:
			err = t.visit(path, info.Mode().Type(), touched)
		case isGone(err):
			t.forget(path)
			continue
		default:
			err = t.scan(filepath.Dir(path), touched) // Only the listing can tell what is there.
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tracker) isRoot(dir string) bool { return slices.Contains(t.roots, dir) }

func (t *Tracker) skips(dir string) bool { return t.rules.SkipDir != nil && t.rules.SkipDir(dir) }

func (t *Tracker) scanAll(touched map[string]bool) error {
	for _, root := range t.roots {
		if err := t.scan(root, touched); err != nil {
			return err
		}
	}
	return nil
}

// scan compares a folder and all below it with what is recorded.
func (t *Tracker) scan(dir string, touched map[string]bool) error {
	// The watch comes before the listing, so that nothing falls between the two.
	if t.notifier != nil {
		if err := t.notifier.addFolder(dir); err != nil {
			t.rules.Log.Warn("falling back to scanning for changes", "root", t.roots[0], "reason", err)
			t.stopNotifier()
		}
	}
	entries, err := os.ReadDir(dir)
	switch {
	case err == nil:
		t.setBlind(dir, SkippedPath{})
	case t.isRoot(dir):
		return err
	case isGone(err):
	case errors.Is(err, fs.ErrPermission):
		t.setBlind(dir, unreadable("folder", dir, "", fs.ErrPermission))
	default:
		return err // Out of descriptors, say, which does not mean that the files are gone.
	}
	current := t.folders[dir]
	if current == nil {
		current = &folder{files: map[string]file{}, others: map[string]bool{}}
		t.folders[dir] = current
	}
	present := make(map[string]bool, len(entries))
	for _, entry := range entries {
		present[entry.Name()] = true
		if err := t.visit(filepath.Join(dir, entry.Name()), entry.Type(), touched); err != nil {
			return err
		}
	}
	for _, name := range current.names() {
		if !present[name] {
			t.forget(filepath.Join(dir, name))
		}
	}
	return nil
}

func (f *folder) names() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(f.files)), maps.Keys(f.others))
}

func (t *Tracker) visit(path string, mode fs.FileMode, touched map[string]bool) error {
	parent := t.folders[filepath.Dir(path)]
	name := filepath.Base(path)
	switch {
	case mode.IsDir():
		if t.folders[path] == nil {
			t.forget(path) // It may have been a file.
		}
		if t.skips(path) {
			t.forget(path)
			return nil
		}
		parent.others[name] = true
		return t.scan(path, touched)
	case mode&fs.ModeSymlink != 0:
		return t.visitLink(path, touched)
	default:
		return t.visitFile(path, touched[path], false)
	}
}

func (t *Tracker) visitLink(path string, touched map[string]bool) error {
	target, err := filepath.EvalSymlinks(path)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(target)
	}
	inside := err == nil && t.roots.Contain(target)
	if inside && !info.IsDir() {
		return t.visitFile(path, touched[target], true)
	}
	parent := t.folders[filepath.Dir(path)]
	name := filepath.Base(path)
	if _, wasFile := parent.files[name]; wasFile || t.folders[path] != nil {
		t.forget(path)
	}
	parent.others[name], t.aliased[path] = true, true
	delete(t.links, path)
	spot := SkippedPath{}
	class := t.rules.Category(path)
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

func (t *Tracker) visitFile(path string, written, isLink bool) error {
	parent := t.folders[filepath.Dir(path)]
	name := filepath.Base(path)
	if parent.others[name] {
		t.forget(path)
	}
	class := t.rules.Category(path)
	if class == "" {
		if !isLink {
			t.hardLinks.noteUntracked(path, written)
		}
		return nil
	}
	// The watch comes before the stamp, so that nothing falls between the two.
	watched := t.watchFile(path, isLink)
	stamp, names, err := stampOf(path)
	if err != nil {
		t.forget(path)
		parent.others[name] = true
		t.setBlind(path, unstamped(path, class, err))
		if isLink {
			t.aliased[path] = true
		}
		return nil
	}
	if !isLink && (written || !t.aliased[path]) {
		t.hardLinks.note(stamp, names, written)
	}
	if isLink || names > 1 && !watched {
		t.aliased[path] = true
	} else {
		delete(t.aliased, path)
	}
	old, existed := parent.files[name]
	now := file{stamp: stamp, class: class}
	young := time.Since(time.Unix(0, stamp.ChangeTime)) < racyWindow
	if (young || old.digest != 0) && stamp.Size <= text.MaxFileSize {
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
		t.counts[class]++
		t.total++
		clear(t.listed)
	}
	if !existed || differs || old.stamp != stamp {
		t.record(path, class, existed)
	}
	if t.rules.MaxFiles > 0 && t.total > t.rules.MaxFiles {
		return ErrTooManyFiles
	}
	return nil
}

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
	for cursor := range t.cursors {
		cursor.note(path, class, existed)
	}
}

// StampOf returns the stamp of a single file or folder, or zero if there is none.
func StampOf(path string) Stamp {
	stamp, _, err := stampOf(path)
	if info, statErr := os.Stat(path); err != nil && statErr == nil && info.IsDir() {
		return Stamp{Size: info.Size(), ModTime: info.ModTime().UnixNano()} // It changes as entries come and go.
	}
	return stamp
}

var errNotRegular = errors.New("not a regular file")

package watch

import (
	"hash/maphash"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/text"
)

// A reading is what the disk has in one folder that the records may lack.
type reading struct {
	step
	// skipped is set if the rules now leave the folder out.
	skipped bool
	err     error
	// stamp and listing are for the folder's record.
	stamp   Stamp
	listing uint64
	// entries are the subfolders, the links, and the files that may have changed.
	entries []entry
	// gone are the recorded names that the folder no longer has.
	gone []string
}

// An entry is something in a folder that is to be visited.
type entry struct {
	path string
	mode fs.FileMode
	// skipped is set for a folder that the rules leave out.
	skipped bool
	// class is that of a file.
	class string
	// status is set if the file was looked at along with its folder.
	status *fileStatus
}

// A folderReader makes one reading. It changes no record, so several can work at once.
type folderReader struct {
	reading
	tracker *Tracker
	pass    pass
	handle  folderHandle
	known   *folder
}

// noFolder is the record of a folder that has none yet.
var noFolder folder

func (t *Tracker) read(s step, p pass) reading {
	r := folderReader{reading: reading{step: s}, tracker: t, pass: p, known: t.folders[s.dir]}
	if r.known == nil {
		r.known = &noFolder
	}
	r.err = r.readEntries()
	if r.err != nil {
		r.gone = r.known.names()
	}
	r.rejudge = r.rejudge || r.listing != r.known.listing
	// The verdict comes after the listing, so that a later marker changes the next listing.
	r.skipped = (r.rejudge || r.listing&hasGitEntry != 0) && !t.isRoot(s.dir) && t.skips(s.dir)
	return r.reading
}

func (r *folderReader) readEntries() (err error) {
	r.handle, err = openFolder(r.dir)
	if err != nil {
		return err
	}
	defer r.handle.close()
	stamp := r.handle.stamp
	if !r.pass.thorough && stamp != (Stamp{}) && stamp == r.known.stamp {
		r.stamp = stamp
		r.listing = r.known.listing
		r.addRecorded()
		return nil
	}
	listed, err := r.handle.list()
	if err != nil {
		return err
	}
	if !r.tracker.isYoung(stamp) && r.handle.stampFollowsEntries() {
		r.stamp = stamp
	}
	r.addListed(listed)
	return nil
}

// addRecorded is for a folder in which no entry has come or gone. Its files of no class need no look at all.
func (r *folderReader) addRecorded() {
	for name, file := range r.known.files {
		if file.isLink {
			r.add(name, fs.ModeSymlink)
		} else {
			r.addTracked(name, file)
		}
	}
	for name, mode := range r.known.others {
		r.add(name, mode)
	}
}

func (r *folderReader) addListed(listed []fs.DirEntry) {
	slices.SortFunc(listed, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	r.listing = listingDigest(listed, r.handle.mode)
	for _, e := range listed {
		file, tracked := r.known.files[e.Name()]
		if tracked && !file.isLink && e.Type().IsRegular() {
			r.addTracked(e.Name(), file)
		} else {
			r.add(e.Name(), e.Type())
		}
	}
	r.gone = slices.DeleteFunc(r.known.names(), func(name string) bool {
		_, present := slices.BinarySearchFunc(listed, name, func(e fs.DirEntry, name string) int {
			return strings.Compare(e.Name(), name)
		})
		return present
	})
}

func (r *folderReader) addTracked(name string, old file) {
	status := r.handle.statusOf(name)
	if r.pass.thorough || status.err != nil || status.stamp != old.stamp || old.digest != 0 {
		r.entries = append(r.entries, entry{path: filepath.Join(r.dir, name), class: old.class, status: new(status)})
	}
}

func (r *folderReader) add(name string, mode fs.FileMode) {
	path := filepath.Join(r.dir, name)
	e := entry{path: path, mode: text.FileType(path, mode)}
	switch {
	case e.mode.IsDir():
		// A recorded folder is judged in its own reading.
		e.skipped = r.tracker.folders[path] == nil && r.tracker.skips(path)
	case e.mode&fs.ModeSymlink == 0:
		e.class = r.tracker.rules.Category(path)
		if e.class != "" {
			e.status = new(r.handle.statusOf(name))
		}
	}
	r.entries = append(r.entries, e)
}

// The low bits of a listing's digest.
const (
	isListed = 1 << iota
	// hasGitEntry marks a folder that can become a worktree with no change to its listing.
	hasGitEntry
)

// listingDigest covers the sorted entries, and the folder's mode, which decides whether those below can be reached.
func listingDigest(listed []fs.DirEntry, mode fs.FileMode) uint64 {
	var digest maphash.Hash
	digest.SetSeed(digestSeed)
	maphash.WriteComparable(&digest, mode)
	flags := uint64(isListed)
	for _, e := range listed {
		_, _ = digest.WriteString(e.Name()) // It never fails.
		maphash.WriteComparable(&digest, uint64(e.Type()))
		if e.Name() == ".git" {
			flags |= hasGitEntry
		}
	}
	return digest.Sum64()<<2 | flags
}

package watch

import "path/filepath"

// hardLinks holds the inodes that a narrowed refresh has met under one of several
// names, each with whether it was written. It is nil during a full scan.
type hardLinks map[uint64]bool

func (h hardLinks) note(stamp Stamp, names int, written bool) {
	if h != nil && names > 1 {
		h[stamp.Inode] = h[stamp.Inode] || written
	}
}

// noteUntracked looks at a file of no class, which may be another name of a tracked one.
func (h hardLinks) noteUntracked(path string, written bool) {
	if h == nil {
		return
	}
	if status := statusOf(path); status.err == nil {
		h.note(status.stamp, status.names, written)
	}
}

// visitOtherNames visits the tracked files with those inodes. One that has no watch of its own got no event.
func (t *Tracker) visitOtherNames(inodes hardLinks) error {
	if len(inodes) == 0 {
		return nil
	}
	others := map[string]bool{}
	for dir, folder := range t.folders {
		for name, file := range folder.files {
			written, met := inodes[file.stamp.Inode]
			if met {
				others[filepath.Join(dir, name)] = written
			}
		}
	}
	return t.visitPaths(others, others)
}

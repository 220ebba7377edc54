package golang

import (
	"time"

	"sextant/internal/watch"
)

const (
	// minCachedAge is how old a modification time must be for gopls or the go command to cache the file.
	minCachedAge = 2 * time.Second
	// maxNewInodes bounds how far the cache may grow. gopls evicts nothing, so only a restart empties it.
	maxNewInodes = 100_000
)

func isCacheable(modTime int64) bool { return time.Since(time.Unix(0, modTime)) >= minCachedAge }

// A fileCache models the cache in which gopls keeps each inode's content until its
// modification time changes. No notification makes gopls read such a file again.
type fileCache struct {
	// files outlive their paths, since a new file can get the inode and the time of a deleted one.
	files map[fileID]history
	limit int
}

type fileID struct {
	inode uint64
	path  string // Only where there are no inodes.
}

// A history has the versions that gopls may hold. It still has the previous one
// if that time was restored before gopls got to read the latest.
type history struct{ latest, previous version }

type version struct {
	modTime int64
	size    int64 // The digest is of the decoded text, so it misses a change of encoding.
	// digest is 0 if the content is unknown, or has changed under this time.
	digest uint64
}

// newFileCache takes the files that gopls starts with.
func newFileCache(files []watch.Change, ix *index) *fileCache {
	c := &fileCache{files: map[fileID]history{}, limit: len(files) + maxNewInodes}
	for _, change := range files {
		c.note(change, ix.files[change.Path])
	}
	return c
}

func (c *fileCache) full() bool { return len(c.files) > c.limit }

// note records a change, and reports whether gopls may take the file for an older version.
// f is nil for a file that is not indexed.
func (c *fileCache) note(change watch.Change, f *file) (stale bool) {
	if change.Kind == watch.Deleted || isBuildFile(change.Path) {
		return false
	}
	id := fileID{inode: change.Stamp.Inode}
	if id.inode == 0 {
		id.path = change.Path
	}
	now := version{modTime: change.Stamp.ModTime, size: change.Stamp.Size}
	if f != nil {
		now.digest = f.digest
	}
	seen, known := c.files[id]
	if known && isCacheable(now.modTime) {
		stale = seen.latest.hides(now) || seen.previous.hides(now)
	}
	if stale {
		now.digest = 0
	}
	switch {
	case !known:
		seen.previous = now
	case seen.latest.modTime != now.modTime:
		seen.previous = seen.latest
	case seen.previous.modTime == now.modTime:
		seen.previous = now
	}
	seen.latest = now
	c.files[id] = seen
	return stale
}

func (v version) hides(newer version) bool {
	return v.modTime == newer.modTime && (v != newer || v.digest == 0)
}

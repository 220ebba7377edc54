package git

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// StagedSince reports whether `git add` has replaced one version of a file by another since a time.
// It looks for their object ids in the index, so it misses content that a filter changes, and SHA-256 repositories.
func StagedSince(since time.Time, path string, before, after []byte) bool {
	top := Top(filepath.Dir(path))
	if top == "" {
		return false
	}
	file := filepath.Join(adminDir(top), "index")
	if info, err := os.Stat(file); err != nil || !info.ModTime().After(since) {
		return false
	}
	index, err := os.ReadFile(file)
	return err == nil && bytes.Contains(index, blobID(after)) && !bytes.Contains(index, blobID(before))
}

func blobID(content []byte) []byte {
	id := sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...))
	return id[:]
}

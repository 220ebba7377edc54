package watchman

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	dirPrefix = "sextant-watchman-"
	// minSweptAge spares a folder that another process has made and is about to lock.
	minSweptAge = time.Minute
)

func lockOf(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "lock")) }

// makeServerDir returns a temporary folder, and the lock which shows that it is in use.
func makeServerDir() (string, *flock.Flock, error) {
	sweep()
	dir, err := os.MkdirTemp("", dirPrefix)
	if err != nil {
		return "", nil, err
	}
	lock := lockOf(dir)
	if err := lock.Lock(); err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	return dir, lock, nil
}

// sweep removes the folders of processes that were killed. What it cannot remove is left for the next time.
func sweep() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), dirPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < minSweptAge {
			continue
		}
		dir := filepath.Join(os.TempDir(), entry.Name())
		lock := lockOf(dir)
		if free, _ := lock.TryLock(); free && lock.Unlock() == nil {
			_ = os.RemoveAll(dir)
		}
	}
}

package watch

import (
	"errors"
	"os"
	"time"
)

// Stamp is what the file system says of a file. Tools restore modification
// times, so the change time and the inode count too.
type Stamp struct {
	Size       int64
	ModTime    int64
	ChangeTime int64
	Inode      uint64
}

// A fileStatus is the outcome of a look at a file.
type fileStatus struct {
	stamp Stamp
	// names is the number of its hard links.
	names int
	err   error
}

var errNotRegular = errors.New("not a regular file")

// racyWindow covers the coarsest clock of a common file system. A file or folder this
// young can be written again without getting a new stamp.
const racyWindow = 2 * time.Second

func (t *Tracker) isYoung(stamp Stamp) bool {
	return t.began.Sub(time.Unix(0, stamp.ChangeTime)) < t.racyWindow
}

// IsYoung reports whether the file could still be written without getting a new stamp.
func (s Stamp) IsYoung() bool { return time.Since(time.Unix(0, s.ChangeTime)) < racyWindow }

// StampOf returns the stamp of a single file or folder, or zero if there is none.
func StampOf(path string) Stamp {
	status := statusOf(path)
	if status.err == nil {
		return status.stamp
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Stamp{Size: info.Size(), ModTime: info.ModTime().UnixNano()} // It changes as entries come and go.
	}
	return Stamp{}
}

package edit

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// On Windows a file cannot be replaced, moved or removed while a program has it open without FILE_SHARE_DELETE.
// Engines, indexers and virus scanners do that for moments, and give no notice when they are done.
const (
	inUsePoll    = 10 * time.Millisecond
	inUseTimeout = 2 * time.Second
)

// system is what differs between systems in a rename. Tests replace it.
var system = struct {
	goos     string
	rename   func(root *os.Root, from, to string) error
	renameIn func(dir *os.File, from, to string, mode renameMode) error
}{runtime.GOOS, (*os.Root).Rename, renameIn}

// isInUse reports whether an error can mean that another program has the file open.
func isInUse(err error, goos string) bool {
	const accessDenied, sharingViolation, lockViolation = 5, 32, 33
	code, _ := errors.AsType[syscall.Errno](err)
	return goos == "windows" && slices.Contains([]syscall.Errno{accessDenied, sharingViolation, lockViolation}, code)
}

// retryWhileInUse is for operations through a folder's handle, which package robustio lacks.
func retryWhileInUse(operation func() error) error {
	deadline := time.Now().Add(inUseTimeout)
	for {
		err := operation()
		if !isInUse(err, system.goos) || time.Now().After(deadline) {
			return err
		}
		<-time.After(inUsePoll)
	}
}

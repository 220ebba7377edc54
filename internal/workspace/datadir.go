package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"sextant/internal/fault"
	"sextant/internal/lang"
)

// rootFile tells whose indexes a folder holds, since its name is a hash.
const rootFile = "root"

func (w *Workspace) indexDir() string { return filepath.Join(w.options.CacheDir, "index") }

func (p *Project) indexDir() string {
	digest := sha256.Sum256([]byte(p.Root))
	return filepath.Join(p.workspace.indexDir(), fmt.Sprintf("%x", digest[:8]))
}

// claimsLock is held shared while an index is claimed, and exclusively while a sweep removes one.
func (w *Workspace) claimsLock() *flock.Flock {
	return flock.New(filepath.Join(w.indexDir(), "claims.lock"))
}

// A dataDir is an engine's index folder, locked against other processes.
type dataDir struct {
	path string
	lock *flock.Flock
}

// claimDataDir takes the first of the project's index folders that no process
// uses, so that a second Sextant gets its own and the usual case stays warm.
func claimDataDir(project *Project, language *lang.Language, empty bool) (dataDir, error) {
	parent := project.indexDir()
	failed := func(err error) (dataDir, error) {
		return dataDir{}, fault.New(fault.EngineFailed, "cannot prepare the index folder: %v", err).
			WithHint("Check that the disk has free space and that %s can be written.", parent)
	}
	claims := project.workspace.claimsLock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(parent), 0o700), claims.RLock()); err != nil {
		return failed(err)
	}
	defer claims.Unlock() //nolint:errcheck // The lock ends with the process in any case.
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return failed(err)
	}
	if err := os.WriteFile(filepath.Join(parent, rootFile), []byte(project.Root), 0o600); err != nil {
		return failed(err)
	}
	for number := 1; ; number++ {
		path := filepath.Join(parent, fmt.Sprintf("%s-%d", language.Name, number))
		data := dataDir{path: path, lock: flock.New(path + ".lock")}
		locked, err := data.lock.TryLock()
		if err != nil {
			return failed(err)
		}
		if !locked {
			continue
		}
		if empty {
			err = os.RemoveAll(path)
		}
		if err == nil {
			err = os.MkdirAll(path, 0o700)
		}
		if err != nil {
			data.release()
			return failed(err)
		}
		return data, nil
	}
}

func (d dataDir) release() {
	_ = d.lock.Unlock() // The lock ends with the process in any case.
}

package engines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sextant/internal/progress"
)

// receiptName is the file that makes a program's folder count as installed. It
// holds the program's location. Package clients write their target's path into
// what they install, so the folder cannot be built aside and renamed: instead
// the receipt appears last, and a folder without one is debris.
const receiptName = "installed"

// lockRetry is how often a lock that another process holds is tried again.
const lockRetry = 200 * time.Millisecond

func (m *Manager) folder(p Program) string {
	return filepath.Join(m.Dir(), p.key())
}

// receipt says where our own copy is, if an install was completed.
func (m *Manager) receipt(p Program) (candidate, bool) {
	content, err := os.ReadFile(filepath.Join(m.folder(p), receiptName))
	location := strings.TrimSuffix(string(content), "\n")
	if !filepath.IsAbs(location) {
		location = filepath.Join(m.folder(p), location)
	}
	return candidate{location, FromInstall}, err == nil
}

// installed returns our own copy if it is complete and still works.
func (m *Manager) installed(ctx context.Context, p Program) (Found, bool) {
	own, ok := m.receipt(p)
	if !ok {
		return Found{}, false
	}
	found, err := m.accept(ctx, p, own, m.Environ(ctx))
	return found, err == nil
}

// installLocked installs the program while keeping other processes out.
func (m *Manager) installLocked(ctx context.Context, p Program) (Found, error) {
	progress.Report(ctx, "Preparing to install %s %s", p.Title, p.Version)
	if err := os.MkdirAll(m.Dir(), 0o755); err != nil {
		return Found{}, err
	}
	lock := flock.New(m.folder(p) + ".lock")
	defer func() { _ = lock.Close() }()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		progress.Report(ctx, "Waiting for another Sextant that is installing %s", p.Title)
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return Found{}, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	if found, ok := m.installed(ctx, p); ok {
		return found, nil
	}
	// A look that was cut short must not get a good copy deleted.
	if err := ctx.Err(); err != nil {
		return Found{}, err
	}
	found, err := m.newJob(ctx, p).install(ctx)
	if err != nil {
		return Found{}, errors.Join(err, m.discard(p))
	}
	m.announce("Installed %s %s in %s.", p.Title, found.Version, found.Path)
	return found, nil
}

// discard removes the receipt first, so that a half-removed folder has none.
func (m *Manager) discard(p Program) error {
	if err := os.RemoveAll(filepath.Join(m.folder(p), receiptName)); err != nil {
		return err
	}
	return os.RemoveAll(m.folder(p))
}

func writeReceipt(folder, location string) error {
	// A relative location survives a copy of the engines folder.
	if relative, err := filepath.Rel(folder, location); err == nil && filepath.IsLocal(relative) {
		location = relative
	}
	receipt := filepath.Join(folder, receiptName)
	if err := os.WriteFile(receipt+".new", []byte(location+"\n"), 0o644); err != nil {
		return err
	}
	return os.Rename(receipt+".new", receipt)
}

package prefs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/gofrs/flock"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
)

// File is the path of a settings file, which need not exist yet.
type File string

// Load reads the settings. The warnings name keys that have no effect. With an
// error, the settings are the defaults.
func (f File) Load() (settings Settings, warnings []string, err error) {
	doc, err := f.read()
	if err != nil {
		return Defaults(), nil, err
	}
	for _, unknown := range doc.unknown {
		warnings = append(warnings, f.locate(unknown))
	}
	return doc.settings, warnings, nil
}

// Update applies change to what the file holds now and saves the difference. It writes nothing if the file is invalid,
// or would be afterwards.
func (f File) Update(change func(*Settings)) error {
	unlock, err := f.lock()
	if err != nil {
		return f.cannotSave(err)
	}
	defer unlock()

	doc, err := f.read()
	if err != nil {
		return err
	}
	next := doc.settings.Clone()
	change(&next)
	if reflect.DeepEqual(next, doc.settings) {
		return nil
	}
	for _, k := range next.keys() {
		if k.check == nil {
			continue
		}
		if err := k.check(); err != nil {
			return fault.New(fault.InvalidArgument, "the setting %q %v", k.name, err)
		}
	}
	data, err := doc.patch(next)
	if err != nil {
		return f.cannotSave(err)
	}
	if err := atomicfile.Write(string(f), data, 0o600); err != nil {
		return f.cannotSave(err)
	}
	return nil
}

func (f File) read() (*document, error) {
	data, err := os.ReadFile(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.InvalidArgument, "the settings cannot be read: %v", err).
			WithHint("Make it a file that you can read, or delete it to start from the defaults.")
	}
	doc, wrong := parse(data)
	if wrong != nil {
		return nil, fault.New(fault.InvalidArgument, "%s", f.locate(*wrong)).
			WithHint("Correct the file, or delete it to start from the defaults. Sextant will not write to it until then.")
	}
	return doc, nil
}

// lock keeps two processes from each saving over the other's change.
func (f File) lock() (unlock func(), err error) {
	dir := filepath.Dir(string(f))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(dir, ".settings.lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Unlock() }, nil
}

func (f File) locate(wrong parseError) string {
	return fmt.Sprintf("%s, line %d: %s", f, wrong.line, wrong.cause)
}

func (f File) cannotSave(err error) error {
	return fault.New(fault.Internal, "the settings were not saved: %v", err).
		WithHint("Check that you can write to %s and that its disk has free space.", filepath.Dir(string(f)))
}

package workspace

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// ErrNeedsDisk is how Suppose says that the engine can judge the files only once they are written.
var ErrNeedsDisk = fault.New(fault.Unsupported, "the engine checks such a change only on disk")

// A trial is a question about drafts, for the goroutine that owns the engine.
type trial struct {
	session *Session
	drafts  text.Drafts
	changes []watch.Change
	ask     func() error
	result  chan error
}

// Suppose is Ask about the project as it would be with the drafts, which must be part
// of the key. It writes nothing, and no other question sees them.
func Suppose[T any](ctx context.Context, s *Session, key string, drafts text.Drafts, question func(context.Context, lang.Engine) (T, error)) (T, error) {
	var zero T
	t := trial{session: s, drafts: text.Drafts{}, result: make(chan error, 1)}
	for _, path := range slices.Sorted(maps.Keys(drafts)) {
		if !s.Language.Holds(path) {
			continue
		}
		if !slices.Contains(s.Language.Extensions, filepath.Ext(path)) {
			return zero, ErrNeedsDisk
		}
		change := watch.Change{Path: path, Kind: watch.Changed}
		if drafts[path] == nil {
			change.Kind = watch.Deleted
		} else if !exists(path) {
			change.Kind = watch.Created
		}
		t.drafts[path], t.changes = drafts[path], append(t.changes, change)
	}
	if supposer, can := s.engine.(lang.Supposer); !can || !supposer.Supposes(t.changes) {
		return zero, ErrNeedsDisk
	}
	return await[T](ctx, s, "suppose "+key, func(ctx context.Context) (any, error) {
		var value T
		t.ask = func() (err error) {
			value, err = question(ctx, s.engine)
			return err
		}
		select {
		case s.run.trials <- t:
			err := <-t.result
			return value, err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
}

// try runs a trial on the engine of the current session. It fails if the engine cannot go on.
func (r *run) try(t trial, current *Session, disk *text.Disk) error {
	var err error = fault.New(fault.Conflict, "the project changed while the edit was checked").WithHint("Nothing was written. Call again.")
	defer func() { t.result <- err }()
	if t.session != current {
		return nil
	}
	return current.gate.alone(func() error {
		disk.Suppose(t.drafts)
		if _, err = current.engine.Sync(r.ctx, slices.Clone(t.changes)); errors.Is(err, lang.ErrRestart) {
			err = ErrNeedsDisk
			return lang.ErrRestart
		} else if err != nil {
			return err
		}
		err = safe.Call(t.ask)
		disk.Suppose(nil)
		_, broken := current.engine.Sync(r.ctx, restoring(t.changes))
		return broken
	})
}

// restoring returns the changes that lead from drafts back to the disk.
func restoring(changes []watch.Change) []watch.Change {
	opposite := make([]watch.Change, len(changes))
	for i, change := range changes {
		switch {
		case !exists(change.Path):
			opposite[i] = watch.Change{Path: change.Path, Kind: watch.Deleted}
		case change.Kind == watch.Deleted:
			opposite[i] = watch.Change{Path: change.Path, Kind: watch.Created, Stamp: watch.StampOf(change.Path)}
		default:
			opposite[i] = watch.Change{Path: change.Path, Kind: watch.Changed, Stamp: watch.StampOf(change.Path)}
		}
	}
	return opposite
}

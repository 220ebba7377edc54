package workspace

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// ErrNeedsDisk is returned by WithOverlay when the engine can check the files only once they are written.
var ErrNeedsDisk = fault.New(fault.Unsupported, "the engine can check this kind of change only on disk")

// errQueryProtected makes an overlay request wait for a query that may not be interrupted again.
var errQueryProtected = errors.New("a protected query is running")

// An overlayRequest is a query with an overlay, for the engine's worker.
type overlayRequest struct {
	snapshot *Snapshot
	overlay  text.Overlay
	changes  []watch.Change
	// rebaseline, if set, runs before the overlay is applied if the engine has synced since snapshot.
	rebaseline func() error
	ask        func() error
	result     chan error
}

// Compared is the answer to a query with an overlay, and the problems that the engine saw without it.
type Compared[T any] struct {
	Baseline lang.Problems
	Value    T
}

// WithOverlay is Query on the project as it would be with the overlay, which must be part of the key. It writes
// nothing, and no other query sees the overlay.
func WithOverlay[T any](
	ctx context.Context,
	s *Snapshot,
	key Key,
	overlay text.Overlay,
	question func(context.Context, lang.Engine) (T, error),
) (T, error) {
	compared, err := queryOverlay(ctx, s, key, overlay, nil, question)
	return compared.Value, err
}

// CompareOverlay is WithOverlay for an answer that is compared with baseline, the snapshot's problems. If other calls
// have synced the engine since, the baseline is checked again, so that the two differ only by the overlay.
func CompareOverlay[T any](
	ctx context.Context, s *Snapshot, key Key, overlay text.Overlay, baseline lang.Problems,
	question func(context.Context, lang.Engine) (T, error),
) (Compared[T], error) {
	return queryOverlay(ctx, s, key, overlay, &baseline, question)
}

func queryOverlay[T any](
	ctx context.Context, s *Snapshot, key Key, overlay text.Overlay, baseline *lang.Problems,
	question func(context.Context, lang.Engine) (T, error),
) (Compared[T], error) {
	var zero Compared[T]
	request := overlayRequest{snapshot: s, overlay: text.Overlay{}, result: make(chan error, 1)}
	for _, path := range slices.Sorted(maps.Keys(overlay)) {
		if !s.Language.Owns(path) {
			continue
		}
		if !slices.Contains(s.Language.Extensions, filepath.Ext(path)) {
			return zero, ErrNeedsDisk
		}
		change := watch.Change{Path: path, Kind: watch.Changed}
		if overlay[path] == nil {
			change.Kind = watch.Deleted
		} else if !exists(path) {
			change.Kind = watch.Created
		}
		request.overlay[path] = overlay[path]
		request.changes = append(request.changes, change)
	}
	if supposer, can := s.engine.(lang.OverlayEngine); !can || !supposer.SupportsOverlay(request.changes) {
		return zero, ErrNeedsDisk
	}
	return await(ctx, s, key, func(ctx context.Context, _ *activity) (compared Compared[T], _ error) {
		if baseline != nil {
			compared.Baseline = *baseline
			request.rebaseline = func() (err error) {
				problems := func(ctx context.Context) (lang.Problems, error) { return s.engine.Problems(ctx, false) }
				compared.Baseline, err = exclusively(ctx, s.worker, checking, problems)
				return err
			}
		}
		request.ask = func() (err error) {
			ask := func(ctx context.Context) (T, error) { return question(ctx, s.engine) }
			compared.Value, err = exclusively(ctx, s.worker, checking, ask)
			return err
		}
		err := s.submit(ctx, request)
		return compared, err
	})
}

// submit sends an overlay request to the engine's worker. The wait for protected queries is here, where it holds up no
// other call.
func (s *Snapshot) submit(ctx context.Context, request overlayRequest) error {
	for {
		select {
		case <-s.lock.free():
		case <-ctx.Done():
			return ctx.Err()
		}
		select {
		case s.worker.overlayRequests <- request:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := <-request.result; !errors.Is(err, errQueryProtected) {
			return err
		}
	}
}

// serveOverlay runs an overlay request on the engine of the current snapshot. It fails if the engine cannot continue.
func (worker *engineWorker) serveOverlay(request overlayRequest, current *Snapshot, disk *text.Disk) error {
	err := errQueryProtected
	defer func() { request.result <- err }()
	if request.snapshot.lock != current.lock {
		err = fault.New(fault.Conflict, "the engine restarted while the edit was being checked").WithHint("Nothing was written. Call again.")
		return nil
	}
	if !current.lock.claim() {
		return nil
	}
	return current.lock.withWrite(func() error {
		if request.rebaseline != nil && request.snapshot != current {
			if err = request.rebaseline(); err != nil {
				return nil //nolint:nilerr // The request has failed, but the engine can continue.
			}
		}
		disk.SetOverlay(request.overlay)
		_, err = worker.sync(current.engine, slices.Clone(request.changes))
		if errors.Is(err, lang.ErrRestart) {
			err = ErrNeedsDisk
			return lang.ErrRestart
		}
		if err != nil {
			return err
		}
		err = request.ask()
		disk.SetOverlay(nil)
		_, broken := worker.sync(current.engine, restoring(request.changes))
		return broken
	})
}

// restoring returns the changes that lead from an overlay back to the disk.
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

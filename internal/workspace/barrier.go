package workspace

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
)

// maxAttempts bounds how often an answer is recomputed because files changed under it.
const maxAttempts = 3

// An attempt is one answer to a query, with the files that changed while it was computed.
type attempt[T any] struct {
	value T
	err   error
	// changed maps each such file to what the answer depends on in it, as of the attempt's end.
	changed map[string]fingerprint
}

// Read is the freshness barrier, and the only way to an engine.
//
// It compares the project with the disk and calls ask, whose engines have all synced the changes. Then it compares
// again: an answer made while files were changing may mix two states, so ask is repeated. The answer stands when no
// file changed under it, or when it came out the same twice and the changes were in nothing that it depends on (see
// View.DependsOn). Otherwise the last answer stands, with the files that kept changing as its gaps.
//
// same compares two answers. If it is nil, no two are the same.
func Read[T any](ctx context.Context, p *Project, ask func(*View) (T, error), same func(a, b T) bool) (T, []lang.Gap, error) {
	defer p.KeepAlive()()
	return read(ctx, p, nil, ask, same)
}

// read is Read. If scanned is not nil, it is of a refresh that began after the call arrived, and serves as the first.
func read[T any](
	ctx context.Context, p *Project, scanned *View, ask func(*View) (T, error), same func(a, b T) bool,
) (T, []lang.Gap, error) {
	var earlier *attempt[T]
	for number := 1; ; number++ {
		var latest attempt[T]
		var err error
		view := scanned
		scanned = nil
		if view == nil {
			view, err = p.refreshContext(ctx)
		}
		if err == nil {
			latest.value, err = ask(view)
		}
		latest.err = err
		if err != nil && (view == nil || ctx.Err() != nil) {
			view.finish()
			if same != nil && earlier != nil && earlier.err == nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return earlier.value, changingGaps(slices.Sorted(maps.Keys(earlier.changed))), nil
			}
			return latest.value, nil, err
		}
		var refreshErr error
		if view.hasOpened() {
			_, refreshErr = p.refreshContext(ctx)
		}
		latest.changed = view.fingerprints(view.finish())
		if p.groupGeneration.Load() != view.groupGeneration && ctx.Err() == nil {
			number-- // The project's folders changed, and its engines with them.
			earlier = nil
			continue
		}
		if err == nil && refreshErr != nil {
			return latest.value, []lang.Gap{{Path: p.Root, Reason: "there was no time to check that no file changed during the call"}}, nil
		}
		changedPaths := slices.Sorted(maps.Keys(latest.changed))
		if latest.repeats(earlier, same) {
			changedPaths = slices.DeleteFunc(changedPaths, func(path string) bool {
				return latest.changed[path].isHarmless(earlier.changed[path])
			})
		}
		if len(changedPaths) > 0 && number < maxAttempts {
			earlier = &latest
			continue
		}
		if len(changedPaths) > 0 && fault.Is(err, fault.NotFound) {
			// What was not found may have been there when the call arrived.
			err = fault.New(fault.Busy, "%s kept changing during the call, and the last attempt failed: %s", changedPaths[0], fault.From(err).Message).
				WithHint("Call again.")
		}
		return latest.value, changingGaps(changedPaths), err
	}
}

// Read is the function of that name, for an answer that cannot be compared.
func (p *Project) Read(ctx context.Context, ask func(*View) error) ([]lang.Gap, error) {
	_, gaps, err := Read(ctx, p, func(view *View) (any, error) { return nil, ask(view) }, nil)
	return gaps, err
}

func (a *attempt[T]) repeats(earlier *attempt[T], same func(a, b T) bool) bool {
	switch {
	case earlier == nil || same == nil:
		return false
	case a.err != nil && earlier.err != nil:
		return a.err.Error() == earlier.err.Error()
	default:
		return a.err == nil && earlier.err == nil && same(earlier.value, a.value)
	}
}

func changingGaps(paths []string) []lang.Gap {
	var gaps []lang.Gap
	for _, path := range paths {
		gaps = append(gaps, lang.Gap{Path: path, Reason: "the file kept changing during the call"})
	}
	return gaps
}

// refreshContext lets the caller leave while a long scan goes on.
func (p *Project) refreshContext(ctx context.Context) (*View, error) {
	var view *View
	groupGeneration := p.groupGeneration.Load()
	started := time.Now()
	done := safe.Start(func() (err error) {
		view, err = p.refresh(triggerOf(ctx))
		return err
	})
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		view.groupGeneration = groupGeneration
		return view, nil
	case <-ctx.Done():
		return nil, notReady(ctx, "the project's files are still being listed, after %s", since(started))
	}
}

// notReady is the error for a call that timed out while its work continues.
func notReady(ctx context.Context, format string, args ...any) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return fault.New(fault.NotReady, format, args...).WithHint("The work continues in the background. Repeat the call to wait for it.")
}

package wordindex

import (
	"context"
	"runtime"

	"sextant/internal/safe"
	"sextant/internal/watch"
)

// Rescan scans the changed files in parallel, and returns their records in the form
// that Index.With takes. A deleted file gets the zero value.
func Rescan[F File](ctx context.Context, changes []watch.Change, scan func(watch.Change) F) (map[string]F, error) {
	scanned := make([]F, len(changes))
	var group safe.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, change := range changes {
		if change.Kind == watch.Deleted {
			continue
		}
		group.Go(func() error {
			if ctx.Err() == nil {
				scanned[i] = scan(change)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	changed := make(map[string]F, len(changes))
	for i, change := range changes {
		changed[change.Path] = scanned[i]
	}
	return changed, nil
}

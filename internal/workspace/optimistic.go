package workspace

import (
	"context"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/watch"
)

const (
	// headStartScans bounds the time that a slow query loses when a file has changed.
	// It leaves room for the text index's own scans, of which a call may wait for two.
	headStartScans = 5
	// minHeadStart is the least that is worth an attempt. A small project's scans cost next to nothing.
	minHeadStart = headStartScans * 20 * time.Millisecond
)

// ReadOptimistically is Read for a query that changes nothing. Where scans are slow, it mostly saves one of the two.
//
// It asks first, with the files as the last scan found them, and scans afterwards. If that scan finds nothing new,
// the files were the same from before the call arrived until the answer was made, so the answer stands. Otherwise
// the answer is dropped, and the scan is the first one of Read.
func ReadOptimistically[T any](
	ctx context.Context, p *Project, ask func(context.Context, *View) (T, error), same func(a, b T) bool,
) (T, []lang.Gap, error) {
	defer p.KeepAlive()()
	var scanned *View
	if tracker, headStart := p.headStart(); tracker != nil {
		var early *attempt[T]
		early, scanned = askAhead(ctx, p, tracker, headStart, ask)
		if early != nil {
			return early.value, nil, early.err
		}
	}
	return read(ctx, p, scanned, func(view *View) (T, error) { return ask(ctx, view) }, same)
}

// headStart returns the tracker and the time to ask before a scan, or nil if that would save nothing.
func (p *Project) headStart() (*watch.Tracker, time.Duration) {
	p.mu.Lock()
	tracker, failure := p.tracker, p.failure
	p.mu.Unlock()
	if tracker == nil || failure != nil || tracker.Method() != watch.Scan || !p.isActive() {
		return nil, 0
	}
	headStart := max(headStartScans*tracker.LastDuration(), p.workspace.options.HeadStart)
	if headStart < minHeadStart {
		return nil, 0
	}
	return tracker, headStart
}

// askAhead returns the answer if it stands. Otherwise it returns the view of a scan that began after the call
// arrived, or nil if that failed: read then tries again, and reports the failure.
func askAhead[T any](
	ctx context.Context, p *Project, tracker *watch.Tracker, headStart time.Duration,
	ask func(context.Context, *View) (T, error),
) (*attempt[T], *View) {
	tracker.RefreshRecent() // So an edit beside the last ones does not spoil the attempt.
	checkpoint := tracker.Checkpoint()
	scan := func(ctx context.Context) (scanned *View, unchanged bool) {
		scanned, err := p.refreshContext(ctx)
		return scanned, err == nil && scanned.tracker == tracker && tracker.IsAt(checkpoint)
	}
	asking, stopAsking := context.WithCancel(ctx)
	defer stopAsking()
	// A slow query gets a scan beside it, which ends it if it is in vain.
	var outdatedBy *View
	var beside safe.WaitGroup
	beside.Go(func() {
		select {
		case <-asking.Done():
		case <-time.After(headStart):
			if scanned, unchanged := scan(asking); !unchanged {
				outdatedBy = scanned
				stopAsking()
			}
		}
	})
	view := p.newView(tracker)
	defer view.finish()
	var early attempt[T]
	early.value, early.err = ask(asking, view)
	wasStopped := asking.Err() != nil
	stopAsking()
	beside.Wait()
	if ctx.Err() != nil && fault.Is(early.err, fault.NotReady) {
		return &early, nil // Its error says what took the time.
	}
	if wasStopped || outdatedBy != nil {
		return nil, outdatedBy
	}
	scanned, unchanged := scan(ctx)
	if unchanged {
		return &early, nil
	}
	return nil, scanned
}

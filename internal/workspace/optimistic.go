package workspace

import (
	"context"
	"time"

	"sextant/internal/lang"
	"sextant/internal/watch"
)

const (
	// headStartScans bounds the time that is lost when a file has changed. It leaves room for the text index's scans.
	headStartScans = 3
	// minHeadStart is the least that is worth an attempt. A small project's scans cost next to nothing.
	minHeadStart = 60 * time.Millisecond
)

// ReadOptimistically is Read for a query that changes nothing. Where scans are slow, it mostly saves one of the two.
//
// It asks first, with the files as the last scan found them, and scans afterwards. If that scan finds nothing new,
// the files were the same from before the call arrived until the answer was made, so the answer stands. Otherwise,
// or if ask outlasts its head start, the answer is dropped, and the scan is the first one of Read.
func ReadOptimistically[T any](
	ctx context.Context, p *Project, ask func(context.Context, *View) (T, error), same func(a, b T) bool,
) (T, []lang.Gap, error) {
	defer p.KeepAlive()()
	var scanned *View
	if tracker, headStart := p.headStart(); tracker != nil {
		checkpoint := tracker.Checkpoint()
		early, inTime := askEarly(ctx, p.newView(tracker), headStart, ask)
		scanned, _ = p.refreshContext(ctx) // After a failure, read tries again and reports it.
		if inTime && scanned != nil && scanned.tracker == tracker && tracker.IsAt(checkpoint) {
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

func askEarly[T any](
	ctx context.Context, view *View, headStart time.Duration, ask func(context.Context, *View) (T, error),
) (early attempt[T], inTime bool) {
	defer view.finish()
	// It is no deadline, since ask would share that out among the engines and give a partial answer.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(headStart, cancel).Stop()
	early.value, early.err = ask(ctx, view)
	return early, ctx.Err() == nil
}

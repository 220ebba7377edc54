package generic

import (
	"context"
	"math"
	"time"

	"sextant/internal/lsp"
)

// publishTimeout is how long a server may take to publish. Some never do for a file with no problems.
// It is half the default call timeout, so that such a file becomes a gap and the call still answers.
const publishTimeout = 15 * time.Second

// awaitPublished sends a file again, and waits for the diagnostics of that version.
func (e *Engine) awaitPublished(ctx context.Context, path string) (report, error) {
	before, _ := e.published.Latest(path)
	version, release, err := e.KeepOpen(path, before.Sequence > 0 && before.Version == nil)
	if err != nil {
		return report{}, err
	}
	defer release()
	if before.Sequence == 0 {
		if first, err := e.awaitVersion(ctx, path, version, 0); err != nil || first.staleReason != "" {
			return first, err
		}
	} else if before.Version == nil {
		return e.awaitVersion(ctx, path, version, before.Sequence)
	}
	// A server need not publish again for the same text, but must for a file that is opened.
	version, err = e.reopen(path)
	if err != nil {
		return report{}, err
	}
	return e.awaitVersion(ctx, path, version, math.MaxInt)
}

// awaitVersion also accepts, with a caveat, a publication without a version whose Sequence is above after.
func (e *Engine) awaitVersion(ctx context.Context, path string, version, after int) (report, error) {
	limit := time.After(publishTimeout)
	for {
		latest, next := e.published.Latest(path)
		switch {
		case latest.Version != nil && *latest.Version >= version:
			return report{diagnostics: latest.Diagnostics}, nil
		case latest.Version == nil && latest.Sequence > after:
			return report{
				diagnostics: latest.Diagnostics,
				staleReason: "does not report which version of a file its diagnostics are for, so they may be stale",
			}, nil
		}
		select {
		case <-next:
		case <-limit:
			return report{diagnostics: latest.Diagnostics, staleReason: "did not publish diagnostics for the file's current text in time"}, nil
		case <-e.Done():
			return report{}, e.Err()
		case <-ctx.Done():
			return report{}, ctx.Err()
		}
	}
}

// AwaitDiagnostics returns what the server publishes for a file as it is open, or else why
// that is not known. It first waits for the reply to a request that needs the file parsed.
func (e *Engine) AwaitDiagnostics(ctx context.Context, path string) (found []lsp.Diagnostic, staleReason string, err error) {
	version, release, err := e.KeepOpen(path, false)
	if err != nil {
		return nil, "", err
	}
	defer release()
	if _, err := lsp.DocumentLinks.Try(ctx, e.OnFile(path), lsp.InFile(path)); err != nil {
		return nil, "", err
	}
	r, err := e.awaitVersion(ctx, path, version, math.MaxInt)
	return r.diagnostics, r.staleReason, err
}

package generic

import (
	"context"
	"errors"
	"math"

	"sextant/internal/fault"
	"sextant/internal/lsp"
)

const (
	// allRequests is the size of Engine.requests.
	allRequests = math.MaxInt32
	// maxTries bounds the retries of a request that the server answers with ContentModified.
	maxTries = 50
)

// Call sends a request, once the server has no overlay and no probe.
func (e *Engine) Call(ctx context.Context, method string, params, result any) error {
	if err := e.requests.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.requests.Release(1)
	return e.Client.Call(ctx, method, params, result)
}

// OnFile returns a caller for requests about a file, which is open during each.
func (e *Engine) OnFile(path string) lsp.CallerFunc {
	return func(ctx context.Context, method string, params, result any) error {
		_, release, err := e.KeepOpen(path, false)
		if err != nil {
			return err
		}
		defer release()
		if e.server.RequestBudget > 0 {
			return e.requestWithBudget(ctx, path, method, params, result)
		}
		if err := e.requests.Acquire(ctx, 1); err != nil {
			return err
		}
		defer e.requests.Release(1)
		return e.request(ctx, method, params, result)
	}
}

// OnOverlay is OnFile for another text of the file, which no other request sees.
func (e *Engine) OnOverlay(path, overlay string) lsp.CallerFunc {
	return func(ctx context.Context, method string, params, result any) error {
		_, release, err := e.KeepOpen(path, false)
		if err != nil {
			return err
		}
		defer release()
		if err := e.requests.Acquire(ctx, allRequests); err != nil {
			return err
		}
		defer e.requests.Release(allRequests)
		err = e.documents.overlay(path, overlay)
		if err == nil {
			err = e.requestWithin(ctx, e.server.RequestBudget, method, params, result)
		}
		_, releaseRestored, readErr := e.KeepOpen(path, true)
		if readErr != nil {
			return errors.Join(readErr, e.documents.update(path, nil, false))
		}
		releaseRestored()
		return err
	}
}

// WithVirtualFile lets work send requests while the server has a file that does not exist. No other request sees it.
func (e *Engine) WithVirtualFile(ctx context.Context, path, content string, work func(server lsp.Caller) error) error {
	if err := e.requests.Acquire(ctx, allRequests); err != nil {
		return err
	}
	defer e.requests.Release(allRequests)
	if err := e.documents.overlay(path, content); err != nil {
		return err
	}
	defer e.documents.update(path, nil, false) //nolint:errcheck // The next request reports a dead server.
	return work(lsp.CallerFunc(e.request))
}

// onVirtualFile is WithVirtualFile for one request.
func (e *Engine) onVirtualFile(path, content string) lsp.CallerFunc {
	return func(ctx context.Context, method string, params, result any) error {
		return e.WithVirtualFile(ctx, path, content, func(server lsp.Caller) error { return server.Call(ctx, method, params, result) })
	}
}

// request needs the caller to hold a part of e.requests.
func (e *Engine) request(ctx context.Context, method string, params, result any) error {
	for tries := 1; ; tries++ {
		err := e.Client.Call(ctx, method, params, result)
		if refused, ok := errors.AsType[*lsp.ResponseError](err); !ok || !refused.ContentModified {
			return err
		}
		// Returning the ResponseError would let Request.Try take it for an empty result.
		if tries == maxTries {
			return fault.New(fault.NotReady, "%s keeps dropping requests", e.server.Language.EngineName).WithHint("Call again.")
		}
	}
}

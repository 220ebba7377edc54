package generic

import (
	"context"
	"errors"
	"math"

	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

const (
	// allRequests is the size of Engine.requests.
	allRequests = math.MaxInt32
	// maxTries bounds the sending of a request that the server drops for a change of its own.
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

// CallOnFile sends a request about a file, which is open meanwhile.
func (e *Engine) CallOnFile(ctx context.Context, path, method string, params lsp.Object, result any) error {
	_, release, err := e.Hold(path, false)
	if err != nil {
		return err
	}
	defer release()
	if err := e.requests.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.requests.Release(1)
	return e.request(ctx, path, method, params, result)
}

// CallWithOverlay is Ask about another text of the file, which no other request sees.
func (e *Engine) CallWithOverlay(ctx context.Context, path, overlay, method string, params lsp.Object, result any) error {
	_, release, err := e.Hold(path, false)
	if err != nil {
		return err
	}
	defer release()
	if err := e.requests.Acquire(ctx, allRequests); err != nil {
		return err
	}
	defer e.requests.Release(allRequests)
	err = e.sendText(path, overlay)
	if err == nil {
		err = e.request(ctx, path, method, params, result)
	}
	_, restored, unread := e.Hold(path, true)
	if unread != nil {
		return errors.Join(unread, e.update(path, nil, false))
	}
	restored()
	return err
}

// askOfProbe is Ask about a file that does not exist, and that no other request sees.
func (e *Engine) askOfProbe(ctx context.Context, path, content, method string, params lsp.Object, result any) error {
	if err := e.requests.Acquire(ctx, allRequests); err != nil {
		return err
	}
	defer e.requests.Release(allRequests)
	if err := e.sendText(path, content); err != nil {
		return err
	}
	defer e.update(path, nil, false) //nolint:errcheck // The next request reports a dead server.
	return e.request(ctx, path, method, params, result)
}

// request needs the caller to hold a part of e.requests.
func (e *Engine) request(ctx context.Context, path, method string, params lsp.Object, result any) error {
	params["textDocument"] = lsp.DocumentID{URI: text.URI(path)}
	for tries := 1; ; tries++ {
		err := e.Client.Call(ctx, method, params, result)
		if refused, ok := errors.AsType[*lsp.ResponseError](err); !ok || !refused.ContentModified {
			return err
		}
		// Passed on as a refusal, it would count as an empty reply.
		if tries == maxTries {
			return fault.New(fault.NotReady, "%s keeps dropping requests", e.server.Language.EngineName).WithHint("Call again.")
		}
	}
}

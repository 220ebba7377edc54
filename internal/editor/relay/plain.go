package relay

import (
	"context"
	"errors"
	"time"

	"sextant/internal/editor"
	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// answer does for an editor without a plugin what the standard protocol allows.
func (s *documents) answer(ctx context.Context, peer lsp.Peer, method string, request editor.Request) (any, error) {
	// Any reply shows that the editor is awake, and that the changes which it sent earlier have arrived.
	err := peer.Call(ctx, "workspace/configuration", lsp.Object{"items": []any{}}, nil)
	if errors.Is(err, lsp.ErrGone) ||
		ctx.Err() != nil {
		return nil, err
	}
	if method == editor.MethodState {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, d := range s.open {
			d.updateDirty(false)
		}
		s.publishState(true)
		return nil, nil
	}
	deadline := time.UnixMilli(request.Deadline)
	if time.Now().After(deadline) {
		return nil, context.DeadlineExceeded
	}
	switch method {
	case editor.MethodRead:
		return s.read(request.Path)
	case editor.MethodEdit:
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		if err := s.edit(ctx, peer, request); err != nil {
			return nil, err
		}
		return s.read(request.Path)
	case editor.MethodOpen:
		return nil, show(ctx, peer, request)
	}
	return nil, fault.New(fault.Unsupported, "saving and running commands need the Sextant plugin, which this editor does not have").
		WithHint("Ask the user to do it.")
}

func (s *documents) read(path string) (editor.Content, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.find(path); d != nil {
		return d.Content, nil
	}
	return editor.Content{}, fault.New(fault.NotFound, "%s has been closed", path).WithHint("Call open_file to open it.")
}

func (s *documents) edit(ctx context.Context, peer lsp.Peer, request editor.Request) error {
	outdated := fault.New(fault.Conflict, "the buffer changed while the edit was being applied").WithHint("Nothing was changed. Call again.")
	changed := make(chan struct{})
	s.mu.Lock()
	d := s.find(request.Path)
	if d == nil || d.Version != request.Version || d.changed != nil {
		s.mu.Unlock()
		return outdated
	}
	d.changed = changed
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if d.changed == changed {
			d.changed = nil
		}
	}()

	var reply struct {
		Applied       bool
		FailureReason string
	}
	change := lsp.Object{"textDocument": lsp.Object{"uri": d.uri, "version": request.Version}, "edits": request.Edits}
	err := peer.Call(
		ctx,
		"workspace/applyEdit",
		lsp.Object{"label": "Sextant", "edit": lsp.Object{"documentChanges": []any{change}}},
		&reply,
	)
	switch {
	case ctx.Err() != nil:
		return fault.New(fault.Conflict, "the editor has not confirmed the edit, and may still apply it").
			WithHint("Check the buffer with read_buffer.")
	case err != nil:
		return fault.New(fault.Unsupported, "the editor does not accept edits: %v", err)
	case !reply.Applied:
		return fault.New(fault.Conflict, "the editor refused the edit: %s", reply.FailureReason)
	}
	// Neovim says that it applied an edit which it dropped as outdated, so only the change itself is proof.
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return outdated
	}
}

func show(ctx context.Context, peer lsp.Peer, request editor.Request) error {
	params := lsp.Object{"uri": text.URI(request.Path), "takeFocus": true}
	if request.At != nil {
		params["selection"] = lsp.Range{Start: *request.At, End: *request.At}
	}
	var reply struct{ Success bool }
	if err := peer.Call(ctx, "window/showDocument", params, &reply); err != nil || !reply.Success {
		return fault.New(fault.Unsupported, "the editor did not open the file").WithHint("Ask the user to open it.")
	}
	return nil
}

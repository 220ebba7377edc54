package golang

import (
	"context"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

func (e *engine) Completions(ctx context.Context, path string, position text.Position) ([]lang.Completion, []lang.Gap, error) {
	parsed, err := e.read(path)
	if err != nil {
		return nil, nil, err
	}
	if reason := e.unanswerable(path); reason != "" {
		return nil, nil, fault.New(fault.Unsupported, "code in %s cannot be completed: %s", text.Relative(e.layout.root, path), reason).
			WithHint("get_outline lists the members of a type.")
	}
	reply, err := lsp.Completion.Send(ctx, e, lsp.At(path, parsed.document, position))
	if err != nil {
		return nil, nil, err
	}
	// gopls calls every list incomplete, so that editors ask again at each key.
	reply.IsIncomplete = false
	completions, _ := lsp.CompletionsOf(reply, path)
	return completions, e.LoadGaps(), nil
}

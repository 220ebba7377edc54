package generic

import (
	"context"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// Completions returns what can be written at a position, in the server's order.
func (e *Engine) Completions(ctx context.Context, path string, at text.Position) ([]lang.Completion, []lang.Gap, error) {
	if err := e.require("completionProvider", "complete code"); err != nil {
		return nil, nil, err
	}
	s, err := e.newReader().source(path)
	if err != nil {
		return nil, nil, err
	}
	list, err := lsp.Completion.Send(ctx, e.OnFile(path), lsp.At(path, s.Document, at))
	if err != nil {
		return nil, nil, err
	}
	completions, gaps := lsp.CompletionsOf(list, path)
	return completions, gaps, nil
}

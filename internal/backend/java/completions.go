package java

import (
	"context"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

func (e *engine) Completions(ctx context.Context, path string, at text.Position) ([]lang.Completion, []lang.Gap, error) {
	r := e.newReader()
	served, err := r.served(path)
	if err != nil {
		return nil, nil, err
	}
	source, err := r.text(ctx, served)
	if err != nil {
		return nil, nil, err
	}
	var completions []lang.Completion
	err = e.ask(ctx, "complete", lsp.Object{"file": served, "offset": source.Document.UTF16Offset(at)}, &completions)
	return completions, e.LoadGaps(), err
}

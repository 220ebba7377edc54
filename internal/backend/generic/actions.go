package generic

import (
	"context"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// FixesByServer returns the server's quick fixes for those of a file's diagnostics that begin on a line.
func (e *Engine) FixesByServer(ctx context.Context, path string, line int, diagnostics []lsp.Diagnostic) ([]lang.Fix, error) {
	if err := e.require("codeActionProvider", "offer fixes"); err != nil {
		return nil, err
	}
	var fixes []lang.Fix
	for _, diagnostic := range diagnostics {
		if diagnostic.Range.Start.Line != line-1 {
			continue
		}
		actions, err := lsp.CodeActions.Send(ctx, e.OnFile(path), lsp.ActionsFor(path, lsp.QuickFix, diagnostic))
		if err != nil {
			return nil, e.declined(err)
		}
		for _, action := range actions {
			if action.Edit == nil || slices.ContainsFunc(fixes, func(fix lang.Fix) bool { return fix.Title == action.Title }) {
				continue
			}
			addEdit := func(_ context.Context, plan *edit.Plan) error { return lsp.AddEdit(plan, *action.Edit, lsp.WithoutBOM) }
			fixes = append(fixes, lang.Fix{Title: action.Title, Problem: diagnostic.Message, Plan: addEdit})
		}
	}
	return fixes, nil
}

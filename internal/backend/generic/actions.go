package generic

import (
	"context"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// Action is one of a server's code actions. One without an edit is a command, which might write files itself.
type Action struct {
	Title string
	Edit  *lsp.WorkspaceEdit
}

// ActionParams returns the parameters of a request for the code actions of one kind.
func ActionParams(kind string, diagnostics ...lsp.Diagnostic) lsp.Object {
	var span lsp.Range
	if len(diagnostics) > 0 {
		span = diagnostics[0].Range
	}
	return lsp.Object{
		"range":   span,
		"context": lsp.Object{"only": []string{kind}, "diagnostics": append([]lsp.Diagnostic{}, diagnostics...)},
	}
}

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
		var actions []Action
		if err := e.CallOnFile(ctx, path, "textDocument/codeAction", ActionParams("quickfix", diagnostic), &actions); err != nil {
			return nil, e.declined(err)
		}
		for _, action := range actions {
			if action.Edit != nil && !slices.ContainsFunc(fixes, func(fix lang.Fix) bool { return fix.Title == action.Title }) {
				fixes = append(
					fixes,
					lang.Fix{Title: action.Title, Problem: diagnostic.Message, Plan: func(_ context.Context, plan *edit.Plan) error {
						return lsp.AddEdit(plan, *action.Edit, lsp.WithoutBOM)
					}},
				)
			}
		}
	}
	return fixes, nil
}

package golang

import (
	"context"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

func (e *engine) perform(ctx context.Context, plan *edit.Plan, a lsp.CodeAction) error {
	var edits []lsp.WorkspaceEdit
	if a.Edit != nil {
		edits = append(edits, *a.Edit)
	} else if a.Command != nil {
		var arguments []any
		for _, argument := range a.Command.Arguments {
			arguments = append(arguments, argument)
		}
		var err error
		edits, err = e.Proposals(ctx, a.Command.Command, arguments...)
		if err != nil {
			return err
		}
	}
	for _, proposed := range edits {
		if err := lsp.AddEdit(plan, proposed, lsp.WithBOM); err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) Fixes(ctx context.Context, path string, line int) ([]lang.Fix, error) {
	if reason := e.unanswerable(path); reason != "" {
		return nil, fault.New(fault.Unsupported, "%s is not checked: %s", text.Relative(e.layout.root, path), reason).
			WithHint("Fix it by hand.")
	}
	if err := e.diagnosing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.diagnosing.Release(1)
	if err := e.openForFixes(ctx, path); err != nil {
		return nil, err
	}
	defer e.closeAfterFixes(path)
	published, err := e.diagnoseLocked(ctx, []string{text.URI(path)})
	if err != nil {
		return nil, err
	}
	var fixes []lang.Fix
	for _, diagnostic := range published[path] {
		if diagnostic.Range.Start.Line != line-1 {
			continue
		}
		actions, err := lsp.CodeActions.Try(ctx, e, lsp.ActionsFor(path, lsp.QuickFix, diagnostic))
		if err != nil {
			return nil, err
		}
		for _, a := range actions {
			// Other commands, such as go get, write files themselves.
			if a.Edit == nil && (a.Command == nil || a.Command.Command != "gopls.apply_fix") ||
				slices.ContainsFunc(fixes, func(fix lang.Fix) bool { return fix.Title == a.Title }) {
				continue
			}
			fixes = append(fixes, lang.Fix{
				Title:   a.Title,
				Problem: diagnostic.Message,
				Plan:    func(ctx context.Context, plan *edit.Plan) error { return e.perform(ctx, plan, a) },
			})
		}
	}
	return fixes, nil
}

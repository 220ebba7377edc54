package golang

import (
	"context"
	"encoding/json"
	"go/format"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// planned parses a file as a plan has it, and fails unless it is sound.
func (e *engine) planned(plan *edit.Plan, path string) (*syntax, error) {
	document, err := plan.Read(path)
	if err != nil {
		return nil, err
	}
	parsed := parse(path, document)
	if parsed.broken {
		_, cause := format.Source([]byte(document.Text))
		return nil, fault.New(fault.InvalidArgument, "%s has a syntax error: %v", text.Relative(e.layout.root, path), cause).WithHint("Nothing was written. Mend that first.")
	}
	return parsed, nil
}

func (e *engine) Format(_ context.Context, plan *edit.Plan, path string) error {
	return e.format(plan, path)
}

func (e *engine) format(plan *edit.Plan, path string) error {
	parsed, err := e.planned(plan, path)
	if err != nil {
		return err
	}
	formatted, err := format.Source([]byte(parsed.document.Text))
	if err != nil {
		return err
	}
	return plan.Rewrite(path, string(formatted))
}

// An action is one of gopls's code actions.
type action struct {
	Title   string
	Edit    *lsp.WorkspaceEdit
	Command *struct {
		Command   string
		Arguments []json.RawMessage
	}
}

func (e *engine) actions(ctx context.Context, path string, diagnostic lsp.Diagnostic) (actions []action, err error) {
	err = e.Call(ctx, "textDocument/codeAction", lsp.Object{
		"textDocument": lsp.DocumentID{URI: text.URI(path)}, "range": diagnostic.Range,
		"context": lsp.Object{"only": []string{"quickfix"}, "diagnostics": []lsp.Diagnostic{diagnostic}},
	}, &actions)
	return actions, err
}

func (e *engine) perform(ctx context.Context, plan *edit.Plan, a action) error {
	var edits []lsp.WorkspaceEdit
	if a.Edit != nil {
		edits = append(edits, *a.Edit)
	} else if a.Command != nil {
		var arguments []any
		for _, argument := range a.Command.Arguments {
			arguments = append(arguments, argument)
		}
		var err error
		if edits, err = e.Proposals(ctx, a.Command.Command, arguments...); err != nil {
			return err
		}
	}
	for _, proposed := range edits {
		if err := lang.AddEdit(plan, proposed, lang.WithMark); err != nil {
			return err
		}
	}
	return nil
}

// OrganizeImports does without gopls, which chooses among candidates in silence, and takes some
// from modules that the project does not require.
func (e *engine) OrganizeImports(ctx context.Context, plan *edit.Plan, path string) (imports lang.Imports, err error) {
	before, err := e.planned(plan, path)
	if err != nil {
		return imports, err
	}
	missing := e.unimportedNames(before)
	var wanted []importing
	for _, name := range missing.names() {
		candidates, err := e.providers(ctx, before, name, missing[name])
		if err != nil {
			return imports, err
		}
		if len(candidates) > 0 {
			wanted = append(wanted, importing{name, candidates[0]})
		}
		if len(candidates) > 1 {
			imports.Ambiguous = append(imports.Ambiguous, lang.Ambiguity{Name: name, Candidates: candidates})
		} else if len(candidates) == 0 {
			imports.Unresolved = append(imports.Unresolved, name)
		}
	}
	used := before.qualifiers()
	unused := slices.DeleteFunc(e.importsOf(before), func(i importing) bool { return used[i.name] != nil || !e.isSurelyNamed(i) })
	if err := e.changeImports(plan, path, wanted, unused, true); err != nil {
		return imports, err
	}
	for _, i := range wanted {
		imports.Added = append(imports.Added, i.path)
	}
	for _, i := range unused {
		imports.Removed = append(imports.Removed, i.path)
	}
	return imports, nil
}

func (e *engine) Fixes(ctx context.Context, path string, line int) ([]lang.Fix, error) {
	if reason := e.unanswerable(path); reason != "" {
		return nil, fault.New(fault.Unsupported, "%s is not checked: %s", text.Relative(e.layout.root, path), reason).WithHint("Mend it by hand.")
	}
	e.opening.Lock()
	defer e.opening.Unlock()
	// A file that is opened while problems are gathered could have gopls publish only a part of them.
	e.diagnosing.Lock()
	err := e.open(path)
	e.diagnosing.Unlock()
	if err != nil {
		return nil, err
	}
	defer e.close(path) //nolint:errcheck // The next request reports a dead server.
	published, err := e.diagnose(ctx, []string{text.URI(path)})
	if err != nil {
		return nil, err
	}
	var fixes []lang.Fix
	for _, diagnostic := range published[path] {
		if diagnostic.Range.Start.Line != line-1 {
			continue
		}
		actions, err := e.actions(ctx, path, diagnostic)
		if err != nil && !isRefusal(err) {
			return nil, err
		}
		for _, a := range actions {
			// Other commands, such as go get, write files themselves.
			if a.Edit == nil && (a.Command == nil || a.Command.Command != "gopls.apply_fix") || slices.ContainsFunc(fixes, func(fix lang.Fix) bool { return fix.Title == a.Title }) {
				continue
			}
			fixes = append(fixes, lang.Fix{Title: a.Title, Problem: diagnostic.Message, Plan: func(ctx context.Context, plan *edit.Plan) error { return e.perform(ctx, plan, a) }})
		}
	}
	return fixes, nil
}

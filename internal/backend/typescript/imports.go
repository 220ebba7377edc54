package typescript

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// unknownName holds the codes of the errors for a name that nothing declares.
var unknownName = []any{2304.0, 2503.0, 2552.0, 2580.0, 2582.0, 2591.0, 2593.0, 2662.0, 2663.0, 2686.0, 2833.0, 18004.0}

var importTitle = regexp.MustCompile(`^(?:Add|Update) import from "(.*)"$`)

// An importOrganizer changes the imports of one file, step by step.
type importOrganizer struct {
	engine *generic.Engine
	plan   *edit.Plan
	path   string
	// code is the file as the plan has it.
	code generic.MaskedDocument
}

// server sees the file as the plan has it.
func (t *importOrganizer) server() lsp.Caller { return t.engine.OnOverlay(t.path, t.code.Text) }

func (t *importOrganizer) apply(spans []edit.Span) (err error) {
	if err = t.plan.Edit(t.path, spans...); err == nil {
		t.code, err = t.engine.Planned(t.plan, t.path)
	}
	return err
}

func organizeImports(ctx context.Context, e *generic.Engine, plan *edit.Plan, path string) (imports lang.Imports, err error) {
	before, err := e.Planned(plan, path)
	if err != nil {
		return imports, err
	}
	t := &importOrganizer{e, plan, path, before}
	if err := t.addMissing(ctx, &imports); err != nil {
		return imports, err
	}
	actions, err := lsp.CodeActions.Send(ctx, t.server(), lsp.ActionsFor(path, lsp.OrganizeImports))
	if err != nil {
		return imports, err
	}
	if len(actions) > 0 && actions[0].Edit != nil {
		spans, err := e.SpansOf(plan, *actions[0].Edit)
		if err == nil {
			err = t.apply(spans[path])
		}
		if err != nil {
			return imports, err
		}
	}
	imports.Added = generic.Difference(imported(t.code), imported(before))
	imports.Removed = generic.Difference(imported(before), imported(t.code))
	return imports, t.apply(restyled(before, t.code))
}

// addMissing imports one name at a time. The server's action for all of them chooses in silence.
func (t *importOrganizer) addMissing(ctx context.Context, imports *lang.Imports) error {
	done := map[string]bool{"": true}
	for {
		report, err := lsp.DocumentDiagnostics.Send(ctx, t.server(), lsp.InFile(t.path))
		if err != nil {
			return err
		}
		var name string
		next := slices.IndexFunc(report.Items, func(d lsp.Diagnostic) bool {
			name, _ = t.code.WordAt(d.Range.Start.In(t.code.Document))
			return slices.Contains(unknownName, d.Code) && !done[name]
		})
		if next < 0 {
			return nil
		}
		done[name] = true
		providers, err := t.providers(ctx, report.Items[next])
		if err != nil {
			return err
		}
		if len(providers) == 0 {
			imports.Unresolved = append(imports.Unresolved, name)
			continue
		}
		if len(providers) > 1 {
			ambiguity := lang.Ambiguity{Name: name}
			for _, p := range providers {
				ambiguity.Candidates = append(ambiguity.Candidates, spell(name, p.module))
			}
			imports.Ambiguous = append(imports.Ambiguous, ambiguity)
		}
		if err := t.apply(providers[0].spans); err != nil {
			return err
		}
	}
}

// A provider is a module, with the edit that imports a name from it.
type provider struct {
	module string
	spans  []edit.Span
}

// providers returns the best module for each declaration that an unknown name may mean. Several may export the same.
func (t *importOrganizer) providers(ctx context.Context, unknown lsp.Diagnostic) ([]provider, error) {
	actions, err := lsp.CodeActions.Send(ctx, t.server(), lsp.ActionsFor(t.path, lsp.QuickFix, unknown))
	if err != nil {
		return nil, err
	}
	var providers []provider
	meanings := map[string]bool{}
	for _, action := range actions {
		title := importTitle.FindStringSubmatch(action.Title)
		if title == nil || action.Edit == nil {
			continue
		}
		spans, err := t.engine.SpansOf(t.plan, *action.Edit)
		if err != nil {
			return nil, err
		}
		meaning, err := t.meaningAfter(ctx, spans[t.path], t.code.ByteOffset(unknown.Range.Start.In(t.code.Document)))
		if err != nil {
			return nil, err
		}
		if !meanings[meaning] || meaning == "" {
			providers = append(providers, provider{title[1], spans[t.path]})
			meanings[meaning] = true
		}
	}
	return providers, nil
}

// meaningAfter says where the name at an offset would be declared after an edit, or "" if that is unknown.
func (t *importOrganizer) meaningAfter(ctx context.Context, spans []edit.Span, offset int) (string, error) {
	edited, shifted, kept := "", offset, 0
	for _, span := range slices.SortedStableFunc(slices.Values(spans), func(a, b edit.Span) int { return a.Start - b.Start }) {
		edited = edited + t.code.Text[kept:max(kept, span.Start)] + span.Text
		kept = max(kept, span.End)
		if span.End <= offset {
			shifted += len(span.Text) - (span.End - span.Start)
		}
	}
	code := t.engine.Mask(edited + t.code.Text[kept:])
	at := lsp.At(t.path, code.Document, code.AtByte(shifted))
	locations, err := lsp.Definition.Send(ctx, t.engine.OnOverlay(t.path, code.Text), at)
	if err != nil || len(locations) == 0 {
		return "", err
	}
	if path, _ := text.PathOf(locations[0].URI); path == t.path {
		return "", nil
	}
	return fmt.Sprint(locations[0]), nil
}

// withoutImports returns the spans that remove some imported names, and the statements that are left with none.
func withoutImports(code generic.MaskedDocument, goes func(statement, binding) bool) []edit.Span {
	var whole, parts []edit.Span
	for _, s := range statements(code) {
		leaves := func(b binding) bool { return goes(s, b) }
		if staying := slices.DeleteFunc(slices.Clone(s.names), leaves); len(staying) == len(s.names) {
			continue
		} else if len(staying) == 0 {
			whole = append(whole, edit.Span{Start: s.Start, End: code.PastComment(s.End)})
		} else {
			parts = append(parts, s.without(code, leaves)...)
		}
	}
	return append(parts, syntax.Removals(code.Text, whole...)...)
}

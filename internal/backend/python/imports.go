package python

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lang"
)

// undefined returns the first use of each name that nothing in a file binds.
func undefined(
	ctx context.Context,
	e *generic.Engine,
	path string,
	code generic.MaskedDocument,
	line int,
) (names []string, offsets []int, err error) {
	findings, err := lint(ctx, e, path, code, "--select=F821")
	for _, f := range findings {
		_, quoted, _ := strings.Cut(f.Message, "`")
		name, _, _ := strings.Cut(quoted, "`")
		if f.Code == "F821" && !slices.Contains(names, name) &&
			(line == 0 || f.Location.Row == line) {
			names = append(names, name)
			offsets = append(offsets, f.Location.in(code))
		}
	}
	return names, offsets, err
}

func organizeImports(ctx context.Context, e *generic.Engine, plan *edit.Plan, path string) (imports lang.Imports, err error) {
	before, err := e.Planned(plan, path)
	if err != nil {
		return imports, err
	}
	names, offsets, err := undefined(ctx, e, path, before, 0)
	if err != nil {
		return imports, err
	}
	var wanted []string
	for i, name := range names {
		candidates, err := providers(ctx, e, path, before, name, offsets[i])
		if err != nil {
			return imports, err
		}
		if len(candidates) == 0 {
			imports.Unresolved = append(imports.Unresolved, name)
			continue
		}
		wanted = append(wanted, candidates[0])
		if len(candidates) > 1 {
			imports.Ambiguous = append(imports.Ambiguous, lang.Ambiguity{Name: name, Candidates: candidates})
		}
	}
	if err := plan.Edit(path, insertion(before, wanted...)); err != nil {
		return imports, err
	}
	const rules = "I001,F401" // Unsorted, and unused.
	program, err := ruff(
		ctx, e, path, "check", "--fix-only", "--exit-zero", "--no-unsafe-fixes", "--select="+rules, "--fixable="+rules,
	)
	if err == nil {
		err = e.PipeThrough(ctx, plan, path, Ruff().Title, program)
	}
	if err != nil {
		return imports, err
	}
	after, err := e.Planned(plan, path)
	imports.Added = generic.Difference(imported(after), imported(before))
	imports.Removed = generic.Difference(imported(before), imported(after))
	return imports, err
}

// header matches, in masked code, what must stay above the imports: a docstring, and imports from the future.
var header = regexp.MustCompile(`^(?:\s*[rRuU]?"+[ \t\r]*\n)?(?:\s*from __future__ import (?:\([^)]*\))?[^\n]*\n)*`)

// insertion adds statements at the top of a file.
func insertion(code generic.MaskedDocument, lines ...string) edit.Span {
	if lines == nil {
		return edit.Span{}
	}
	top := len(header.FindString(code.Masked))
	first := code.LineStart(len(code.Masked) - len(strings.TrimLeft(code.Masked[top:], " \t\r\n")))
	written := strings.Join(lines, "\n") + "\n"
	if slices.ContainsFunc(statements(code), func(s statement) bool { return s.Start == first }) {
		return edit.Span{Start: first, End: first, Text: written}
	}
	// A comment just above the first statement is about it, unless it opens the file.
	above := first
	for above > top && strings.TrimSpace(code.Text[code.LineStart(above-1):above]) != "" {
		above = code.LineStart(above - 1)
	}
	first = cmp.Or(above, first)
	return edit.Span{Start: first, End: first, Text: written + "\n"}
}

// fixes offers the imports for an undefined name, and the fixes of the project's Ruff rules.
func fixes(ctx context.Context, e *generic.Engine, path string, line int) ([]lang.Fix, error) {
	code, err := e.ReadMasked(path)
	if err != nil {
		return nil, err
	}
	var all []lang.Fix
	offer := func(title, problem string, spans ...edit.Span) {
		if !slices.ContainsFunc(all, func(fix lang.Fix) bool { return fix.Title == title }) {
			all = append(all, lang.Fix{
				Title:   title,
				Problem: problem,
				Plan:    func(_ context.Context, plan *edit.Plan) error { return plan.Edit(path, spans...) },
			})
		}
	}
	names, offsets, err := undefined(ctx, e, path, code, line)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		candidates, err := providers(ctx, e, path, code, name, offsets[i])
		if err != nil {
			return nil, err
		}
		for _, candidate := range candidates {
			offer("Add `"+candidate+"`", "Undefined name `"+name+"`", insertion(code, candidate))
		}
	}
	findings, err := lint(ctx, e, path, code)
	for _, f := range findings {
		if f.Fix == nil || f.Location.Row != line || strings.HasPrefix(f.Fix.Applicability, "display") {
			continue
		}
		var spans []edit.Span
		for _, change := range f.Fix.Edits {
			spans = append(spans, edit.Span{Start: change.Location.in(code), End: change.End.in(code), Text: change.Content})
		}
		title := cmp.Or(f.Fix.Message, "Fix "+f.Code)
		if f.Fix.Applicability == "unsafe" {
			title += " (may change behaviour)"
		}
		offer(title, f.Code+": "+f.Message, spans...)
	}
	return all, err
}

package typescript

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lang"
)

// fixes adds to the server's the removal of an unused import, and the name that an error suggests.
func fixes(ctx context.Context, e *generic.Engine, path string, line int) ([]lang.Fix, error) {
	found, err := e.Diagnostics(ctx, path)
	if err != nil {
		return nil, err
	}
	before, err := e.ReadMasked(path)
	if err != nil {
		return nil, err
	}
	all, err := e.FixesByServer(ctx, path, line, found)
	for i, fix := range all {
		all[i].Plan = func(ctx context.Context, plan *edit.Plan) error {
			if err := fix.Plan(ctx, plan); err != nil {
				return err
			}
			after, err := e.Planned(plan, path)
			if err != nil {
				return err
			}
			return plan.Edit(path, restyled(before, after)...)
		}
	}
	for _, d := range found {
		// Ours has the same title in every version, and replaces the one that only some versions have.
		offer := func(title, replaced string, spans []edit.Span) {
			if spans != nil && d.Range.Start.Line == line-1 {
				all = slices.DeleteFunc(all, func(fix lang.Fix) bool { return fix.Problem == d.Message && strings.HasPrefix(fix.Title, replaced) })
				all = append(all, lang.Fix{
					Title:   title,
					Problem: d.Message,
					Plan:    func(_ context.Context, plan *edit.Plan) error { return plan.Edit(path, spans...) },
				})
			}
		}
		start := before.ByteOffset(d.Range.Start.In(before.Document))
		end := before.ByteOffset(d.Range.End.In(before.Document))
		if names := suggestion.FindStringSubmatch(d.Message); names != nil && names[1] == before.Text[start:end] {
			title := fmt.Sprintf("Change '%s' to '%s'", names[1], names[2])
			offer(title, "Change spelling", []edit.Span{{Start: start, End: end, Text: names[2]}})
		}
		if name := unusedName.FindStringSubmatch(d.Message); name != nil {
			offer(
				fmt.Sprintf("Remove the import of '%s'", name[1]), "Remove ",
				withoutImports(before, func(s statement, b binding) bool { return b.local == name[1] && s.Start <= start && start < s.End }),
			)
		} else if d.Code == allImportsUnused {
			offer(
				"Remove the import", "Remove ",
				withoutImports(before, func(s statement, _ binding) bool { return s.Start <= start && start < s.End }),
			)
		}
	}
	return all, err
}

const allImportsUnused = 6192.0

var (
	suggestion = regexp.MustCompile(`'([\pL\pN_$]+)'.* Did you mean (?:to write )?'([\pL\pN_$]+)'\?$`)
	unusedName = regexp.MustCompile(`^'(.+)' is declared but `)
)

package rust

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// fixes returns what the compiler and Clippy suggest for a line. The server knows nothing of their problems.
func (e *engine) fixes(ctx context.Context, _ *generic.Engine, path string, line int) (fixes []lang.Fix, err error) {
	commands := []string{"check"}
	if len(e.Setup.Linters) > 0 {
		commands = append(commands, "clippy")
	}
	for i, w := range e.loaded() {
		for _, command := range commands {
			messages, _, err := e.messages(ctx, command, w, i)
			if err != nil {
				return nil, err
			}
			for _, m := range messages {
				if problem, located := e.problem(w, m); located && problem.Path == path && problem.At.Line == line {
					fixes = addSuggestions(fixes, w, m, problem)
				}
			}
		}
	}
	return fixes, nil
}

func addSuggestions(fixes []lang.Fix, w workspace, m message, problem lang.Problem) []lang.Fix {
	for _, child := range m.Message.Children {
		for _, spans := range alternatives(child.Spans) {
			title := child.Message
			if replacement := strings.Join(strings.Fields(*spans[0].Replacement), " "); len(spans) == 1 && replacement != "" {
				title += ": " + text.Cut(replacement, lang.MaxSignature)
			}
			if !slices.ContainsFunc(fixes, func(fix lang.Fix) bool { return fix.Title == title && fix.Problem == problem.Message }) {
				plan := func(_ context.Context, plan *edit.Plan) error { return replace(plan, w, spans) }
				fixes = append(fixes, lang.Fix{Title: title, Problem: problem.Message, Plan: plan})
			}
		}
	}
	return fixes
}

// alternatives splits a suggestion's spans into those that belong together. The compiler lists the
// choices one after the other, and each begins at the same place.
func alternatives(spans []span) (choices [][]span) {
	for _, s := range spans {
		if s.Replacement == nil || s.Applicability == "HasPlaceholders" {
			return nil
		}
		if first := spans[0]; s.File == first.File && s.Line == first.Line && s.Column == first.Column {
			choices = append(choices, nil)
		}
		choices[len(choices)-1] = append(choices[len(choices)-1], s)
	}
	return choices
}

func replace(plan *edit.Plan, w workspace, spans []span) error {
	edits := edit.Spans{}
	for _, s := range spans {
		path := text.Absolute(w.Root, s.File)
		document, err := plan.Read(path)
		if err != nil {
			return err
		}
		edits[path] = append(edits[path], edit.Span{
			Start: document.ByteOffset(text.Position{Line: s.Line, Column: s.Column}),
			End:   document.ByteOffset(text.Position{Line: s.EndLine, Column: s.EndColumn}),
			Text:  *s.Replacement,
		})
	}
	return plan.EditAll(edits)
}

package generic

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
)

var (
	_ lang.Refactorer    = (*Engine)(nil)
	_ lang.OverlayEngine = (*Engine)(nil)
)

// SupportsOverlay accepts new texts for open files. Servers look for the modules that are imported on disk.
func (e *Engine) SupportsOverlay(changes []watch.Change) bool {
	current := e.current.Load()
	return e.server.InMemory && !slices.ContainsFunc(changes, func(change watch.Change) bool {
		f := current.Lookup(change.Path)
		return change.Kind != watch.Changed || f == nil || f.readErr != ""
	})
}

func (e *Engine) cannot(what string) error {
	return fault.New(fault.Unsupported, "Sextant cannot %s in %s", what, e.server.Language.Title).
		WithHint("Use your own file tools for this; get_problems then shows what is left to fix.")
}

// Format has the language's formatter, or else the server, lay a file out.
func (e *Engine) Format(ctx context.Context, plan *edit.Plan, path string) error {
	if err := e.requireSyntax(ctx, path); err != nil {
		return err
	}
	if e.server.Format != nil {
		return e.server.Format(ctx, e, plan, path)
	}
	return e.formatByServer(ctx, plan, path)
}

// PipeThrough has a program rewrite a file of the plan, from its input to its output.
func (e *Engine) PipeThrough(ctx context.Context, plan *edit.Plan, path, name string, program proc.Spec) error {
	document, err := plan.Read(path)
	if err != nil {
		return err
	}
	output, err := e.Run(ctx, name, program, document.Text)
	if err != nil {
		return err
	}
	return plan.Rewrite(path, string(output))
}

// Run gives a program a source, and words its failure for the user.
func (e *Engine) Run(ctx context.Context, name string, program proc.Spec, source string) ([]byte, error) {
	output, err := proc.Filter(ctx, program, source)
	if exit, failed := errors.AsType[*proc.ExitError](err); failed {
		said := strings.ReplaceAll(strings.Join(strings.Fields(exit.Tail), " "), e.Options.Root+string(filepath.Separator), "")
		return nil, fault.New(fault.EngineFailed, "%s failed: %s", name, text.Cut(cmp.Or(said, exit.Error()), 400)).
			WithHint("Nothing was written. Fix the error, which may be in its configuration.")
	}
	return output, err
}

// formatByServer offers the file's own indentation, for a server that has no settings of the project's.
func (e *Engine) formatByServer(ctx context.Context, plan *edit.Plan, path string) error {
	if err := e.require("documentFormattingProvider", "format a file"); err != nil {
		return err
	}
	code, err := e.ReadMasked(path)
	if err != nil {
		return err
	}
	params := lsp.FormattingParams{DocumentParams: lsp.InFile(path), Options: lsp.FormattingOptions{TabSize: 4}}
	if step := code.IndentUnit(); !strings.Contains(step, "\t") {
		params.Options = lsp.FormattingOptions{TabSize: len(step), InsertSpaces: true}
	}
	edits, err := lsp.Formatting.Send(ctx, e.OnFile(path), params)
	if err != nil {
		return e.declined(err)
	}
	spans, err := lsp.SpansOf(plan, path, edits, lsp.WithoutBOM)
	if err != nil {
		return err
	}
	return plan.Edit(path, spans...)
}

// IndentUnit returns the commonest step of indentation in the code.
func (c MaskedDocument) IndentUnit() string {
	steps, best, previous := map[string]int{}, "    ", ""
	for line := range strings.Lines(c.Masked) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		indent := text.Indentation(line)
		if step, deeper := strings.CutPrefix(indent, previous); deeper && step != "" && step != " " {
			steps[step]++
			if steps[step] > steps[best] {
				best = step
			}
		}
		previous = indent
	}
	return best
}

// requireSyntax fails for a file that does not parse, of which tools would make a mess.
func (e *Engine) requireSyntax(ctx context.Context, path string) error {
	r := e.newReader()
	refusal := fault.New(fault.InvalidArgument, "%s has syntax errors", text.Relative(e.Options.Root, path)).
		WithHint("Nothing was written. Fix them first; get_problems lists them.")
	if e.server.IsSyntaxError == nil {
		s, err := r.source(path)
		if err == nil && s.scan().Err != nil {
			return refusal
		}
		return err
	}
	found, err := e.Diagnostics(ctx, path)
	for _, diagnostic := range found {
		if p := r.problem(path, diagnostic); e.server.IsSyntaxError(diagnostic) && len(refusal.Problems) < maxSyntaxErrors {
			refusal.Problems = append(refusal.Problems, fault.Place{
				Path:    text.Relative(e.Options.Root, path),
				Line:    p.At.Line,
				Column:  p.At.Column,
				Message: p.Message,
				Text:    p.Text,
			})
		}
	}
	if refusal.Problems != nil {
		return refusal
	}
	return err
}

const maxSyntaxErrors = 5

// Diagnostics returns what the server finds in one file.
func (e *Engine) Diagnostics(ctx context.Context, path string) ([]lsp.Diagnostic, error) {
	diagnostics, err := e.diagnose(ctx, []string{path})
	return diagnostics.Found[path], err
}

// declined words a server's refusal of an edit for the user.
func (e *Engine) declined(err error) error {
	if !lsp.IsResponseError(err) {
		return err
	}
	return fault.New(fault.EngineFailed, "%s refused: %s", e.server.Language.EngineName, text.Cut(err.Error(), 400)).
		WithHint("Nothing was written. Fix the cause, or make this change by hand.")
}

// OrganizeImports needs the language's own knowledge.
func (e *Engine) OrganizeImports(ctx context.Context, plan *edit.Plan, path string) (lang.Imports, error) {
	if e.server.OrganizeImports == nil {
		return lang.Imports{}, e.cannot("organize imports")
	}
	if err := e.requireSyntax(ctx, path); err != nil {
		return lang.Imports{}, err
	}
	return e.server.OrganizeImports(ctx, e, plan, path)
}

// Move needs the language's own knowledge.
func (e *Engine) Move(ctx context.Context, plan *edit.Plan, from, to string) ([]lang.Gap, error) {
	if e.server.Move == nil {
		return nil, e.cannot("update imports for a move")
	}
	gaps, err := e.server.Move(ctx, e, plan, from, to)
	for _, f := range e.current.Load().Sorted {
		if f.readErr != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.readErr, Local: true})
		}
	}
	return append(e.LoadGaps(), gaps...), err
}

// Delete needs the language's own knowledge.
func (e *Engine) Delete(ctx context.Context, plan *edit.Plan, symbols []lang.Symbol) error {
	if e.server.Delete == nil {
		return e.cannot("delete a declaration")
	}
	byFile := map[string][]lang.Symbol{}
	for _, symbol := range symbols {
		byFile[symbol.Path] = append(byFile[symbol.Path], symbol)
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		if err := e.requireSyntax(ctx, path); err != nil {
			return err
		}
		if err := e.server.Delete(e, plan, path, byFile[path]); err != nil {
			return err
		}
	}
	return nil
}

// Fixes returns the language's own fixes, or else the server's.
func (e *Engine) Fixes(ctx context.Context, path string, line int) ([]lang.Fix, error) {
	if e.server.Fixes != nil {
		return e.server.Fixes(ctx, e, path, line)
	}
	found, err := e.Diagnostics(ctx, path)
	if err != nil {
		return nil, err
	}
	return e.FixesByServer(ctx, path, line, found)
}

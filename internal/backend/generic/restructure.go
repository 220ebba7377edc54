package generic

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/refactor"
	"sextant/internal/syntax"
)

var (
	_ lang.Inliner     = (*Engine)(nil)
	_ lang.SymbolMover = (*Engine)(nil)
)

func (e *Engine) newEditor(plan *edit.Plan, force bool) *refactor.Modules {
	language := &e.server.Language
	return refactor.NewModules(refactor.Options{
		Root: e.Options.Root, Programs: e.Options.Programs, Plan: plan, Engine: e, Dialect: e.server.Dialect, Force: force,
		Grammars: func(path string) (*syntax.Grammar, string) {
			// The trees of TSX hold JavaScript too, with the same kinds of node as TypeScript's.
			return language.GrammarOf(path), strings.Replace(language.TreeSitterNames[filepath.Ext(path)], "javascript", "tsx", 1)
		},
	}, e.server.Modules(e, plan))
}

// Inline needs the language's Dialect.
func (e *Engine) Inline(ctx context.Context, plan *edit.Plan, inlining lang.Inlining) error {
	if e.server.Dialect == nil {
		return e.cannot("inline")
	}
	return e.newEditor(plan, inlining.Force).Inline(ctx, inlining)
}

// MoveSymbol needs the language's Dialect.
func (e *Engine) MoveSymbol(ctx context.Context, plan *edit.Plan, move lang.SymbolMove) error {
	if e.server.Dialect == nil {
		return e.cannot("move a declaration")
	}
	return e.newEditor(plan, move.Force).MoveSymbol(ctx, move)
}

// ChangeSignature needs the language's Dialect.
func (e *Engine) ChangeSignature(ctx context.Context, plan *edit.Plan, change lang.SignatureChange) error {
	if e.server.Dialect == nil {
		return fault.New(fault.Unsupported, "Sextant cannot change a signature in %s", e.server.Language.Title).
			WithHint("Use rename to rename a function or a parameter. " +
				"Otherwise change the declaration with edit_member: its newProblems list the calls to fix, " +
				"and structural_replace can rewrite them all at once.")
	}
	editor := e.newEditor(plan, change.Force)
	if name := change.Symbols[0].Name; name != change.NewName {
		if name == e.server.Constructor {
			return fault.New(fault.InvalidArgument, "a constructor cannot be renamed").WithHint("Rename the class.")
		}
		spans, err := e.renameSpans(ctx, plan, []lang.Renaming{change.Renaming})
		if err != nil {
			return err
		}
		for path, list := range spans {
			if editor.Read(ctx, path) != nil {
				editor.Spans[path] = slices.Compact(list)
			}
		}
	}
	return editor.ChangeSignature(ctx, change)
}

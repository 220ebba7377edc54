package code

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// checkSameBindings returns a post-check that fails unless each renamed symbol is used on the same lines as before.
// A name that shadows or overrides another often still compiles.
func checkSameBindings(after edit.Edit, list []lang.Renaming) func(context.Context, lang.Engine) error {
	return func(ctx context.Context, engine lang.Engine) error {
		for _, renaming := range list {
			renaming = belowImports(after, renaming)
			symbols, err := renamedSymbols(ctx, engine, after, renaming)
			if err != nil {
				return err
			}
			if len(symbols) == 0 {
				continue // They are generated from another of the renamed symbols.
			}
			group, err := findOverrideGroup(ctx, engine, symbols)
			if err != nil {
				return err
			}
			if len(group.Inherited) > 0 {
				return refuse("%s would then override or implement %s", renaming.NewName, NameOf(after.Root, group.Inherited[0]))
			}
			if err := sameLines(after, renaming, group.Uses); err != nil {
				return err
			}
		}
		return nil
	}
}

// belowImports shifts an override group's positions down by the import lines that the edit adds to their files.
func belowImports(after edit.Edit, renaming lang.Renaming) lang.Renaming {
	added := map[string]int{}
	for _, change := range after.Changes {
		path := after.Absolute(change.Path)
		added[after.Moved(path)] += bytes.Count(change.After.Content, []byte("\n")) - bytes.Count(change.Before.Content, []byte("\n"))
	}
	renaming.Symbols = slices.Clone(renaming.Symbols)
	renaming.Uses = slices.Clone(renaming.Uses)
	for i, symbol := range renaming.Symbols {
		renaming.Symbols[i].At.Line += added[after.Moved(symbol.Path)]
	}
	for i, use := range renaming.Uses {
		renaming.Uses[i].At.Line += added[after.Moved(use.Path)]
	}
	return renaming
}

// renamedSymbols finds an override group's declarations again. A rename moves them only within their lines.
func renamedSymbols(ctx context.Context, engine lang.Engine, after edit.Edit, renaming lang.Renaming) ([]lang.Symbol, error) {
	var symbols []lang.Symbol
	for _, old := range renaming.Symbols {
		path := after.Moved(old.Path)
		column := old.At.Column
		for _, use := range renaming.Uses {
			if use.Path == old.Path && use.At.Line == old.At.Line && use.At.Column < old.At.Column {
				column += utf8.RuneCountInString(renaming.NewName) - utf8.RuneCountInString(old.Name)
			}
		}
		source, err := engine.Source(ctx, path)
		if err != nil {
			return nil, err
		}
		places := source.Document.FindWord(old.At.Line, trimPrivatePrefix(renaming.NewName))
		if places == nil {
			continue // It has no source position.
		}
		distance := func(at text.Position) int { return max(at.Column-column, column-at.Column) }
		there, err := engine.SymbolsAt(
			ctx, path, slices.MinFunc(places, func(a, b text.Position) int { return distance(a) - distance(b) }),
		)
		if err != nil {
			return nil, err
		}
		symbols = append(symbols, there...)
	}
	return symbols, nil
}

func sameLines(after edit.Edit, renaming lang.Renaming, uses []lang.Reference) error {
	type line struct {
		path   string
		number int
	}
	surplus := map[line]int{}
	for _, use := range renaming.Uses {
		if use.Access != lang.Doc && !use.Imports {
			surplus[line{after.Moved(use.Path), use.At.Line}]--
		}
	}
	for _, use := range uses {
		if use.Access != lang.Doc && !use.Imports {
			surplus[line{use.Path, use.At.Line}]++
		}
	}
	for _, replacement := range renaming.Replacements {
		delete(surplus, line{after.Moved(replacement.Path), replacement.At.Line}) // It may have become a reference.
	}
	oldName := renaming.Symbols[0].Name
	refusal := refuse("the name %s is already in use, so the edit would change what some references resolve to", renaming.NewName)
	note := func(path string, use lang.Reference, sign int, message string) {
		key := line{path, use.At.Line}
		if surplus[key]*sign > 0 && len(refusal.Usages) < maxPlaces {
			refusal.Usages = append(refusal.Usages, placeOf(after.Root, use.Path, use.At, message, use.Text))
			surplus[key] = 0
		}
	}
	for _, use := range uses {
		note(use.Path, use, 1, fmt.Sprintf("this use of %s would resolve to the renamed %s", renaming.NewName, oldName))
	}
	for _, use := range renaming.Uses {
		note(after.Moved(use.Path), use, -1, fmt.Sprintf("%s would resolve to a different %s here", oldName, renaming.NewName))
	}
	if refusal.Usages == nil {
		return nil
	}
	return refusal
}

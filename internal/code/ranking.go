package code

import (
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/textindex"
	"sextant/internal/wordindex"
	"sextant/internal/workspace"
)

// An engine's search for each of thousands of declarations would take minutes, so uses are estimated from the text:
// they are the name's occurrences in code, in the files that also name the declaration's owner.

// shortlistFactor is how many declarations have their uses counted, for each that is wanted.
const shortlistFactor = 4

// RankedSymbol is a declaration, standing for its overloads too, with an estimate of its uses.
type RankedSymbol struct {
	lang.Symbol
	Uses int
}

type rankedCandidate struct {
	RankedSymbol
	// users are the files that may use it.
	users []*textindex.File
	// declarations counts its overloads, whose names are no uses.
	declarations int
}

// mostUsed returns up to limit types, and then up to limit functions, the most used of each first.
func mostUsed(ctx context.Context, view *workspace.View, declared []hit, limit int) ([]RankedSymbol, error) {
	index, err := indexOfNames(ctx, view, declared)
	if err != nil {
		return nil, err
	}
	var types, functions []*rankedCandidate
	known := map[string]*rankedCandidate{}
	for _, h := range declared {
		name := OverloadSetName(view.Project.Root, h.Symbol)
		if known[name] == nil {
			known[name] = &rankedCandidate{RankedSymbol: RankedSymbol{Symbol: h.Symbol}, users: likelyUsers(index, h)}
			if h.Kind.IsType() {
				types = append(types, known[name])
			} else {
				functions = append(functions, known[name])
			}
		}
		known[name].declarations++
	}
	var ranked []RankedSymbol
	for _, candidates := range [][]*rankedCandidate{types, functions} {
		slices.SortStableFunc(candidates, func(a, b *rankedCandidate) int { return len(b.users) - len(a.users) })
		candidates = candidates[:min(len(candidates), shortlistFactor*limit)]
		if err := countUses(ctx, view, candidates); err != nil {
			return nil, err
		}
		slices.SortStableFunc(candidates, func(a, b *rankedCandidate) int { return b.Uses - a.Uses })
		for _, candidate := range candidates[:min(len(candidates), limit)] {
			ranked = append(ranked, candidate.RankedSymbol)
		}
	}
	return ranked, nil
}

// indexOfNames returns the text files that contain any of the names, by word.
func indexOfNames(ctx context.Context, view *workspace.View, declared []hit) (wordindex.Index[*textindex.File], error) {
	names := map[string]bool{}
	for _, h := range declared {
		names[trimPrivatePrefix(h.Name)] = true
	}
	files, err := view.Texts.FilesContaining(ctx, slices.Collect(maps.Keys(names))...)
	byPath := map[string]*textindex.File{}
	for _, file := range files {
		byPath[file.Path] = file
	}
	return wordindex.Index[*textindex.File]{}.With(byPath), err
}

// likelyUsers returns the sources with a symbol's name that can reach it. They are in its folder or name its package
// or module, and for a method they name its type too.
func likelyUsers(index wordindex.Index[*textindex.File], h hit) []*textindex.File {
	qualifier := lang.ParseName(withoutParameters(h.ID)).Owner()
	owner := ""
	if h.Kind == lang.Method {
		owner = qualifier.Last()
		qualifier = qualifier.Owner()
	}
	folder := filepath.Dir(h.Path)
	return slices.DeleteFunc(slices.Clone(index.FilesContaining(trimPrivatePrefix(h.Name))), func(file *textindex.File) bool {
		_, words := file.Key()
		names := func(name string) bool {
			return !slices.ContainsFunc(text.Words(name), func(word string) bool { return !words.Has(word) })
		}
		seesModule := filepath.Dir(file.Path) == folder || names(qualifier.Last()) || names(filepath.Base(folder))
		return !h.snapshot.Language.Owns(file.Path) || !seesModule || !names(owner)
	})
}

// countUses reads each file once.
func countUses(ctx context.Context, view *workspace.View, candidates []*rankedCandidate) error {
	byFile := map[*textindex.File][]*rankedCandidate{}
	for _, candidate := range candidates {
		candidate.Uses = -candidate.declarations
		for _, file := range candidate.users {
			byFile[file] = append(byFile[file], candidate)
		}
	}
	var mu sync.Mutex // Guards the counts.
	var group safe.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for file, named := range byFile {
		group.Go(func() error {
			content, err := view.Texts.Read(file)
			if err != nil || ctx.Err() != nil {
				return ctx.Err() // An estimate can do without a file.
			}
			for _, candidate := range named {
				count := countInCode(content, candidate.Symbol)
				mu.Lock()
				candidate.Uses += count
				mu.Unlock()
			}
			return nil
		})
	}
	err := group.Wait()
	for _, candidate := range candidates {
		candidate.Uses = max(candidate.Uses, 0)
	}
	return err
}

// countInCode leaves out imports. Of a function's name it counts the calls, since variables often have such names.
func countInCode(content *textindex.Content, symbol lang.Symbol) int {
	scanned := content.Scan()
	count := 0
	for _, offset := range text.WordOffsets(scanned.MaskedLiterals, trimPrivatePrefix(symbol.Name)) {
		isTag := offset > 0 && strings.IndexByte("<@", content.Text[offset-1]) >= 0
		if symbol.Kind.IsType() && !scanned.InImport(offset) || isTag || scanned.FormAt(offset) != syntax.Mentioned {
			count++
		}
	}
	return count
}

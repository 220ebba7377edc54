package code

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"weak"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/textindex"
	"sextant/internal/workspace"
)

// UnusedSearch selects the declarations to judge.
type UnusedSearch struct {
	Filter
	// Kind is as in Search.
	Kind string
}

// Unused is the declarations that are proven to have no use.
type Unused struct {
	Completeness
	List []lang.Symbol
	// Undecided counts those with no reference that something may use all the same.
	Undecided int
}

// FindUnused returns the declarations of production code that nothing uses. A member of an unused type is not listed.
func FindUnused(ctx context.Context, project *workspace.Project, search UnusedSearch) (Unused, error) {
	selection, err := search.compile(project)
	if err != nil {
		return Unused{}, err
	}
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Unused) error {
		view.Texts.Prefetch(ctx)
		answer.Hint = selection.hint(view)
		answer.add(view.UnsupportedLanguageGaps(nil, selection.keepsPath)...)
		languages := view.Languages()
		if named := selection.pathPredicate(); named != nil {
			languages = slices.DeleteFunc(view.LanguagesWith(named), func(language *lang.Language) bool {
				return !view.HasFile(func(path string) bool { return named(path) && language.Owns(path) })
			})
		}
		languages = slices.DeleteFunc(slices.Clone(languages), func(language *lang.Language) bool {
			return !answer.canJudge(project.Root, language)
		})
		declared, err := declarationsIn(ctx, view, languages, selection.keepsPath, &answer.Completeness)
		if err != nil {
			return err
		}
		return answer.judge(ctx, view, slices.DeleteFunc(declared, func(h hit) bool { return !isKind(h.Kind, search.Kind) }))
	})
}

// canJudge adds a gap for a language whose implicit uses are not known.
func (c *Completeness) canJudge(root string, language *lang.Language) bool {
	if language.MayBeUsedUnnamed == nil {
		c.add(lang.Gap{Path: root, Reason: "Sextant cannot prove a declaration unused in " + language.Title})
	}
	return language.MayBeUsedUnnamed != nil
}

// judge examines declarations for as long as the call has time. Those whose names are in the fewest files come first.
func (u *Unused) judge(ctx context.Context, view *workspace.View, declared []hit) error {
	declared = slices.DeleteFunc(declared, func(h hit) bool {
		isNamed := h.ID != "" && h.Name != "_" && !h.Embedded && !h.Constructs() && h.Kind != lang.Package
		return !isNamed || h.Test || h.Generated || h.Library
	})
	index, err := indexOfNames(ctx, view, declared)
	if err != nil {
		return err
	}
	for i, h := range declared {
		declared[i].grade = len(index.FilesContaining(trimPrivatePrefix(h.Name)))
	}
	slices.SortStableFunc(declared, func(a, b hit) int { return a.grade - b.grade })
	shorter, cancel := reserveThirdOfDeadline(ctx)
	defer cancel()
	for i, h := range declared {
		err := u.examine(shorter, view, h, index.FilesContaining(trimPrivatePrefix(h.Name)))
		if shorter.Err() != nil && ctx.Err() == nil {
			reason := "there was no time to look for uses of " + text.Count(len(declared)-i, "declaration") + "; call again to go on"
			u.add(lang.Gap{Path: view.Project.Root, Reason: reason})
			break
		}
		if err != nil {
			return err
		}
	}
	slices.SortStableFunc(u.List, compareSymbols)
	u.List = outermost(u.List)
	return nil
}

func (u *Unused) examine(ctx context.Context, view *workspace.View, h hit, files []*textindex.File) error {
	used := workspace.State[usedDeclarations](view.Project).in(h.snapshot)
	if _, known := used.Load(keyOf(h.Symbol)); known {
		return nil
	}
	isUsed, err := hasReference(ctx, view, h, files)
	if err != nil {
		return err
	}
	var group lang.OverrideGroupResult
	if !isUsed {
		if group, err = overrideGroupOf(ctx, h.snapshot, []lang.Symbol{h.Symbol}); err != nil {
			return err
		}
	}
	if isUsed || len(group.Inherited) > 0 || isUsedOutside(group.Uses, h.Symbol) {
		used.Store(keyOf(h.Symbol), true)
		return nil
	}
	proven, err := u.prove(ctx, view, h, group)
	if proven {
		u.List = append(u.List, h.Symbol)
	} else if err == nil {
		u.Undecided++
	}
	return err
}

// hasReference resolves a few occurrences of a name, the nearest first. That shows most declarations to be used, at a
// small part of the cost of a search.
func hasReference(ctx context.Context, view *workspace.View, h hit, files []*textindex.File) (bool, error) {
	const maxTries = 4
	distance := func(file *textindex.File) int {
		return slices.Index([]bool{file.Path == h.Path, filepath.Dir(file.Path) == filepath.Dir(h.Path), true}, true)
	}
	tries := 0
	for _, file := range slices.SortedStableFunc(slices.Values(files),
		func(a, b *textindex.File) int { return distance(a) - distance(b) }) {
		content, err := view.Texts.Read(file)
		if err != nil || view.Project.LanguageOf(file.Path) != h.snapshot.Language {
			continue
		}
		outline, err := outlineOf(ctx, h.snapshot, file.Path)
		if err != nil {
			continue // The search will say what is wrong with the file.
		}
		for _, offset := range text.WordOffsets(content.Scan().MaskedLiterals, h.Name) {
			use := lang.Reference{Path: file.Path, At: content.AtByte(offset)}
			use.Declares = slices.ContainsFunc(outline.items, func(other lang.Symbol) bool { return other.At == use.At })
			use.Enclosing = Declared{Outline: outline.items}.Around(use.At.Line).ID
			if !isUsedOutside([]lang.Reference{use}, h.Symbol) {
				continue
			}
			meant, err := symbolsAt(ctx, h.snapshot, location{use.Path, use.At})
			if tries++; containsSymbol(meant, h.Symbol) || err != nil || tries == maxTries {
				return containsSymbol(meant, h.Symbol), err
			}
		}
	}
	return false, nil
}

// symbolsAt returns nothing for a name in a file that the engine does not compile.
func symbolsAt(ctx context.Context, snapshot *workspace.Snapshot, name location) ([]lang.Symbol, error) {
	key := workspace.KeyOf("symbols at", name.path, name.at)
	symbols, err := workspace.Query(ctx, snapshot, key, func(ctx context.Context, engine lang.Engine) ([]lang.Symbol, error) {
		return engine.SymbolsAt(ctx, name.path, name.at)
	})
	if fault.Is(err, fault.Unsupported, fault.NotFound) {
		return nil, nil
	}
	return symbols, err
}

// isUsedOutside disregards declarations, links in comments, and the uses within a symbol or its members.
func isUsedOutside(uses []lang.Reference, symbol lang.Symbol) bool {
	return slices.ContainsFunc(uses, func(use lang.Reference) bool {
		inMember := symbol.Kind.IsType() && strings.HasPrefix(use.Enclosing, symbol.ID+"#")
		return !use.Declares && use.Access != lang.Doc && !inMember && !covers(symbol, use.Path, use.At)
	})
}

func covers(symbol lang.Symbol, path string, at text.Position) bool {
	return symbol.Path == path && symbol.Extent.Contains(at)
}

// prove reports whether nothing at all can use a declaration that has no reference. It adds the gaps that leave that open.
func (u *Unused) prove(ctx context.Context, view *workspace.View, h hit, group lang.OverrideGroupResult) (bool, error) {
	// An override or an implementation stands and falls with others, and may be one for a caller elsewhere.
	if len(group.Symbols) > 1 || slices.ContainsFunc(group.Gaps, func(gap lang.Gap) bool { return gap.Implicit }) {
		return false, nil
	}
	q := query{language: h.snapshot.Language, symbol: h.Symbol, uses: group.Uses, gaps: slices.Clone(group.Gaps)}
	others, gaps, err := newOccurrences(view).account(ctx, q, compiledFilter{root: view.Project.Root})
	if err != nil {
		return false, err
	}
	u.add(gaps...)
	mayBeRead := slices.ContainsFunc(others.Mentions, func(m Mention) bool {
		return m.rank < commentRank && !covers(h.Symbol, m.Path, m.At)
	})
	if len(gaps) > 0 || len(others.Possible) > 0 || mayBeRead {
		return false, nil
	}
	key := workspace.KeyOf("used unnamed", keyOf(h.Symbol))
	mayBeUsed, err := workspace.Query(ctx, h.snapshot, key, func(ctx context.Context, engine lang.Engine) (bool, error) {
		return mayBeUsedUnnamed(ctx, engine, h.snapshot.Language, h.Symbol)
	})
	return err == nil && !mayBeUsed, err
}

// mayBeUsedUnnamed reports whether a runtime or a framework may reach a declaration, or one inside it.
func mayBeUsedUnnamed(ctx context.Context, engine lang.Engine, language *lang.Language, symbol lang.Symbol) (bool, error) {
	outline, _, err := engine.Outline(ctx, symbol.Path)
	if err != nil {
		return true, err
	}
	inner := slices.DeleteFunc(slices.Clone(outline), func(member lang.Symbol) bool { return !isInside(member, symbol) })
	for _, part := range append(inner, symbol) {
		if reviewer, can := engine.(lang.DeletionReviewer); can {
			if effect, err := reviewer.DeletionEffect(ctx, part); effect != "" || err != nil {
				return true, err
			}
		}
	}
	source, err := engine.Source(ctx, symbol.Path)
	if err != nil {
		return true, err
	}
	isEntryPoint := func(pattern lang.EntryPattern) bool {
		return pattern.Word == "main" && pattern.Text.MatchString(source.Document.Slice(symbol.Extent))
	}
	if slices.ContainsFunc(language.EntryPoints, isEntryPoint) {
		return true, nil
	}
	unreferenced := lang.Unreferenced{Symbol: symbol, Source: source.Document.Text, Text: source.Document.Slice(symbol.Extent)}
	if language.MayBeUsedUnnamed(unreferenced) {
		return true, nil // The hierarchy can only add reasons.
	}
	for _, owner := range slices.Backward(outline) {
		if owner.Kind.IsType() && (owner.At == symbol.At || isInside(symbol, owner)) {
			subtypes, gaps, err := engine.Hierarchy(ctx, owner, lang.Subtypes)
			if err != nil && !fault.Is(err, fault.Unsupported, fault.InvalidArgument) {
				return true, err
			}
			unreferenced.HasSubtypes = len(subtypes)+len(gaps) > 0
			supertypes, gaps, err := engine.Hierarchy(ctx, owner, lang.Supertypes)
			if len(gaps) > 0 || err != nil && !fault.Is(err, fault.Unsupported, fault.InvalidArgument) {
				return true, err
			}
			for _, supertype := range supertypes {
				if supertype.Symbol.Library {
					unreferenced.LibraryBases = append(unreferenced.LibraryBases, supertype.Symbol)
				}
			}
			break
		}
	}
	return language.MayBeUsedUnnamed(unreferenced), nil
}

// isInside reports whether a declaration is written within another.
func isInside(inner, outer lang.Symbol) bool {
	return inner.Depth > outer.Depth && covers(outer, inner.Path, inner.At)
}

// outermost drops the declarations that are members of another in the list.
func outermost(symbols []lang.Symbol) []lang.Symbol {
	owners := slices.DeleteFunc(slices.Clone(symbols), func(symbol lang.Symbol) bool { return symbol.Kind.IsCallable() })
	return slices.DeleteFunc(slices.Clone(symbols), func(symbol lang.Symbol) bool {
		return slices.ContainsFunc(owners, func(owner lang.Symbol) bool {
			return isInside(symbol, owner) || owner.Kind.IsType() && strings.HasPrefix(symbol.ID, owner.ID+"#")
		})
	})
}

// usedDeclarations remembers what has been found to have references, so that a call that ran out of time can go on.
type usedDeclarations struct {
	mu         sync.Mutex // Guards byLanguage.
	byLanguage map[*lang.Language]usedInSnapshot
}

type usedInSnapshot struct {
	snapshot weak.Pointer[workspace.Snapshot]
	keys     *sync.Map
}

// in returns the set for one state of the disk, and forgets the state before.
func (u *usedDeclarations) in(snapshot *workspace.Snapshot) *sync.Map {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byLanguage == nil {
		u.byLanguage = map[*lang.Language]usedInSnapshot{}
	}
	if u.byLanguage[snapshot.Language].snapshot != weak.Make(snapshot) {
		u.byLanguage[snapshot.Language] = usedInSnapshot{weak.Make(snapshot), &sync.Map{}}
	}
	return u.byLanguage[snapshot.Language].keys
}

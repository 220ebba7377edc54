package code

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/textindex"
	"sextant/internal/workspace"
)

const (
	// maxSearched bounds the declarations whose users one review looks for.
	maxSearched = 100
	// maxResolvedNames bounds the occurrences of one removed name that are resolved one by one.
	maxResolvedNames = 200
)

// toSearch returns the changes that may have users. Those that the review shows come first, and the additions last.
func (r *languageReview) toSearch(ctx context.Context, changes []DeclarationChange) ([]DeclarationChange, error) {
	seen := map[string]bool{}
	searched := slices.DeleteFunc(slices.Concat(r.Declarations, changes), func(change DeclarationChange) bool {
		repeated := seen[change.Old.ID]
		seen[change.Old.ID] = true
		return change.Change == Added || repeated
	})
	added, err := r.mayCapture(ctx)
	searched = append(searched, added...)
	if len(searched) > maxSearched {
		reason := "the users of " + text.Count(len(searched)-maxSearched, "more declaration") + " are not searched; narrow `paths`"
		r.add(lang.Gap{Path: searched[maxSearched].Symbol.Path, Reason: reason})
	}
	return searched[:min(len(searched), maxSearched)], err
}

// mayCapture returns the additions that an untouched source may now use, as it may an overload or an override.
func (r *languageReview) mayCapture(ctx context.Context) ([]DeclarationChange, error) {
	added := slices.DeleteFunc(slices.Clone(r.Declarations), func(change DeclarationChange) bool { return change.Change != Added })
	var declared []hit
	for _, change := range added {
		declared = append(declared, hit{Symbol: change.Symbol, snapshot: r.snapshot})
	}
	index, err := indexOfNames(ctx, r.view, declared)
	if err != nil {
		return nil, err
	}
	isUntouchedSource := func(file *textindex.File) bool {
		return !r.diff.touches(file.Path) && r.view.Project.LanguageOf(file.Path) == r.snapshot.Language
	}
	return slices.DeleteFunc(added, func(change DeclarationChange) bool {
		files := index.FilesContaining(trimPrivatePrefix(change.Symbol.Name))
		return !change.Symbol.Constructs() && !slices.ContainsFunc(files, isUntouchedSource)
	}), nil
}

// addUnnamedUsers adds gaps for the users of a change that do not spell its name.
func (r *languageReview) addUnnamedUsers(change DeclarationChange, group lang.OverrideGroupResult) {
	if change.Change != Added && len(group.Inherited) > 0 && !change.Symbol.Constructs() {
		reason := change.Old.ID + " overrides " + group.Inherited[0].ID +
			", and the calls that a library or the language makes are not listed"
		r.add(lang.Gap{Path: change.Symbol.Path, Reason: reason})
	}
	for _, gap := range group.Gaps {
		if gap.Nameless && (!gap.Local || !r.diff.touches(gap.Path)) {
			r.add(gap)
		}
	}
}

// addUsers takes those of an old declaration from the base, where every use still resolved.
// Its positions hold for the files that are untouched.
func (r *languageReview) addUsers(ctx context.Context, searched []DeclarationChange, base baseState) error {
	untouched := compiledFilter{root: r.view.Project.Root, only: func(path string) bool { return !r.diff.touches(path) }}
	o := newOccurrences(r.view)
	seen := map[location]bool{}
	for _, change := range r.Declarations {
		if change.Symbol.Embedded {
			reason := "the uses of the members that " + change.Symbol.ID + " promotes are not listed, and may now bind to others"
			r.add(lang.Gap{Path: change.Symbol.Path, Reason: reason})
		}
	}
	for _, change := range searched {
		group, isKnown := base.uses[change.Old.ID]
		var err error
		if !isKnown && change.Change == Removed {
			if err := r.addUnresolved(ctx, o, change.Old); err != nil {
				return err
			}
			continue
		}
		if !isKnown {
			key := workspace.KeyOf("users", keyOf(change.Symbol))
			group, err = workspace.Query(ctx, r.snapshot, key, func(ctx context.Context, engine lang.Engine) (lang.OverrideGroupResult, error) {
				return usersOf(ctx, engine, []lang.Symbol{change.Symbol})
			})
		}
		if err != nil {
			return err
		}
		r.addUnnamedUsers(change, group)
		of := change.Old
		if change.Change == Added {
			of = change.Symbol
		}
		for _, use := range group.Uses {
			if here := (location{use.Path, use.At}); !r.diff.touches(use.Path) && !seen[here] {
				seen[here] = true
				r.Users = append(r.Users, User{use, of})
			}
		}
		q := query{language: r.snapshot.Language, symbol: group.Symbols[0], uses: group.Uses}
		q.gaps = slices.DeleteFunc(slices.Clone(group.Gaps), func(gap lang.Gap) bool { return gap.Nameless })
		if _, err := r.accountFor(ctx, o, q, untouched); err != nil {
			return err
		}
	}
	return nil
}

// addUnresolved stands in for a search of the base: a name that now refers to nothing may have meant what is gone.
func (r *languageReview) addUnresolved(ctx context.Context, o *occurrences, removed lang.Symbol) error {
	name := trimPrivatePrefix(removed.Name)
	if err := o.include(ctx, name); err != nil {
		return err
	}
	asked := 0
	for _, path := range o.paths() {
		if r.diff.touches(path) || r.view.Project.LanguageOf(path) != r.snapshot.Language {
			continue
		}
		content := o.files[path]
		for _, m := range occurrencesIn(path, content.Document, []lang.Spelling{{Word: name}}) {
			if content.Scan().KindAt(m.Offset) != syntax.Code {
				continue
			}
			if asked++; asked > maxResolvedNames {
				r.add(lang.Gap{Path: path, Reason: "the search for users of " + removed.ID + " stopped here"})
				return nil
			}
			resolves, err := r.resolves(ctx, o, location{path, m.at})
			if err != nil {
				return err
			}
			if !resolves {
				r.addPossible(PossibleUse{m.match(), "it no longer resolves, and may have meant " + removed.ID})
			}
		}
	}
	return nil
}

// resolves reports whether a name refers to a declaration. A failed import is none.
func (r *languageReview) resolves(ctx context.Context, o *occurrences, name location) (bool, error) {
	symbols, err := symbolsAt(ctx, r.snapshot, name)
	return slices.ContainsFunc(symbols, func(symbol lang.Symbol) bool {
		content := o.files[symbol.Path]
		return content == nil || !content.Scan().IsImportOrExport(content.ByteOffset(symbol.At))
	}), err
}

// findUnused judges what is new, and whatever is named in a line that is gone.
func (r *languageReview) findUnused(ctx context.Context, changes []DeclarationChange) ([]lang.Symbol, error) {
	if len(r.sources) == 0 || !r.canJudge(r.view.Project.Root, r.snapshot.Language) {
		return nil, nil
	}
	names := r.droppedNames()
	key := workspace.KeyOf("declared", names)
	declared, err := workspace.Query(ctx, r.snapshot, key, func(ctx context.Context, engine lang.Engine) (partialList[lang.Symbol], error) {
		return withGaps(engine.Declarations(ctx, names, false))
	})
	if err != nil {
		return nil, err
	}
	symbols := slices.Clone(declared.items)
	for _, change := range changes {
		if change.Change == Added && !containsSymbol(symbols, change.Symbol) {
			symbols = append(symbols, change.Symbol)
		}
	}
	var candidates []hit
	for _, symbol := range symbols {
		if r.selection.keepsPath(symbol.Path) {
			candidates = append(candidates, hit{Symbol: symbol, snapshot: r.snapshot})
		}
	}
	var unused Unused
	err = unused.judge(ctx, r.view, candidates)
	r.add(unused.Gaps...)
	return unused.List, err
}

// droppedNames returns the names in the lines of code that are gone.
func (r *languageReview) droppedNames() []string {
	names := map[string]bool{}
	for _, source := range r.sources {
		if source.old.document == nil {
			continue
		}
		kept := map[string]int{}
		if source.now.document != nil {
			for line := range strings.Lines(source.now.scanned.MaskedLiterals) {
				kept[strings.TrimSpace(line)]++
			}
		}
		for line := range strings.Lines(source.old.scanned.MaskedLiterals) {
			line = strings.TrimSpace(line)
			if kept[line]--; kept[line] < 0 {
				for _, word := range text.Words(line) {
					names[word] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// addUnused drops what the base did not use either.
func (r *languageReview) addUnused(unused []lang.Symbol, base baseState) {
	for _, symbol := range unused {
		group, wasSearched := base.uses[symbol.ID]
		// With a file of the base missing, a use may be too.
		wasUnused := wasSearched && !base.lacksFiles && !isUsedOutside(group.Uses, group.Symbols[0])
		if !wasUnused {
			r.Unused = append(r.Unused, symbol)
		}
	}
}

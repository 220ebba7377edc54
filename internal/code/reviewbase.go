package code

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// A baseState is what an engine says with the base's sources as overlays.
type baseState struct {
	problems lang.Problems
	// whyNoProblems says why the problems are not those of the base, if they are not.
	whyNoProblems string
	// lacksFiles is set if deleted sources could not be put back.
	lacksFiles bool
	// uses has those of the declarations that could be searched there, by their ID.
	uses map[string]lang.OverrideGroupResult
}

// askAtBase checks the base, and searches it for the uses of some declarations.
//
// Most engines take only new text for existing files. A new file is then cut off at its first declaration, and a
// deleted one stays missing.
func (r *languageReview) askAtBase(ctx context.Context, searched []DeclarationChange, unused []lang.Symbol) (baseState, error) {
	symbols := slices.Clone(unused)
	for _, change := range searched {
		if change.Change != Added {
			symbols = append(symbols, change.Old)
		}
	}
	ask := func(overlay text.Overlay) (baseState, error) {
		key := workspace.KeyOf("base", r.diff.commit, slices.Sorted(maps.Keys(overlay)), keyOf(symbols...))
		return workspace.WithOverlay(ctx, r.snapshot, key, overlay, func(ctx context.Context, engine lang.Engine) (baseState, error) {
			return searchBase(ctx, engine, symbols)
		})
	}
	whole, partial, deleted := r.overlays()
	var base baseState
	var err error
	if len(whole) > 0 {
		base, err = ask(whole)
	}
	if errors.Is(err, workspace.ErrNeedsDisk) {
		symbols = slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return !text.Exists(symbol.Path) })
		base, err = ask(partial)
		if deleted != "" {
			base.lacksFiles = true
			base.whyNoProblems = text.Relative(r.view.Project.Root, deleted) + " is deleted, and the base cannot be checked without it"
		}
	}
	if errors.Is(err, workspace.ErrNeedsDisk) {
		return baseState{whyNoProblems: r.snapshot.Language.EngineName + " checks only what is on disk"}, nil
	}
	if len(whole) == 0 {
		base.problems, err = r.snapshot.Problems(ctx, false)
	}
	if input := r.changedInput(); input != "" {
		base.whyNoProblems = text.Relative(r.view.Project.Root, input) + " has changed, and the base cannot be checked with its old content"
	}
	return base, err
}

// overlays returns the base's sources, those of them that an engine can take as new text, and one that it cannot.
func (r *languageReview) overlays() (whole, partial text.Overlay, deleted string) {
	whole = text.Overlay{}
	partial = text.Overlay{}
	tracked := r.view.Files()
	for _, path := range r.diff.changed {
		old, isSource := r.diff.old[path]
		_, isTracked := slices.BinarySearch(tracked, path)
		switch {
		case !isSource || r.view.Project.LanguageOf(path) != r.snapshot.Language:
		case isTracked && old == nil:
			whole[path] = nil
			partial[path] = r.headerOf(path)
		case isTracked:
			whole[path] = old
			partial[path] = old
		case old != nil && !text.Exists(path):
			whole[path] = old
			deleted = path
		}
	}
	return whole, partial, deleted
}

// headerOf returns the lines of a new file before its first declaration, such as its package clause.
func (r *languageReview) headerOf(path string) []byte {
	at := slices.IndexFunc(r.sources, func(source sourceChange) bool { return source.path == path })
	if at < 0 {
		return []byte{}
	}
	now := r.sources[at].now
	end := len(now.document.Text)
	if len(now.symbols) > 0 {
		end = now.document.ByteOffset(text.Position{Line: now.symbols[0].Extent.Start.Line, Column: 1})
	}
	return append([]byte{}, now.document.Text[:end]...)
}

// changedInput returns a changed file that is no source but may cause an error in one, or "".
func (r *languageReview) changedInput() string {
	language := r.snapshot.Language
	for _, path := range r.diff.changed {
		_, isSource := r.diff.old[path]
		mayBeEmbedded := !text.Exists(path) && !slices.Contains(proseExtensions, filepath.Ext(path))
		if !isSource && (language.Owns(path) || mayBeEmbedded || filepath.Ext(path) == ".json") {
			return path
		}
	}
	return ""
}

// searchBase runs with the overlays in place. It finds each declaration again, since its position may be another there.
func searchBase(ctx context.Context, engine lang.Engine, symbols []lang.Symbol) (base baseState, err error) {
	base.uses = map[string]lang.OverrideGroupResult{}
	if base.problems, err = engine.Problems(ctx, false); err != nil {
		return base, err
	}
	for _, symbol := range symbols {
		declared, _, err := engine.Declarations(ctx, []string{symbol.Name}, false)
		if err != nil {
			return base, err
		}
		declared = slices.DeleteFunc(slices.Clone(declared), func(other lang.Symbol) bool { return other.ID != symbol.ID })
		if len(declared) == 0 {
			continue
		}
		if base.uses[symbol.ID], err = usersOf(ctx, engine, declared); err != nil {
			return base, err
		}
	}
	return base, nil
}

// usersOf is findOverrideGroup, with the uses of classes for a constructor that calls do not name, and with Nameless
// gaps for the lambdas that implement a method.
func usersOf(ctx context.Context, engine lang.Engine, symbols []lang.Symbol) (group lang.OverrideGroupResult, err error) {
	symbol := symbols[0]
	if symbol.Constructs() && symbol.Kind != lang.Constructor {
		classes, gaps, err := constructedBy(ctx, engine, symbol)
		if err != nil {
			return group, err
		}
		if classes != nil {
			group, err = findOverrideGroup(ctx, engine, classes)
			group.Gaps = append(group.Gaps, gaps...)
			return group, err
		}
	}
	if group, err = findOverrideGroup(ctx, engine, symbols); err != nil || symbol.Kind != lang.Method {
		return group, err
	}
	_, gaps, err := engine.Implementations(ctx, symbol, lang.Subtypes)
	if fault.Is(err, fault.Unsupported, fault.InvalidArgument) {
		return group, nil
	}
	group.Gaps = append(group.Gaps, slices.DeleteFunc(gaps, func(gap lang.Gap) bool { return !gap.Nameless })...)
	return group, err
}

// constructedBy returns the class of a constructor, and the subclasses that declare none of its name.
func constructedBy(ctx context.Context, engine lang.Engine, constructor lang.Symbol) ([]lang.Symbol, []lang.Gap, error) {
	isMember := func(member, owner lang.Symbol) bool { return owner.Depth == member.Depth-1 && isInside(member, owner) }
	outline, _, err := engine.Outline(ctx, constructor.Path)
	at := slices.IndexFunc(outline, func(owner lang.Symbol) bool { return isMember(constructor, owner) })
	if err != nil || at < 0 {
		return nil, nil, err
	}
	classes := []lang.Symbol{outline[at]}
	subtypes, gaps, err := engine.Hierarchy(ctx, outline[at], lang.Subtypes)
	if err != nil && !fault.Is(err, fault.Unsupported, fault.InvalidArgument) {
		return nil, nil, err
	}
	for _, subtype := range subtypes {
		if subtype.Symbol.Library {
			continue
		}
		members, _, err := engine.Outline(ctx, subtype.Symbol.Path)
		if err != nil {
			return nil, nil, err
		}
		if !slices.ContainsFunc(members, func(m lang.Symbol) bool { return m.Name == constructor.Name && isMember(m, subtype.Symbol) }) {
			classes = append(classes, subtype.Symbol)
		}
	}
	return classes, gaps, nil
}

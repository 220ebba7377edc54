package code

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// maxContextWidth keeps generated code from flooding an answer.
const maxContextWidth = 300

// ReferenceSearch is a search for the uses of a symbol.
type ReferenceSearch struct {
	Target
	Filter
	// Access is lang.Read or lang.Write, or empty for all.
	Access             lang.Access
	IncludeDeclaration bool
	ContextLines       int
	// Offsets requests the offset and length of each match.
	Offsets bool
}

// Match is a reference, with the lines around it if they were asked for.
type Match struct {
	lang.Reference
	Context string
	// Offset and Length count UTF-16 units.
	Offset, Length int
}

// References is the uses of a symbol and its overloads.
type References struct {
	Completeness
	Symbols []lang.Symbol
	Matches []Match
	// Reads and Writes count all accesses, including the initializer, whatever kind was requested. They apply
	// only to a symbol that holds a value.
	Reads, Writes int
	// Mentions and Unrelated are the other occurrences of the name. With the matches and the possible uses,
	// they account for all of them.
	Mentions  []Mention
	Unrelated int
}

// FindReferences returns each place that names the target, once.
func FindReferences(ctx context.Context, project *workspace.Project, search ReferenceSearch, window Window) (References, error) {
	selection, err := search.compile(project)
	if err != nil {
		return References{}, err
	}
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *References) error {
		view.AcceptSaved()
		view.Texts.Prefetch(ctx)
		resolution, err := resolve(ctx, view, search.Target, &answer.Completeness)
		if err != nil {
			return err
		}
		first := resolution.symbols[0]
		if search.Access != "" && !first.Kind.HoldsValue() {
			return fault.New(fault.InvalidArgument,
				"%s is a %s, but `accessKind` applies only to fields and variables",
				OverloadSetName(project.Root, first), first.Kind).
				WithHint("Omit `accessKind`.")
		}
		answer.Symbols = resolution.symbols
		q := query{language: resolution.snapshot.Language, symbol: first}
		for _, symbol := range resolution.symbols {
			uses, err := workspace.CachedQuery(
				ctx,
				resolution.snapshot,
				workspace.KeyOf("references", selection.libraries(), keyOf(symbol)),
				func(ctx context.Context, engine lang.Engine) (partialList[lang.Reference], error) {
					return withGaps(engine.References(ctx, symbol, selection.libraries()))
				},
			)
			if err != nil {
				return err
			}
			q.uses = append(q.uses, uses.items...)
			q.gaps = append(q.gaps, uses.gaps...)
		}
		others, err := answer.accountFor(ctx, newOccurrences(view), q, selection)
		if err != nil {
			return err
		}
		answer.Mentions = others.Mentions
		answer.Unrelated = others.Unrelated
		answer.collect(q.uses, search, selection)
		answer.Hint = cmp.Or(selection.hint(view), answer.Hint)
		from, to := window(len(answer.Matches))
		return addContext(ctx, resolution.snapshot, answer.Matches[from:to], search)
	})
}

// accountFor classifies the occurrences of a symbol within a filter, and adds the gaps and the possible uses to an answer.
func (c *Completeness) accountFor(ctx context.Context, o *occurrences, q query, selection compiledFilter) (Accounting, error) {
	others, gaps, err := o.account(ctx, q, selection)
	if err != nil {
		return Accounting{}, err
	}
	c.add(selection.relevant(gaps)...)
	c.addPossible(others.Possible...)
	return others, nil
}

// unindexedGaps returns the gaps common to every search for uses of a language's symbols.
func unindexedGaps(view *workspace.View, language *lang.Language, selection compiledFilter) []lang.Gap {
	return append(selection.relevant(view.SkippedPaths(language)), view.UnsupportedLanguageGaps(append([]string{}, language.ReferencedFrom...), selection.keepsPath)...)
}

func (r *References) collect(all []lang.Reference, search ReferenceSearch, selection compiledFilter) {
	slices.SortStableFunc(all, func(a, b lang.Reference) int {
		return cmp.Or(rank(a.Library, a.Test)-rank(b.Library, b.Test), strings.Compare(a.Path, b.Path), a.At.Compare(b.At))
	})
	for _, reference := range slices.CompactFunc(all, func(a, b lang.Reference) bool { return a.Path == b.Path && a.At == b.At }) {
		if !selection.keeps(reference.Path, reference.Library && !reference.Declares, reference.Test) {
			continue
		}
		is := func(access lang.Access) bool { return reference.Access == access || reference.Access == lang.ReadWrite }
		if is(lang.Read) {
			r.Reads++
		}
		if is(lang.Write) {
			r.Writes++
		}
		if (search.IncludeDeclaration || !reference.Declares) && (search.Access == "" || is(search.Access)) {
			r.Matches = append(r.Matches, Match{Reference: reference})
		}
	}
}

func addContext(ctx context.Context, snapshot *workspace.Snapshot, matches []Match, search ReferenceSearch) error {
	if search.ContextLines == 0 && !search.Offsets {
		return nil
	}
	var document *text.Document
	for i, match := range matches {
		if i == 0 || match.Path != matches[i-1].Path {
			source, err := sourceOf(ctx, snapshot, match.Path)
			if err != nil {
				return err
			}
			document = source.Document
		}
		if document == nil {
			continue
		}
		if search.ContextLines > 0 {
			matches[i].Context = linesAround(document, match.At.Line, search.ContextLines)
		}
		word, start := document.WordAt(match.At)
		matches[i].Offset = document.UTF16Offset(start)
		start.Column += utf8.RuneCountInString(word)
		matches[i].Length = document.UTF16Offset(start) - matches[i].Offset
	}
	return nil
}

func linesAround(document *text.Document, middle, count int) string {
	var around []string
	for line := max(middle-count, 1); line <= min(middle+count, document.LineCount()); line++ {
		around = append(around, text.Cut(document.Line(line), maxContextWidth))
	}
	return strings.Join(around, "\n")
}

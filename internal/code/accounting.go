package code

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/textindex"
)

// Every occurrence of a symbol's spellings is in exactly one class: a reference, unrelated, a mention, or
// a possible use. In code, possible use is the default, and anything else needs an engine's evidence.

// PossibleUse is an occurrence in code that may refer to a symbol.
type PossibleUse struct {
	TextMatch
	Reason string
}

// Accounting is the classes of the occurrences that are not references.
type Accounting struct {
	Possible []PossibleUse
	// Mentions has the likeliest to matter first.
	Mentions  []Mention
	Unrelated int
}

// A query is a symbol, with what an engine has found out about its uses.
type query struct {
	language *lang.Language
	symbol   lang.Symbol
	uses     []lang.Reference
	gaps     []lang.Gap
	// isPath is set if the name is that of a file, which some languages import by a string.
	isPath bool
}

// isLocal reports whether only the declaring file, and those that the engine names, can refer to the symbol.
func (q query) isLocal() bool { return q.symbol.ID == "" && !q.symbol.Kind.IsMember() }

// spellings begins with the symbol's own name.
func spellings(language *lang.Language, symbol lang.Symbol) []lang.Spelling {
	all := []lang.Spelling{{Word: strings.TrimLeft(symbol.Name, "#~")}}
	if language.Spellings != nil && symbol.ID != "" && !symbol.Library {
		all = append(all, language.Spellings(symbol)...)
	}
	return all
}

// An occurrence is a place where a spelling stands.
type occurrence struct {
	lang.Occurrence
	at       text.Position
	spelling lang.Spelling
	// derived is set if the spelling is not the symbol's own name.
	derived bool
}

func (m occurrence) match() TextMatch {
	return TextMatch{Path: m.Path, At: m.at, Matched: m.spelling.Word, Text: m.Document.ExcerptAt(m.Offset)}
}

// occurrencesIn returns the occurrences of some spellings in a file, in order. It leaves their Kind unset.
func occurrencesIn(path string, document *text.Document, spellings []lang.Spelling) []occurrence {
	var found []occurrence
	for i, spelling := range spellings {
		for _, offset := range offsetsOf(spelling, document.Text) {
			at := lang.Occurrence{Path: path, Document: document, Offset: offset, End: offset + len(spelling.Word)}
			found = append(found, occurrence{Occurrence: at, spelling: spelling, derived: i > 0})
		}
	}
	slices.SortStableFunc(found, func(a, b occurrence) int { return a.Offset - b.Offset })
	found = slices.CompactFunc(found, func(a, b occurrence) bool { return a.Offset == b.Offset })
	offsets := make([]int, len(found))
	for i, m := range found {
		offsets[i] = m.Offset
	}
	for i, at := range document.PositionsOf(offsets) {
		found[i].at = at
	}
	return found
}

func offsetsOf(spelling lang.Spelling, content string) []int {
	if spelling.Within == nil {
		return text.GrepOffsets(content, spelling.Word)
	}
	var offsets []int
	for _, word := range text.WordsAround(content, spelling.Word) {
		if groups := spelling.Within.FindStringSubmatchIndex(content[word[0]:word[1]]); groups != nil {
			offsets = append(offsets, word[0]+groups[2])
		}
	}
	return offsets
}

// account classifies the occurrences of a symbol in the files that a filter keeps. It also returns the gaps
// of the search, other than those that it has turned into possible uses.
func (o *occurrences) account(ctx context.Context, q query, selection compiledFilter) (Accounting, []lang.Gap, error) {
	all := spellings(q.language, q.symbol)
	if err := o.includeFor(ctx, q, all); err != nil {
		return Accounting{}, nil, err
	}
	project := o.view.Project
	if !q.isLocal() {
		// A language without an engine needs no gap: its occurrences are possible uses.
		q.gaps = slices.Concat(q.gaps, slices.DeleteFunc(unindexedGaps(o.view, q.language, selection), func(gap lang.Gap) bool {
			own := project.LanguageOf(gap.Path)
			return own != nil && own.Start == nil
		}))
	}
	keeps := selection.keeper(project)
	c := newClassifier(o, q)
	for _, path := range o.paths() {
		if err := ctx.Err(); err != nil {
			return Accounting{}, nil, err
		}
		if (!q.isLocal() || c.named[path]) && keeps(path) {
			c.classifyFile(path, all)
		}
	}
	c.addRemainingDoubts()
	if !q.isLocal() {
		absent, gaps := outsideSparseCheckout(ctx, project, q.language, all[0].Word)
		c.result.Possible = append(c.result.Possible, absent...)
		c.gaps = append(c.gaps, gaps...)
	}
	c.result.Possible = slices.DeleteFunc(c.result.Possible, func(use PossibleUse) bool { return !keeps(use.Path) })
	c.result.sort()
	return c.result, c.gaps, nil
}

func (o *occurrences) includeFor(ctx context.Context, q query, all []lang.Spelling) error {
	var words, parts []string
	for _, spelling := range all {
		if spelling.Within == nil {
			words = append(words, spelling.Word)
		} else {
			parts = append(parts, textindex.PartKey(spelling.Word))
		}
	}
	if !q.isLocal() {
		if err := cmp.Or(o.include(ctx, words...), o.lookUp(ctx, parts...)); err != nil {
			return err
		}
	}
	return o.includePaths(ctx, q.namedFiles()...)
}

// namedFiles are those that the engine has said something about.
func (q query) namedFiles() []string {
	paths := []string{q.symbol.Path}
	for _, use := range q.uses {
		paths = append(paths, use.Path)
	}
	for _, gap := range q.gaps {
		paths = append(paths, gap.Path)
	}
	return paths
}

func (a *Accounting) sort() {
	slices.SortStableFunc(a.Possible, func(a, b PossibleUse) int { return a.compare(b.TextMatch) })
	a.Possible = slices.CompactFunc(a.Possible, func(a, b PossibleUse) bool { return a.compare(b.TextMatch) == 0 })
	a.Mentions = sortMentions(a.Mentions)
}

func (m TextMatch) compare(other TextMatch) int {
	return cmp.Or(strings.Compare(m.Path, other.Path), m.At.Compare(other.At))
}

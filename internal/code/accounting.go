package code

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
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
	spelling lang.Spelling
	// derived is set if the spelling is not the symbol's own name.
	derived bool
}

func (m occurrence) match() TextMatch {
	at := m.Document.AtByte(m.Offset)
	return TextMatch{Path: m.Path, At: at, Matched: m.spelling.Word, Text: m.Document.Excerpt(at)}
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
	return slices.CompactFunc(found, func(a, b occurrence) bool { return a.Offset == b.Offset })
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

type location struct {
	path string
	at   text.Position
}

type classifier struct {
	query
	files *occurrences
	named map[string]bool
	// references are the engine's uses, and doubts the reasons of its possible uses that have not been met yet.
	references map[location]bool
	doubts     map[location]string
	result     Accounting
}

func newClassifier(files *occurrences, q query) *classifier {
	c := &classifier{query: q, files: files, named: map[string]bool{}, references: map[location]bool{}, doubts: map[location]string{}}
	for _, path := range q.namedFiles() {
		c.named[path] = true
	}
	for _, use := range q.uses {
		c.references[location{use.Path, use.At}] = true
	}
	c.gaps = nil
	for _, gap := range q.gaps {
		if gap.At == (text.Position{}) {
			c.gaps = append(c.gaps, gap)
		} else if !c.references[location{gap.Path, gap.At}] {
			c.doubts[location{gap.Path, gap.At}] = gap.Reason
		} else {
			c.gaps = append(c.gaps, gap) // A match that may be wrong.
		}
	}
	return c
}

func (c *classifier) classifyFile(path string, all []lang.Spelling) {
	content := c.files.files[path]
	for _, m := range occurrencesIn(path, content.Document, all) {
		here := c.locationOf(m)
		if c.references[here] {
			continue
		}
		m.Kind = content.Scan().KindAt(m.Offset)
		m.Home = c.files.document(c.symbol.Path)
		class, reason := classByText(c.files.view.Project.LanguageOf(path), c.query, m)
		if doubt := c.doubts[here]; doubt != "" {
			class, reason = possibleClass, doubt
			delete(c.doubts, here)
		} else if class == compiledClass {
			class, reason = c.classByGaps(path)
		}
		switch class {
		case possibleClass:
			c.result.Possible = append(c.result.Possible, PossibleUse{m.match(), reason})
		case mentionClass:
			c.result.Mentions = append(c.result.Mentions, mentionOf(c.files.view.Project, m, content))
		case unrelatedClass:
			c.result.Unrelated++
		}
	}
}

// locationOf returns where an engine would say that the name is. A private name begins at its mark, and a quoted one may at its quote.
func (c *classifier) locationOf(m occurrence) location {
	here := location{m.Path, m.Document.AtByte(m.Offset)}
	if m.Offset == 0 || strings.IndexByte("#~\"'", m.Document.Text[m.Offset-1]) < 0 {
		return here
	}
	marked := location{m.Path, m.Document.AtByte(m.Offset - 1)}
	if c.references[marked] || c.doubts[marked] != "" {
		return marked
	}
	return here
}

// addRemainingDoubts adds the engine's possible uses that have another spelling, such as an alias.
func (c *classifier) addRemainingDoubts() {
	for here, reason := range c.doubts {
		use := PossibleUse{TextMatch{Path: here.path, At: here.at}, reason}
		if document := c.files.document(here.path); document != nil {
			use.Text = document.Excerpt(here.at)
		}
		c.result.Possible = append(c.result.Possible, use)
	}
}

type class int

const (
	// noClass is for a derived spelling that is only some other name.
	noClass class = iota
	// compiledClass is for code in the symbol's language, about which the engine decides.
	compiledClass
	unrelatedClass
	mentionClass
	possibleClass
)

// classByText classifies what is no reference, as far as that needs no engine. own is the language of the occurrence's file.
func classByText(own *lang.Language, q query, m occurrence) (_ class, reason string) {
	if q.language.Link != nil && !m.spelling.DataOnly && !q.isLocal() {
		if reason := q.language.Link(q.symbol, m.Occurrence); reason != "" {
			return possibleClass, reason
		}
	}
	if q.isPath && m.Kind == syntax.String {
		m.Kind = syntax.Code
	}
	switch {
	case own == nil:
		return mentionClass, ""
	case m.Kind != syntax.Code && own == q.language && !m.derived && isImportPath(m):
		return unrelatedClass, ""
	case m.Kind == syntax.Comment && m.derived:
		return noClass, ""
	case m.Kind != syntax.Code:
		return mentionClass, ""
	case own == q.language && !m.derived:
		return compiledClass, ""
	case own == q.language && m.spelling.Reason != "":
		return possibleClass, m.spelling.Reason
	case own == q.language || m.spelling.DataOnly:
		return noClass, ""
	case !slices.Contains(q.language.ReferencedFrom, own.Name):
		return mentionClass, "" // It can reach the symbol only as data does, such as through JSON or a foreign call.
	case own.Start == nil:
		return possibleClass, "Sextant has no engine for " + own.Title
	default:
		return possibleClass, "references from " + own.Title + " to " + q.language.Title + " are not resolved"
	}
}

// classByGaps takes the engine's search as evidence that an occurrence is unrelated, unless a gap covers the file.
func (c *classifier) classByGaps(path string) (_ class, reason string) {
	for _, gap := range c.gaps {
		if gap.At == (text.Position{}) && !gap.Implicit && c.covers(gap, path) {
			return possibleClass, gap.Reason
		}
	}
	return unrelatedClass, ""
}

// covers reports whether a gap applies to a source: it names the file, a folder above it, or a build file in such a folder.
func (c *classifier) covers(gap lang.Gap, path string) bool {
	own := c.files.view.Project.LanguageOf(gap.Path)
	isBuildFile := c.language.IsBuildFile != nil && c.language.IsBuildFile(gap.Path)
	switch {
	case gap.Path == path:
		return true
	case gap.Local || own != nil && !isBuildFile:
		return false
	}
	if info, err := os.Stat(gap.Path); err == nil && info.IsDir() {
		return text.Within(gap.Path, path)
	}
	return text.Within(filepath.Dir(gap.Path), path)
}

func (a *Accounting) sort() {
	slices.SortStableFunc(a.Possible, func(a, b PossibleUse) int { return a.compare(b.TextMatch) })
	a.Possible = slices.CompactFunc(a.Possible, func(a, b PossibleUse) bool { return a.compare(b.TextMatch) == 0 })
	a.Mentions = sortMentions(a.Mentions)
}

func (m TextMatch) compare(other TextMatch) int {
	return cmp.Or(strings.Compare(m.Path, other.Path), m.At.Compare(other.At))
}

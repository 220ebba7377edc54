package code

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

type location struct {
	path string
	at   text.Position
}

// A classifier sorts the occurrences of one query, file by file.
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
		here := location{gap.Path, gap.At}
		// A doubt about a match stays a gap: the match may be wrong.
		if gap.At == (text.Position{}) || c.references[here] {
			c.gaps = append(c.gaps, gap)
		} else {
			c.doubts[here] = gap.Reason
		}
	}
	return c
}

func (c *classifier) classifyFile(path string, all []lang.Spelling) {
	content := c.files.files[path]
	classByGaps := sync.OnceValues(func() (class, string) { return c.classByGaps(path) })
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
			class, reason = classByGaps()
		}
		if class == possibleClass && c.isOldOutput(path) {
			class = unrelatedClass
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

// isOldOutput reports whether a file is in a folder that the language's build fills anew, and that its engine ignores.
func (c *classifier) isOldOutput(path string) bool {
	top := c.files.view.Project.Folders().Of(path)
	for dir := filepath.Dir(path); c.language.IsOutputDir != nil && len(dir) > len(top); dir = filepath.Dir(dir) {
		if c.language.IsOutputDir(dir) {
			return true
		}
	}
	return false
}

// locationOf returns where an engine would say that the name is. A private name begins at its mark, and a quoted one may at its quote.
func (c *classifier) locationOf(m occurrence) location {
	here := location{m.Path, m.at}
	if m.Offset == 0 || strings.IndexByte("#~\"'", m.Document.Text[m.Offset-1]) < 0 {
		return here
	}
	marked := location{m.Path, text.Position{Line: m.at.Line, Column: m.at.Column - 1}}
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
		if gap.At == (text.Position{}) && !gap.Implicit && !gap.Generated && c.covers(gap, path) {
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

package code

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/textindex"
	"sextant/internal/workspace"
)

// Mention is an occurrence in a comment, a string, prose or data.
type Mention struct {
	TextMatch
	rank mentionRank
}

// A mentionRank orders mentions by how likely a program is to read them.
type mentionRank int

const (
	// exactRank is for templates, configuration, and strings that end in the name.
	exactRank mentionRank = iota
	stringRank
	commentRank
	proseRank
)

var (
	proseExtensions = []string{".md", ".markdown", ".rst", ".txt", ".adoc", ".asciidoc", ".apt", ".org", ".tex", ".pod"}
	proseName       = regexp.MustCompile(`(?i)^(readme|changelog|changes|history|news|notice|license|authors|contributing)\b`)
)

func mentionOf(project *workspace.Project, m occurrence, content *textindex.Content) Mention {
	rank := stringRank
	switch {
	case project.LanguageOf(m.Path) == nil:
		rank = exactRank
		if slices.Contains(proseExtensions, filepath.Ext(m.Path)) || proseName.MatchString(filepath.Base(m.Path)) {
			rank = proseRank
		}
	case m.Kind == syntax.Comment:
		rank = commentRank
	case m.Kind == syntax.String && endsString(content, m):
		rank = exactRank
	}
	return Mention{m.match(), rank}
}

// endsString reports whether a string is the name, or a qualified name that ends in it.
func endsString(content *textindex.Content, m occurrence) bool {
	isLast := m.End < len(content.Text) && strings.IndexByte("\"'`", content.Text[m.End]) >= 0
	return isLast && m.Offset > 0 && content.Text[m.Offset-1] != ' '
}

// importPathStart matches a line up to a place inside the path of an import, as Go, JavaScript and C write it.
var importPathStart = regexp.MustCompile(
	`(?:\bfrom\s*|\bimport\s*\(?\s*(?:[\w.]+\s+)?|\brequire\(\s*|#\s*include\s*)["'][^"'\s]*$|^\t(?:[\w.]+ )?"[\w.-]+/[^"\s]*$`,
)

// isImportPath reports whether an occurrence is only a word of a module's path.
func isImportPath(m occurrence) bool {
	const longest = 300
	before := m.Before()
	return m.Kind == syntax.String && len(before) < longest && importPathStart.MatchString(before)
}

func sortMentions(mentions []Mention) []Mention {
	slices.SortStableFunc(mentions, func(a, b Mention) int { return cmp.Or(int(a.rank-b.rank), a.compare(b.TextMatch)) })
	return slices.CompactFunc(mentions, func(a, b Mention) bool { return a.compare(b.TextMatch) == 0 })
}

// after calls visit with each file as an edit leaves it.
func (o *occurrences) after(e edit.Edit, visit func(path string, content *textindex.Content)) {
	files := maps.Clone(o.files)
	for path, raw := range e.Overlay() {
		files[path] = textindex.NewContent(text.Decode(raw, ""), o.view.Project.GrammarOf(path))
	}
	for path, content := range files {
		visit(path, content)
	}
}

// mentionsLeft returns the lines that still mention the symbols after an edit.
func (o *occurrences) mentionsLeft(e edit.Edit, language *lang.Language, symbols ...lang.Symbol) []Mention {
	var mentions []Mention
	project := o.view.Project
	for _, symbol := range symbols {
		q := query{language: language, symbol: symbol}
		all := spellings(language, symbol)
		o.after(e, func(path string, content *textindex.Content) {
			if q.isLocal() && path != symbol.Path {
				return
			}
			for _, m := range occurrencesIn(path, content.Document, all) {
				m.Kind = content.Scan().KindAt(m.Offset)
				m.Home = o.document(symbol.Path)
				if class, _ := classByText(project.LanguageOf(path), q, m); class == mentionClass {
					mentions = append(mentions, mentionOf(project, m, content))
				}
			}
		})
	}
	return onePerLine(mentions)
}

// wordsLeft returns the lines that still contain some words after an edit. It skips the language's own code, which
// the engine has updated.
func (o *occurrences) wordsLeft(e edit.Edit, language *lang.Language, words ...string) []Mention {
	var mentions []Mention
	project := o.view.Project
	o.after(e, func(path string, content *textindex.Content) {
		for _, word := range words {
			for _, m := range occurrencesIn(path, content.Document, []lang.Spelling{{Word: word}}) {
				m.Kind = content.Scan().KindAt(m.Offset)
				if m.Kind != syntax.Code || language == nil || project.LanguageOf(path) != language {
					mentions = append(mentions, mentionOf(project, m, content))
				}
			}
		}
	})
	return onePerLine(mentions)
}

// onePerLine sorts mentions, and keeps the first of each line.
func onePerLine(mentions []Mention) []Mention {
	seen := map[location]bool{}
	return slices.DeleteFunc(sortMentions(mentions), func(m Mention) bool {
		line := location{m.Path, text.Position{Line: m.At.Line}}
		repeated := seen[line]
		seen[line] = true
		return repeated
	})
}

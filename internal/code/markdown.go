package code

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	segments "github.com/yuin/goldmark/text"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// headingKind is the kind of a section of a Markdown file.
const headingKind lang.Kind = "heading"

// frontMatter matches YAML front matter, whose last line would otherwise parse as a heading.
var frontMatter = regexp.MustCompile(`\A---[ \t]*\n[\w"'#](?s:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\z)`)

// isMarkdown is false for a Markdown file that a user-configured language server handles.
func isMarkdown(file workspace.File) bool {
	return (file.Language == nil || file.Language.Start == nil) &&
		slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(filepath.Ext(file.Path)))
}

// headings returns the sections of a Markdown file. They have no qualified names, so positions identify them.
func headings(path string) ([]lang.Symbol, *text.Document, error) {
	document, err := text.ReadFile(path, "")
	if err != nil {
		return nil, nil, err
	}
	plain := withNewlines(document)
	skipped := len(frontMatter.FindString(plain.Text))
	source := []byte(plain.Text[skipped:])
	var sections []lang.Symbol
	var open, levels []int // The stack of open sections, and their levels.
	endAfter := func(level, line int) {
		for line > 1 && strings.TrimSpace(plain.Line(line)) == "" {
			line--
		}
		for last := len(open) - 1; last >= 0 && levels[last] >= level; last-- {
			sections[open[last]].Extent.End = text.Position{Line: line, Column: len([]rune(plain.Line(line))) + 1}
			open = open[:last]
			levels = levels[:last]
		}
	}
	// A heading in a quotation or a list starts no section.
	for node := goldmark.DefaultParser().Parse(segments.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Lines().Len() == 0 {
			continue
		}
		var words []string
		for i := range heading.Lines().Len() {
			line := heading.Lines().At(i)
			words = append(words, strings.Fields(string(line.Value(source)))...)
		}
		at := plain.AtByte(skipped + heading.Lines().At(0).Start)
		name := text.Cut(strings.Join(words, " "), lang.MaxSignature)
		endAfter(heading.Level, at.Line-1)
		sections = append(sections, lang.Symbol{
			Name: name, Kind: headingKind, Path: path, At: at, Extent: text.Range{Start: text.Position{Line: at.Line, Column: 1}},
			Depth: len(open), Signature: strings.Repeat("#", heading.Level) + " " + name, Handle: fmt.Sprint(at),
		})
		open = append(open, len(sections)-1)
		levels = append(levels, heading.Level)
	}
	endAfter(0, plain.LineCount())
	return sections, document, nil
}

// sectionsOf returns the sections that a target means, by line or by heading. The
// document is nil if the target is not in a Markdown file.
func sectionsOf(project *workspace.Project, target Target) ([]lang.Symbol, *text.Document, error) {
	target = target.Normalized()
	if target.Path == "" {
		return nil, nil, nil
	}
	file, err := project.File(target.Path)
	if err != nil || !isMarkdown(file) {
		return nil, nil, err
	}
	sections, document, err := headings(file.Path)
	sections = slices.DeleteFunc(sections, func(section lang.Symbol) bool {
		return target.Line != section.At.Line &&
			(target.Line != 0 || !strings.EqualFold(section.Name, strings.TrimLeft(target.Symbol, "# ")))
	})
	if err == nil && len(sections) == 0 {
		err = fault.New(fault.NotFound,
			"%s has no heading that matches %s", target.Path, cmp.Or(target.Symbol, fmt.Sprint("line ", target.Line))).
			WithHint("Call get_outline to list its headings.")
	}
	return sections, document, err
}

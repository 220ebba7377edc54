package typescript

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/syntax"
)

// A statement is an import, or a list of exports.
type statement struct {
	edit.Span
	module string
	// names are what an import binds, each with its place.
	names []binding
}

type binding struct {
	edit.Span
	local  string
	braced bool
}

var (
	statementPattern = regexp.MustCompile(
		`\b(?:import\b((?:[^;"()=.{]|\{[^;(){}=]*\})*?)("+)|` +
			`export\s+(?:type\s+)?(?:\{[^}]*\}(?:\s*from\s*"+)?|\*[^;"]*"+))(?:\s*with\s*\{[^}]*\})?;?`,
	)
	clausePrefix   = regexp.MustCompile(`^\s*(?:type\s+[{*\pL_$]|type\{)?`)
	clauseSuffix   = regexp.MustCompile(`\s*(?:\bfrom\s*)?$`)
	bindingPattern = regexp.MustCompile(`[^\s,{}](?:[^,{}]*[^\s,{}])?`)
)

func statements(code generic.MaskedDocument) []statement {
	var all []statement
	for _, found := range statementPattern.FindAllStringSubmatchIndex(code.Masked, -1) {
		if !startsStatement(code.Masked, found[0]) {
			continue
		}
		s := statement{Span: edit.Span{Start: found[0], End: found[1], Text: code.Text[found[0]:found[1]]}}
		if found[2] >= 0 {
			s.module = code.Text[found[4]+1 : max(found[4]+1, found[5]-1)]
			clause := clauseSuffix.ReplaceAllString(code.Masked[found[2]:found[3]], "")
			start := max(0, len(clausePrefix.FindString(clause))-1)
			for _, item := range bindingPattern.FindAllStringIndex(clause[start:], -1) {
				words := strings.Fields(clause[start+item[0] : start+item[1]])
				s.names = append(s.names, binding{
					Span: edit.Span{
						Start: found[2] + start + item[0],
						End:   found[2] + start + item[1],
					},
					local:  words[len(words)-1],
					braced: strings.Contains(clause[:start+item[0]], "{"),
				})
			}
		}
		all = append(all, s)
	}
	return all
}

// startsStatement leaves out what is nested, such as the imports of a declared module.
func startsStatement(masked string, offset int) bool {
	line := masked[strings.LastIndexByte(masked[:offset], '\n')+1 : offset]
	before := strings.TrimRight(line, " \t")
	return line == "" || (before == "" || strings.HasSuffix(before, ";")) && syntax.Enclosing(masked, offset) < 0
}

func spell(name, module string) string { return fmt.Sprintf("%s from '%s'", name, module) }

// imported spells each name that a file imports.
func imported(code generic.MaskedDocument) []string {
	var all []string
	for _, s := range statements(code) {
		for _, name := range s.names {
			all = append(all, spell(name.local, s.module))
		}
	}
	return all
}

// without returns the spans that take some names out of a statement, of which at least one stays.
func (s statement) without(code generic.MaskedDocument, goes func(binding) bool) []edit.Span {
	braced := slices.DeleteFunc(slices.Clone(s.names), func(b binding) bool { return !b.braced })
	first, last := s.names[0], s.names[len(s.names)-1]
	if !slices.ContainsFunc(s.names[1:], func(b binding) bool { return !goes(b) }) && !first.braced {
		return []edit.Span{
			{
				Start: first.End,
				End: max(
					last.End,
					s.Start+strings.IndexByte(code.Masked[s.Start:last.End+strings.IndexByte(code.Masked[last.End:], '"')], '}')+1,
				),
			},
		}
	}
	var spans []edit.Span
	if !first.braced && goes(first) {
		spans = append(spans, edit.Span{Start: first.Start, End: first.End + strings.IndexAny(code.Masked[first.End:], "{*")})
	}
	if len(braced) == 0 {
		return spans
	}
	items := make([]edit.Span, len(braced))
	for i, b := range braced {
		items[i] = b.Span
	}
	return append(spans, code.RemovalSpans(items, func(i int) bool { return goes(braced[i]) })...)
}

var (
	layout       = regexp.MustCompile(`,?\s*\}|[\s;]+`)
	tightBraces  = regexp.MustCompile(`\{[^\s}]`)
	spacedBraces = regexp.MustCompile(`\{ (.*) \}`)
	indentation  = regexp.MustCompile(`\n[ \t]+`)
	lastLine     = regexp.MustCompile(`([\pL\pN_$])(\r?\n\})`)
)

// restyled returns the spans that lay out a file's imports as those of its earlier text
// were. The server prints them all again, by settings that know nothing of the project.
func restyled(before, after generic.MaskedDocument) []edit.Span {
	gist := func(s statement) string {
		return layout.ReplaceAllStringFunc(s.Text, func(found string) string { return strings.Trim(found, ",; \t\r\n") })
	}
	known := map[string]string{}
	tight := 0
	semicolons := 0
	commas := 0
	for _, s := range statements(before) {
		known[gist(s)] = s.Text
		if tightBraces.MatchString(s.Text) {
			tight++
		} else if spacedBraces.MatchString(s.Text) {
			tight--
		}
		if lastLine.MatchString(s.Text) {
			commas--
		}
		semicolons--
		if strings.HasSuffix(s.Text, ";") {
			semicolons += 2
		}
	}
	var spans []edit.Span
	for _, s := range statements(after) {
		if old, kept := known[gist(s)]; kept {
			s.Text = old
		} else {
			s.Text = indentation.ReplaceAllLiteralString(s.Text, "\n"+before.IndentUnit())
			if tight > 0 {
				s.Text = spacedBraces.ReplaceAllString(s.Text, "{$1}")
			}
			if commas >= 0 {
				s.Text = lastLine.ReplaceAllString(s.Text, "$1,$2")
			}
			if semicolons < 0 && strings.TrimSpace(after.Masked[s.End:after.LineEnd(s.End)]) == "" {
				s.Text = strings.TrimSuffix(s.Text, ";")
			}
		}
		spans = append(spans, s.Span)
	}
	return spans
}

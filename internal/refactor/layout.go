package refactor

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/syntax"
)

// Extent returns the bounds of a statement with the comments directly above it, and the one at its end.
func (n *Node) Extent() (start, end int) {
	f := n.File
	start, end = n.Start, n.End
	if rest := f.lineEnd(end); isBlank(f.Scan.Masked[end:rest]) && !strings.Contains(f.Text[end:rest], "/*") {
		end = rest
	}
	if !isBlank(f.Scan.Masked[f.lineStart(start):start]) {
		return start, end
	}
	for i := len(f.Scan.Spans) - 1; i >= 0; i-- {
		span := f.Scan.Spans[i]
		if span.Start >= start {
			continue
		}
		gap := f.Text[min(span.End, start):start]
		if span.Kind != syntax.Comment || !isBlank(gap) || strings.Count(f.Text[span.End-1:start], "\n") > 1 ||
			!isBlank(f.Text[f.lineStart(span.Start):span.Start]) {
			break
		}
		if span.Start == 0 && !strings.HasPrefix(f.Text, "/**") {
			return n.Start, end // A comment that opens the file is about all of it.
		}
		start = span.Start
	}
	return start, end
}

func isBlank(content string) bool { return strings.TrimSpace(content) == "" }

// removals returns the spans that remove statements. The comments above one in a function stay, since they are as
// likely about the code that follows.
func (f *File) removals(nodes []*Node) []edit.Span {
	slices.SortFunc(nodes, func(a, b *Node) int { return a.Start - b.Start })
	var parts, spans []edit.Span
	for _, node := range nodes {
		start, end := node.Extent()
		if node.Role == Directive || node.Around(Function) != nil && node.Role != Function {
			start = node.Start
		}
		stays := func(sibling *Node) bool { return !slices.Contains(nodes, sibling) }
		isLast := node.Parent != f.Root && node == node.Parent.Last() && !slices.ContainsFunc(node.Parent.Children, stays)
		switch {
		case f.dialect.Indented && isLast:
			spans = append(spans, edit.Span{Start: start, End: end, Text: "pass"})
		case f.dialect.Indented && strings.HasPrefix(strings.TrimLeft(f.Text[end:], " "), ";"):
			parts = append(parts, edit.Span{Start: start, End: end + strings.IndexByte(f.Text[end:], ';') + 1})
		default:
			parts = append(parts, edit.Span{Start: start, End: end})
		}
	}
	return append(spans, syntax.Removals(f.Text, parts...)...)
}

// removeItems takes some items out of a list with commas. At least one stays.
func (e *Editor) removeItems(items []*Node, goes func(*Node) bool) {
	f := items[0].File
	for i, item := range items {
		if !goes(item) {
			continue
		}
		rest := strings.TrimLeft(f.Scan.Masked[item.End:], " \t")
		line := edit.Span{Start: f.lineStart(item.Start), End: f.lineEnd(item.End)}
		isLast := !slices.ContainsFunc(items[i+1:], func(later *Node) bool { return !goes(later) })
		switch {
		case isBlank(f.Text[line.Start:item.Start]) && strings.TrimSpace(f.Scan.Masked[item.End:line.End]) == ",":
			e.Add(f, edit.Span{Start: line.Start, End: line.End + strings.IndexByte(f.Text[line.End:], '\n') + 1})
		case !isLast && strings.HasPrefix(rest, ","):
			e.Add(f, edit.Span{Start: item.Start, End: len(f.Text) - len(strings.TrimLeft(rest[1:], " \t"))})
		case i > 0 && items[i-1].Parent == item.Parent && !isBlank(f.Text[line.Start:item.Start]):
			e.Add(f, edit.Span{Start: items[i-1].End, End: item.End})
		default:
			e.Add(f, item.Span(""))
		}
	}
}

// reindent returns the spans that give the lines after the first another indentation. Strings keep theirs.
func (f *File) reindent(start, end int, from, to string) []edit.Span {
	var spans []edit.Span
	for offset := start; offset < end && from != to; offset++ {
		line := offset + 1
		if f.Text[offset] == '\n' && f.Scan.KindAt(offset) != syntax.String && !isBlank(f.Text[line:f.lineEnd(line)]) &&
			strings.HasPrefix(f.Text[line:end], from) {
			spans = append(spans, edit.Span{Start: line, End: line + len(from), Text: to})
		}
	}
	return spans
}

// IndentUnit returns the first step of indentation in a file.
func (f *File) IndentUnit() string {
	for node := range f.Root.All() {
		if indent := node.Indent(); indent != "" && node.Parent != nil && node.Parent.Has(Block, Other) {
			return indent
		}
	}
	return "    "
}

var licenceWord = regexp.MustCompile(`(?i)copyright|licen[sc]e`)

// Licence returns the comment that opens a source and a blank line, if it is a licence, for a new file to have too.
func Licence(grammar *syntax.Grammar, source string) string {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	end := 0
	for _, span := range grammar.Scan(source).Spans {
		if span.Kind != syntax.Comment || !isBlank(source[end:span.Start]) || strings.Contains(source[max(end-1, 0):span.Start], "\n\n") {
			break
		}
		end = span.End
	}
	if !licenceWord.MatchString(source[:end]) {
		return ""
	}
	return strings.TrimSpace(source[:end]) + "\n\n"
}

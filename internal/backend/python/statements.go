package python

import (
	"cmp"
	"regexp"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/text"
)

// A statement is an import.
type statement struct {
	edit.Span
	// from is the module after that keyword, with its leading dots. Its text is empty in a plain import.
	from  edit.Span
	items []item
}

// An item is one of the things that a statement imports.
type item struct {
	edit.Span
	name  edit.Span
	alias string
}

// local returns the name that an item binds.
func (i item) local() string {
	head, _, _ := strings.Cut(i.name.Text, ".")
	return cmp.Or(i.alias, head)
}

const (
	word  = `[\pL_][\pL\pN\pM_]*`
	blank = `(?:[ \t]|\\\r?\n)`
)

var (
	statementHead = regexp.MustCompile(
		`(?m)(?:^|[;:])[ \t]*(from\b` + blank + `*(\.*(?:` + word + `(?:\.` + word + `)*)?)` + blank + `*\bimport\b|import\b)`,
	)
	itemPattern = regexp.MustCompile(`(\*|` + word + `(?:\.` + word + `)*)(?:[\s\\]+as[\s\\]+(` + word + `))?`)
	isWord      = regexp.MustCompile(`^` + word + `$`).MatchString
)

// statementHeads runs statementHead only on the lines that have the keyword, which is many times faster.
func statementHeads(code generic.MaskedDocument) [][]int {
	var heads [][]int
	searched := 0
	for _, offset := range text.WordOffsets(code.Masked, "import") {
		if offset < searched {
			continue
		}
		start := code.LineStart(offset)
		for start > searched && strings.HasSuffix(strings.TrimRight(code.Masked[:start], "\r\n"), `\`) {
			start = code.LineStart(start - 1)
		}
		searched = max(code.LineEnd(offset), offset+len("import"))
		for _, head := range statementHead.FindAllStringSubmatchIndex(code.Masked[start:searched], -1) {
			for i := range head {
				if head[i] >= 0 {
					head[i] += start
				}
			}
			heads = append(heads, head)
		}
	}
	return heads
}

func statements(code generic.MaskedDocument) []statement {
	var all []statement
	part := func(start, end int) edit.Span { return edit.Span{Start: start, End: end, Text: code.Text[start:end]} }
	for _, head := range statementHeads(code) {
		if len(all) > 0 && head[2] < all[len(all)-1].End {
			continue
		}
		s := statement{Span: part(head[2], statementEnd(code, head[3]))}
		if head[4] >= 0 {
			s.from = part(head[4], head[5])
		}
		for _, found := range itemPattern.FindAllStringSubmatchIndex(code.Masked[head[3]:s.End], -1) {
			next := item{Span: part(head[3]+found[0], head[3]+found[1]), name: part(head[3]+found[2], head[3]+found[3])}
			if found[4] >= 0 {
				next.alias = code.Text[head[3]+found[4] : head[3]+found[5]]
			}
			s.items = append(s.items, next)
		}
		if s.items != nil {
			all = append(all, s)
		}
	}
	return all
}

// statementEnd returns the end of the simple statement that goes on at an offset, without a comment.
func statementEnd(code generic.MaskedDocument, offset int) int {
	for {
		end := code.Until(offset, ";\n")
		if written := strings.TrimRight(code.Masked[:end], " \t\r"); !strings.HasSuffix(written, `\`) || end == len(code.Text) {
			return max(offset, len(written))
		}
		offset = end + 1
	}
}

// spell returns the statement that imports one item.
func spell(from, name, alias string) string {
	name = "import " + name
	if alias != "" {
		name += " as " + alias
	}
	if from == "" {
		return name
	}
	return "from " + from + " " + name
}

// imported spells each item that a file imports.
func imported(code generic.MaskedDocument) []string {
	var all []string
	for _, s := range statements(code) {
		for _, i := range s.items {
			all = append(all, spell(s.from.Text, i.name.Text, i.alias))
		}
	}
	return all
}

// without returns the spans that take some items out of a statement, of which at least one stays.
func (s statement) without(code generic.MaskedDocument, goes func(index int) bool) []edit.Span {
	spans := make([]edit.Span, len(s.items))
	for i, it := range s.items {
		spans[i] = it.Span
	}
	return code.RemovalSpans(spans, goes)
}

// separator returns what stands between a statement and a new one beside it.
func (s statement) separator(code generic.MaskedDocument) string {
	if indent := code.Text[code.LineStart(s.Start):s.Start]; strings.TrimSpace(indent) == "" {
		return "\n" + indent
	}
	return "; "
}

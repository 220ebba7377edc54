package lang

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sextant/internal/text"
)

// Form is how a name is written, as far as that tells whether it is called. The
// rules fit every language with C's call syntax; what the name means is for the engine.
type Form int

// The forms.
const (
	// Mentioned is a name by itself. A function is then passed on, and may be called elsewhere.
	Mentioned Form = iota
	// Selected is the name in a method reference: Type::name, or Name::new.
	Selected
	// Instantiated has brackets before its arguments: type arguments, or else an index or a comparison.
	Instantiated
	// Called is followed by its arguments.
	Called
)

// Mention is a name in code.
type Mention struct {
	Name string
	// Offset counts bytes.
	Offset int
	Form   Form
	// Keyword is set for a keyword of some language, and Quoted for a word in a string
	// that may interpolate. Neither need be a name at all.
	Keyword, Quoted bool
}

// Code is a source, made ready for questions about how its names are written.
type Code struct {
	// masked is as Lexis.Mask gives it.
	masked string
	// open is masked, but with the text of the strings that hold a brace. A lexis does not
	// see how interpolations nest, so any part of such a string may be code.
	open string
}

// NewCode reads a source.
func NewCode(source string, lexis *Lexis) *Code {
	masked := lexis.Mask(source)
	open := []byte(masked)
	for _, span := range lexis.Spans(source) {
		if literal := source[span.Start:span.End]; !span.Comment && strings.ContainsAny(literal, "{}") {
			copy(open[span.Start:], literal)
		}
	}
	return &Code{masked: masked, open: string(open)}
}

// BatchResolver is an Engine that resolves many names together much faster than one by one.
type BatchResolver interface {
	// SymbolsAtEach is SymbolsAt for each of the positions.
	SymbolsAtEach(ctx context.Context, path string, positions []text.Position) ([][]Symbol, error)
}

// constructorNames are what languages call a constructor that their servers list as a method.
var constructorNames = []string{"__init__", "constructor", "__construct"}

// Constructs reports whether a symbol is what runs when its class is called.
func (s Symbol) Constructs() bool {
	return s.Kind == Constructor || s.Kind.IsCallable() && slices.Contains(constructorNames, s.Name)
}

var (
	namePattern          = regexp.MustCompile(`[\pL\pN_$]+`)
	arguments            = regexp.MustCompile(`^(?:[ \t]*(?:\?\.|!)?|\s*\n\s*\?\.)\(`)
	constructorReference = regexp.MustCompile(`^::new\s*[^\s(\w]`)
	// importStart matches a statement that only makes names known, here or to other files.
	importStart = regexp.MustCompile(
		`^\s*(?:(?:import|using|(?:pub(?:\(\w+\))?\s+)?use)\s+(?:[^\s=:(]|$)|from\s+\S+\s+import\b|export\s+(?:type\s+)?\{)`,
	)
	required = regexp.MustCompile(`^[\w$\s,:]*\}?\s*=\s*(?:require|await\s+import)\(`)
	exported = regexp.MustCompile(`^\s*(?:export\s+default|(?:module\.)?exports(?:\.[\w$]+)?\s*=)\s*(?:\{[\w$\s,:]*)?$`)
)

// keywords are the words that stand before a parenthesis in some language without being called.
var keywords = strings.Fields(
	`and as assert async await case catch const constexpr decltype defer del delete do elif else elseif except
	fn for foreach from func function go if import in instanceof interface is keyof lambda let match new noexcept not of or raise range
	return select sizeof static_assert static_cast const_cast dynamic_cast reinterpret_cast struct super switch synchronized this throw
	try type typeof var void when while with yield`,
)

// Mentions returns the names from one byte offset up to another, leaving out comments and plain strings.
func (c *Code) Mentions(from, to int) []Mention {
	var mentions []Mention
	for _, span := range namePattern.FindAllStringIndex(c.open[from:max(from, to)], -1) {
		offset, name := from+span[0], c.open[from+span[0]:from+span[1]]
		if unicode.IsDigit(rune(name[0])) || name == "$" && strings.HasPrefix(c.open[offset:], "${") {
			continue
		}
		before := strings.TrimRightFunc(c.open[:offset], unicode.IsSpace)
		keyword := slices.Contains(keywords, name) && !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "::")
		mentions = append(
			mentions,
			Mention{Name: name, Offset: offset, Form: c.FormAt(offset), Keyword: keyword, Quoted: c.masked[offset] == '"'},
		)
	}
	return mentions
}

// FormAt returns how the name that starts at a byte offset is written.
func (c *Code) FormAt(offset int) Form {
	rest := strings.TrimPrefix(c.open[offset:], "#")
	if span := namePattern.FindStringIndex(rest); span != nil && span[0] == 0 {
		rest = rest[span[1]:]
	}
	switch {
	case arguments.MatchString(rest):
		return Called
	case arguments.MatchString(afterTypeArguments(rest)):
		return Instantiated
	case strings.HasSuffix(strings.TrimRight(c.open[:offset], " "), "::") || constructorReference.MatchString(rest):
		return Selected
	default:
		return Mentioned
	}
}

// afterTypeArguments skips the <…>, ::<…> or […] with which code begins. Without them, it returns "".
func afterTypeArguments(code string) string {
	const longest = 400
	code = strings.TrimPrefix(code, "::")
	if !strings.HasPrefix(code, "<") && !strings.HasPrefix(code, "[") {
		return ""
	}
	depth := 0
	for i := range min(len(code), longest) {
		switch {
		case code[i] == '<' || code[i] == '[':
			depth++
		case code[i] == ']' || code[i] == '>' && code[i-1] != '=' && code[i-1] != '-':
			depth--
			if depth == 0 {
				return code[i+1:]
			}
		}
	}
	return ""
}

// Imports reports whether the name at a byte offset is only being imported or exported.
func (c *Code) Imports(offset int) bool {
	before := c.masked[:offset]
	// The list of names may span lines within its brackets.
	start := len(before)
	if open := strings.LastIndexAny(before, "([{}]);"); open >= 0 && strings.IndexByte("([{", before[open]) >= 0 {
		start = open
	}
	line := func(end int) string { return before[strings.LastIndexAny(before[:end], "\n;")+1:] }
	isImport := func(statement string) bool {
		return importStart.MatchString(statement) && !strings.Contains(statement, "=")
	}
	return isImport(line(len(before))) || isImport(line(start)) || strings.HasPrefix(line(start), "__all__") ||
		exported.MatchString(line(start)) || exported.MatchString(line(len(before))) || required.MatchString(c.masked[offset:])
}

package syntax

import (
	"regexp"
	"strings"
)

// Grammar is what the scanner needs to know of a language.
type Grammar struct {
	lineComments []string
	// blockComments are those of C.
	blockComments, nestedComments bool
	// hashAttributes is set where #[ starts an attribute, though # starts a comment.
	hashAttributes bool
	// annotation is what an annotation, a decorator or an attribute begins with, if the language has them.
	annotation string
	// quotes are tried in order, so a longer opener comes first.
	quotes []quote
	// prefixed scans a string that the word just read is the prefix of, and reports whether there was one.
	prefixed func(s *scanner, prefix string) bool
	// charLiterals is set where an apostrophe starts a literal only if one character and another apostrophe follow.
	charLiterals bool
	// javaScript turns on regular expressions and JSX.
	javaScript   bool
	preprocessor bool
	// markupExpression is set for a component. It opens an expression in its markup.
	markupExpression string
	// approximate is set for a language that is known only roughly. Its scans report only brackets as unclosed.
	approximate bool

	// indented is set where indentation marks a body, and not braces.
	indented bool
	// enumMembers is set where an enum has its constants first, and any other members after a semicolon.
	enumMembers bool
	// pointers is set where a * before a name dereferences it.
	pointers bool
	// keywords can stand before a parenthesis without being called.
	keywords []string
	// imports matches the start of a statement that only makes names known, here or to other files.
	imports *regexp.Regexp
	// alias matches, just after a name, what gives it another name: the first group.
	alias      *regexp.Regexp
	typeHeader typeHeader
}

// A quote is one form of string.
type quote struct {
	open, close    string
	multiline, raw bool
	// interpolation starts code that ends at its closing brace.
	interpolation string
	// formatted is set for Python's f-strings, which have doubled braces and format specifications.
	formatted bool
}

var (
	doubleQuoted = quote{open: `"`, close: `"`}
	singleQuoted = quote{open: `'`, close: `'`}
	tripleQuoted = quote{open: `"""`, close: `"""`, multiline: true}
	slashes      = []string{"//"}
)

// Go is the grammar of Go.
var Go = &Grammar{
	lineComments:  slashes,
	blockComments: true,
	quotes:        []quote{doubleQuoted, singleQuoted, {open: "`", close: "`", multiline: true, raw: true}},
	pointers:      true,
	keywords:      strings.Fields("case const defer for func go if import interface range return struct switch type var"),
	imports:       regexp.MustCompile(`^\s*import\b`),
}

// Java is the grammar of Java.
var Java = &Grammar{
	annotation:    "@",
	lineComments:  slashes,
	blockComments: true,
	quotes:        []quote{tripleQuoted, doubleQuoted, singleQuoted},
	enumMembers:   true,
	keywords:      strings.Fields("assert case catch do else for if new return super switch synchronized this throw try while yield"),
	imports:       regexp.MustCompile(`^\s*import\s`),
}

// Python is the grammar of Python.
var Python = &Grammar{
	annotation:   "@",
	lineComments: []string{"#"},
	quotes:       []quote{tripleQuoted, {open: "'''", close: "'''", multiline: true}, doubleQuoted, singleQuoted},
	prefixed:     (*scanner).pythonString,
	indented:     true,
	keywords: strings.Fields(`and as assert await case del elif else except for from if import in is lambda match not or
		raise return while with yield`),
	imports:    regexp.MustCompile(`^(?:\s*(?:import|from)\s|__all__\b)`),
	alias:      regexp.MustCompile(`^\s+as\s+(\w+)`),
	typeHeader: typeHeader{depth: 1},
}

// TypeScript is the grammar of TypeScript and JavaScript, with JSX.
var TypeScript = &Grammar{
	annotation:    "@",
	lineComments:  slashes,
	blockComments: true,
	quotes:        []quote{doubleQuoted, singleQuoted, {open: "`", close: "`", multiline: true, interpolation: "${"}},
	javaScript:    true,
	keywords: strings.Fields(`as async await case catch default delete do else extends for function if import in instanceof is keyof
		new of return satisfies super switch this throw typeof void while with yield`),
	imports:    regexp.MustCompile(`^\s*(?:import(?:\s*[{*]|\s+[^\s(.=]|\s+$)|export\s+(?:type\s+)?\{)`),
	alias:      regexp.MustCompile(`^\s+as\s+([\w$]+)\s*[,}]`),
	typeHeader: typeHeader{keywords: strings.Fields("class extends implements export default abstract")},
}

// Rust is the grammar of Rust.
var Rust = &Grammar{
	annotation:     "#[",
	lineComments:   slashes,
	blockComments:  true,
	nestedComments: true,
	quotes:         []quote{{open: `"`, close: `"`, multiline: true}},
	prefixed:       (*scanner).rustString,
	charLiterals:   true,
	pointers:       true,
	keywords:       strings.Fields("as break dyn else fn for if impl in let match move mut pub ref return where while"),
	imports:        regexp.MustCompile(`^\s*(?:pub(?:\([^)]*\))?\s+)?use\s`),
	alias:          regexp.MustCompile(`^\s+as\s+(\w+)\s*[;,}]`),
}

// C is the grammar of C and C++.
var C = &Grammar{
	lineComments:  slashes,
	blockComments: true,
	quotes:        []quote{doubleQuoted, singleQuoted},
	prefixed:      (*scanner).cString,
	preprocessor:  true,
	pointers:      true,
	keywords: strings.Fields(`alignas alignof and case catch co_await co_return co_yield const const_cast constexpr decltype defined delete do
		dynamic_cast else for if new noexcept not or reinterpret_cast requires return sizeof static_assert static_cast switch this throw
		typeid typeof void while`),
	imports:    regexp.MustCompile(`^\s*using\s[^=]*$`),
	typeHeader: typeHeader{keywords: strings.Fields("public protected private virtual final struct class union"), plainEnums: true},
}

// PHP is an approximate grammar of PHP. It knows no heredocs.
var PHP = &Grammar{
	annotation:     "#[",
	lineComments:   []string{"//", "#"},
	hashAttributes: true,
	blockComments:  true,
	quotes:         []quote{{open: `"`, close: `"`, multiline: true, interpolation: "{$"}, {open: `'`, close: `'`, multiline: true}},
	approximate:    true,
	keywords:       commonKeywords,
	imports:        commonImports,
	alias:          regexp.MustCompile(`^\s+as\s+(\w+)`),
	typeHeader:     typeHeader{keywords: strings.Fields("extends implements")},
}

// Kotlin is the grammar of Kotlin. A name in backticks, and one after a dollar sign in a string, count as strings.
var Kotlin = &Grammar{
	annotation:     "@",
	lineComments:   slashes,
	blockComments:  true,
	nestedComments: true,
	quotes: []quote{
		{open: `"""`, close: `"""`, multiline: true, raw: true, interpolation: "${"},
		{open: `"`, close: `"`, interpolation: "${"},
		singleQuoted,
		{open: "`", close: "`", raw: true},
	},
	approximate: true,
	enumMembers: true,
	keywords:    strings.Fields("as catch constructor do else for fun if in is return super this throw try val var when while"),
	imports:     regexp.MustCompile(`^\s*import\s`),
	alias:       regexp.MustCompile(`^\s+as\s+(\w+)\s*(?:\n|$)`),
	typeHeader:  typeHeader{keywords: strings.Fields("constructor private internal protected")},
}

// Scala is an approximate grammar of Scala.
var Scala = approximateWith(`^\s*(?:=>|as\s)\s*(\w+)\s*[,}\n]`, "extends with derives")

func approximateWith(alias, headerKeywords string) *Grammar {
	grammar := Approximate("")
	grammar.alias = regexp.MustCompile(alias)
	grammar.typeHeader.keywords = strings.Fields(headerKeywords)
	return grammar
}

var (
	commonKeywords = strings.Fields(`and as assert await case catch do else elseif fn for foreach function if in is match new not or
		return super switch this throw try use when while yield`)
	commonImports = regexp.MustCompile(`^\s*(?:import|using|use)\s+(?:[^\s=:(]|$)`)
)

// Approximate returns a grammar for any other language: it has the strings of Scala, and the comments of C
// unless a line comment is given.
func Approximate(lineComment string) *Grammar {
	grammar := &Grammar{
		lineComments:  slashes,
		blockComments: true,
		quotes: []quote{
			{open: `"""`, close: `"""`, multiline: true, interpolation: "${"},
			{open: `"`, close: `"`, interpolation: "${"},
		},
		charLiterals: true,
		approximate:  true,
		keywords:     commonKeywords,
		imports:      commonImports,
	}
	if lineComment != "" {
		grammar.lineComments = []string{lineComment}
		grammar.blockComments = false
	}
	return grammar
}

// Indented reports whether indentation marks a body, and not braces.
func (g *Grammar) Indented() bool { return g != nil && g.indented }

// HasEnumMembers reports whether an enum has its constants first, and any other members after a semicolon.
func (g *Grammar) HasEnumMembers() bool { return g != nil && g.enumMembers }

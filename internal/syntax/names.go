package syntax

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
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
	Offset  int
	Form    Form
	Keyword bool
}

var (
	namePattern          = regexp.MustCompile(`[\pL\pN_$]+`)
	leadingName          = regexp.MustCompile(`^#?[\pL\pN_$]*`)
	arguments            = regexp.MustCompile(`^(?:(?:[ \t]|\\\r?\n)*(?:\?\.|!)?|\s*\n\s*\?\.)\(`)
	constructorReference = regexp.MustCompile(`^::new\s*[^\s(\w]`)
	required             = regexp.MustCompile(`^[\w$\s,:]*\}?\s*=\s*(?:require|await\s+import)\(`)
	requiredMember       = regexp.MustCompile(`=\s*require\("+\)\.$`)
	exported             = regexp.MustCompile(`^\s*(?:export\s+default|(?:module\.)?exports(?:\.[\w$]+)?\s*=)\s*(?:\{[\w$\s,:]*)?$`)
	dereference          = regexp.MustCompile(`\*[ \t]*(?:\w+(?:\.|->|::))*$`)
)

// Mentions returns the names in the code from one byte offset up to another.
func (f *File) Mentions(from, to int) []Mention {
	var mentions []Mention
	for _, span := range namePattern.FindAllStringIndex(f.MaskedLiterals[from:max(from, to)], -1) {
		offset := from + span[0]
		name := f.MaskedLiterals[offset : from+span[1]]
		if isDigit(name[0]) {
			continue
		}
		before := strings.TrimRightFunc(f.MaskedLiterals[:offset], unicode.IsSpace)
		isMember := strings.HasSuffix(before, ".") || strings.HasSuffix(before, "::")
		keyword := !isMember && slices.Contains(f.grammar.keywords, name)
		mentions = append(mentions, Mention{Name: name, Offset: offset, Form: f.FormAt(offset), Keyword: keyword})
	}
	return mentions
}

// FormAt returns how the name that starts at a byte offset is written.
func (f *File) FormAt(offset int) Form {
	rest := f.MaskedLiterals[offset:]
	rest = rest[len(leadingName.FindString(rest)):]
	switch {
	case arguments.MatchString(rest), f.grammar.javaScript && strings.HasPrefix(rest, `"`): // The second is a tagged template.
		return Called
	case arguments.MatchString(afterTypeArguments(rest)):
		return Instantiated
	case strings.HasSuffix(strings.TrimRight(f.MaskedLiterals[:offset], " "), "::") || constructorReference.MatchString(rest):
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
	end := slices.Index(Depths(code[:min(len(code), longest)]), 0)
	if end < 0 || code[end] != '>' && code[end] != ']' {
		return ""
	}
	return code[end+1:]
}

// statementBefore returns the code from the start of the statement, or of the line, that holds an offset.
func (f *File) statementBefore(offset, end int) string {
	return f.Masked[strings.LastIndexAny(f.Masked[:offset], "\n;")+1 : end]
}

// listStart returns the offset of the bracket that opens the list of names around an offset, or -1.
func (f *File) listStart(offset int) int {
	const longest = 20_000
	from := max(offset-longest, 0)
	from += strings.LastIndexByte(f.Masked[from:offset], ';') + 1
	if open := Enclosing(f.Masked[from:offset], offset-from); open >= 0 {
		return from + open
	}
	return -1
}

// InImport reports whether a byte offset lies in an import, or in a list of exports. That may span lines within brackets.
func (f *File) InImport(offset int) bool {
	imports := f.grammar.imports
	// Rust's lists nest.
	for start, level := offset, 0; imports != nil && start >= 0 && level < 4; level++ {
		if imports.MatchString(f.statementBefore(start, offset)) {
			return true
		}
		start = f.listStart(start)
	}
	return false
}

// IsImportOrExport reports whether the name at a byte offset is only being imported or exported, CommonJS included.
func (f *File) IsImportOrExport(offset int) bool {
	if f.InImport(offset) {
		return true
	}
	if !f.grammar.javaScript {
		return false
	}
	list := f.listStart(offset)
	return exported.MatchString(f.statementBefore(offset, offset)) ||
		list >= 0 && exported.MatchString(f.statementBefore(list, offset)) ||
		required.MatchString(f.Masked[offset:]) ||
		requiredMember.MatchString(f.statementBefore(offset, offset))
}

// Dereferences reports whether the name at a byte offset is the operand of a *, as in *out = 5.
func (f *File) Dereferences(offset int) bool {
	const longest = 200
	return f.grammar.pointers && dereference.MatchString(f.MaskedLiterals[max(offset-longest, 0):offset])
}

// IsOperand reports whether the name at a byte offset is in an index, as in table[key], or in the arguments of a call
// in a language that cannot assign to them.
func (f *File) IsOperand(offset int) bool {
	const longest = 400
	masked := f.MaskedLiterals[max(offset-longest, 0):offset]
	for open := Enclosing(masked, len(masked)); open > 0; open = Enclosing(masked, open) {
		before := masked[:open]
		word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return r > 0x7f || isWordByte(byte(r)) })):]
		follows := word != "" && !slices.Contains(f.grammar.keywords, word) || strings.HasSuffix(before, ")") || strings.HasSuffix(before, "]")
		switch {
		case masked[open] == '{':
			return false
		case follows:
			return masked[open] == '[' && !f.grammar.javaScript || f.grammar.indented
		}
	}
	return false
}

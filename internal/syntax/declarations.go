package syntax

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/text"
)

// typeHeader is how a language writes supertypes, between a type's name and its body.
type typeHeader struct {
	// depth is the number of brackets around the supertypes.
	depth int
	// keywords are the other words that can stand there.
	keywords []string
	// plainEnums is set where an enum has no supertypes, whatever its header says.
	plainEnums bool
}

var dottedName = regexp.MustCompile(`[\pL_$][\pL\pN\pM_$]*(?:(?:\.|::|\\)[\pL_$][\pL\pN\pM_$]*)*`)

// Supertypes returns the offsets of the names that a type inherits from; of a qualified
// name, that of its last part. The type's name ends at start, and its declaration at end.
func (f *File) Supertypes(start, end int, isEnum bool) []int {
	rules := f.grammar.typeHeader
	if isEnum && rules.plainEnums {
		return nil
	}
	header := f.Masked[min(start, end):end]
	bodyOpeners := "{;"
	if f.grammar.indented {
		bodyOpeners += ":"
	}
	// Few headers are long, and the body may be.
	for _, length := range []int{min(len(header), usualHeader), len(header)} {
		if body := IndexOutside(header[:length], bodyOpeners); body >= 0 {
			header = header[:body]
			break
		}
	}
	depths := Depths(header)
	var offsets []int
	for _, name := range dottedName.FindAllStringIndex(header, -1) {
		before := strings.TrimSpace(header[:name[0]])
		after := strings.TrimSpace(header[name[1]:])
		isOption := strings.HasSuffix(before, "=") || strings.HasPrefix(after, "=")
		// Type parameters come in square brackets where supertypes come in round ones.
		open := Enclosing(header, name[0])
		isTypeParameter := open >= 0 && header[open] == '['
		lastPart := name[0] + strings.LastIndexAny(header[name[0]:name[1]], `.:\`) + 1
		isKeyword := slices.Contains(rules.keywords, header[lastPart:name[1]])
		if depths[name[0]] == rules.depth && !isOption && !isTypeParameter && !isKeyword {
			offsets = append(offsets, start+lastPart)
		}
	}
	return offsets
}

// Alias returns the other name that is given to a name, as in `import a as b`, or "".
// It takes the masked code that follows the name.
func (g *Grammar) Alias(after string) string {
	if g == nil || g.alias == nil {
		return ""
	}
	if match := g.alias.FindStringSubmatch(after); match != nil {
		return match[1]
	}
	return ""
}

// MayExport reports whether other files can reach a top-level name as a member of the file's module. In JavaScript
// that takes an export: the name follows `export` or `exports` in a statement, or is in a list that does.
func (f *File) MayExport(name string) bool {
	if !f.grammar.javaScript {
		return true
	}
	return slices.ContainsFunc(text.WordOffsets(f.Masked, name), func(offset int) bool {
		list := Enclosing(f.Masked, offset)
		return strings.Contains(f.statementBefore(offset, offset), "export") ||
			list >= 0 && exportList.MatchString(f.statementBefore(list, list))
	})
}

// exportList matches a statement up to the bracket of a list of exports.
var exportList = regexp.MustCompile(`\bexport(?:\s+(?:default|type|const|let|var))?\s*$|\bexports\s*[=,]\s*$`)

// usualHeader is a length in bytes that holds nearly every type's header.
const usualHeader = 512

// Grammar returns the grammar by which the file was scanned.
func (f *File) Grammar() *Grammar { return f.grammar }

var trailingComma = regexp.MustCompile(`,([)\]}>])|;$`)

// Contract returns a signature without its comments and layout, the value of a variable, or the body of a function.
func (g *Grammar) Contract(signature string, isValue, isFunction bool) string {
	scanned := g.Scan(signature)
	masked := scanned.Masked
	depths := Depths(masked)
	var contract strings.Builder
	for i := range len(signature) {
		isOutside := depths[i] == 0
		startsBody := strings.HasPrefix(masked[i:], "=>") || g.Indented() && masked[i] == ':' && strings.Contains(masked[:i], "(")
		if isOutside && (isValue && masked[i] == '=' && !strings.HasPrefix(masked[i:], "=>") || isFunction && startsBody) {
			break
		}
		if !strings.ContainsRune(" \t\r\n", rune(masked[i])) {
			// Formatters change one kind of quotation mark for the other.
			contract.WriteString(strings.ReplaceAll(signature[i:i+1], "'", `"`))
		}
	}
	return trailingComma.ReplaceAllString(contract.String(), "$1")
}

package python

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

var (
	relationField = regexp.MustCompile(`\b(?:ForeignKey|OneToOneField)\(`)
	djangoField   = regexp.MustCompile(`=\s*(?:\w+\.)*(?:ForeignKey|\w+Field)\(`)
)

// spellings returns the names that Django derives from a field's.
func spellings(symbol lang.Symbol) []lang.Spelling {
	if symbol.Kind != lang.Field {
		return nil
	}
	all := []lang.Spelling{{
		Word:   symbol.Name,
		Within: regexp.MustCompile(`^(?:\w*[^\W_]__)?(` + regexp.QuoteMeta(symbol.Name) + `)(?:__[^\W_]\w*)?$`),
		Reason: "it may be a field lookup, as in a Django query",
	}}
	if !djangoField.MatchString(symbol.Signature) {
		return all
	}
	all = append(all, lang.Spelling{Word: "get_" + symbol.Name + "_display", Reason: "Django derives this method from the field"})
	if relationField.MatchString(symbol.Signature) {
		all = append(all, lang.Spelling{Word: symbol.Name + "_id", Reason: "Django derives this attribute from the field"})
	}
	return all
}

// textLink finds the uses in code that pyright does not read: doctests, Cython, notebooks, and lookups in strings.
func textLink(symbol lang.Symbol, at lang.Occurrence) string {
	extension := filepath.Ext(at.Path)
	isString := isSource(at.Path) && at.Kind == syntax.String
	switch {
	case isString && djangoField.MatchString(symbol.Signature) && isLookupString(at):
		return "it may be a field lookup, as in a Django query"
	case !standsAsUse(symbol, at):
		return ""
	case slices.Contains([]string{".pyx", ".pxd", ".pxi"}, extension) && !strings.Contains(at.Before(), "#"):
		return "pyright does not read Cython"
	case extension == ".ipynb" && isInCodeCell(at):
		return "pyright does not read notebooks"
	case (isString || slices.Contains([]string{".rst", ".md", ".txt"}, extension)) && isInDoctest(at):
		return "pyright does not read doctests"
	default:
		return ""
	}
}

var (
	lookupStart = regexp.MustCompile(`["']-?(?:\w+__)?$`)
	lookupEnd   = regexp.MustCompile(`^(?:__\w+)?["']`)
	qualifier   = regexp.MustCompile(`(` + word + `)?\.$`)
	cellType    = regexp.MustCompile(`"cell_type":\s*"(\w+)"`)
)

// isLookupString reports whether a name is a part of a string such as "-author__name".
func isLookupString(at lang.Occurrence) bool {
	before := lookupStart.FindString(at.Before())
	after := lookupEnd.FindString(at.Document.Text[at.End:])
	return before != "" && after != "" && strings.Contains(before+after, "__")
}

// standsAsUse reports whether a name is written as a use of a symbol would be.
func standsAsUse(symbol lang.Symbol, at lang.Occurrence) bool {
	content := at.Document.Text
	if at.End-at.Offset != len(symbol.Name) {
		return false
	}
	isKeyword := keywordHead.MatchString(content[at.Offset:]) && strings.HasPrefix(content[at.End:], "=")
	if !strings.HasSuffix(content[:at.Offset], ".") {
		if symbol.Kind.IsMember() {
			return isKeyword && symbol.Kind == lang.Field || strings.HasSuffix(content[:at.Offset], "def ")
		}
		return !isKeyword
	}
	if symbol.Kind.IsMember() {
		return true
	}
	// A global is selected only from its module, a package above that, or an alias.
	selected := qualifier.FindStringSubmatch(content[max(at.Offset-lang.MaxSignature, 0):at.Offset])[1]
	return selected != "" && (text.WordOffsets(symbol.ID, selected) != nil || strings.Contains(content, " as "+selected))
}

// isInDoctest reports whether an occurrence is on a line with the prompt >>>, or on one that continues it.
func isInDoctest(at lang.Occurrence) bool {
	for line := at.Document.AtByte(at.Offset).Line; line > 0; line-- {
		written := strings.TrimLeft(at.Document.Line(line), " \t\"'")
		if !strings.HasPrefix(written, "...") {
			return strings.HasPrefix(written, ">>>")
		}
	}
	return false
}

// isInCodeCell relies on the sorted keys with which Jupyter writes a cell. In any other order, all cells count.
func isInCodeCell(at lang.Occurrence) bool {
	content := at.Document.Text
	start := strings.LastIndex(content[:at.Offset], `"cell_type"`)
	if start < 0 || strings.Index(content, `"source"`) < strings.Index(content, `"cell_type"`) {
		return true
	}
	kind := cellType.FindStringSubmatch(content[start:at.Offset])
	return kind == nil || kind[1] == "code" && strings.Contains(content[start:at.Offset], `"source"`)
}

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

// textLink finds the uses in code that the engine does not read: doctests, Cython, notebooks, and lookups in strings.
func textLink(symbol lang.Symbol, at lang.Occurrence) string {
	isString := isSource(at.Path) && at.Kind == syntax.String
	switch {
	case isString && djangoField.MatchString(symbol.Signature) && isLookupString(at):
		return "it may be a field lookup, as in a Django query"
	case isString && isInMigration(symbol, at):
		return "a Django migration names it, so a change needs a new migration"
	case symbol.Test && at.Path != symbol.Path && !strings.Contains(at.Document.Text, filepath.Base(stemOf(symbol.Path))):
		return ""
	}
	if reason := unreadCode(at, isString); reason != "" && standsAsUse(symbol, at) {
		return reason
	}
	return ""
}

// isInMigration reports whether a string in one of its app's migrations is the name of a model or a field.
func isInMigration(symbol lang.Symbol, at lang.Occurrence) bool {
	dir := filepath.Dir(at.Path)
	if filepath.Base(dir) != "migrations" || !text.Within(filepath.Dir(dir), symbol.Path) {
		return false
	}
	before := strings.TrimRight(at.Document.Text[:at.Offset], "\"' \t\r\n")
	isNameArgument := strings.HasSuffix(before, "name=")
	isModel := symbol.Kind == lang.Class && symbol.Depth == 0 && isNameArgument
	// A field's class may have any name. CreateModel lists the fields as pairs of a name and a value.
	isCustomField := symbol.Kind == lang.Field && calledValue.MatchString(symbol.Signature) &&
		(isNameArgument || strings.HasSuffix(before, "("))
	return (isModel || isCustomField || djangoField.MatchString(symbol.Signature)) && lookupEnd.MatchString(at.Document.Text[at.End:])
}

// unreadCode says in what kind of code an occurrence is, if the engine does not read that.
func unreadCode(at lang.Occurrence, isString bool) string {
	switch extension := filepath.Ext(at.Path); {
	case slices.Contains([]string{".pyx", ".pxd", ".pxi"}, extension) && !strings.Contains(at.Before(), "#"):
		return "Cython is not analysed"
	case extension == ".ipynb" && isInCodeCell(at):
		return "notebooks are not analysed"
	case (isString || slices.Contains([]string{".rst", ".md", ".txt"}, extension)) && isInDoctest(at):
		return "doctests are not analysed"
	default:
		return ""
	}
}

var (
	lookupStart = regexp.MustCompile(`["']-?(?:\w+__)?$`)
	lookupEnd   = regexp.MustCompile(`^(?:__\w+)?["']`)
	qualifier   = regexp.MustCompile(`(` + word + `)?\.$`)
	importAlias = regexp.MustCompile(`\bimport [\w., ]+ as (\w+)`)
	calledValue = regexp.MustCompile(`=\s*[\w.]+\(`)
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
	selected := qualifier.FindStringSubmatch(content[max(at.Offset-lang.MaxSignature, 0):at.Offset])[1]
	if symbol.Kind.IsMember() {
		topPackage, _, _ := strings.Cut(symbol.ID, ".")
		isVariable := strings.Contains(content, selected+" = ") || strings.Contains(content, " as "+selected)
		return selected != topPackage || isVariable
	}
	// A global is selected only from its module, a package above that, or an alias.
	return selected != "" && (text.WordOffsets(symbol.ID, selected) != nil || importsAs(content, selected))
}

// importsAs reports whether a text has an import with some alias.
func importsAs(content, alias string) bool {
	imports := importAlias.FindAllStringSubmatch(content, -1)
	return slices.ContainsFunc(imports, func(found []string) bool { return found[1] == alias })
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

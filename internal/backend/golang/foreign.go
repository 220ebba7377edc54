package golang

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
)

// spellings returns the names that go_asm.h gives a constant, a struct's size and a field's offset.
func spellings(symbol lang.Symbol) []lang.Spelling {
	owner, _, _ := strings.Cut(symbol.Handle, "#")
	switch symbol.Kind {
	case lang.Constant:
		return []lang.Spelling{{Word: "const_" + symbol.Name}}
	case lang.Struct:
		return []lang.Spelling{{Word: symbol.Name + "__size"}}
	case lang.Field:
		return []lang.Spelling{{Word: owner + "_" + symbol.Name}}
	default:
		return nil
	}
}

var (
	// linkDirective matches a line up to a name that the linker or cgo reads.
	linkDirective = regexp.MustCompile(`^//(?:go:linkname\s+(?:\S+\s+\S*[.)])?|export\s+)$`)
)

// foreignUse finds the uses in assembly, in directives, and in the C code of a cgo package.
func foreignUse(symbol lang.Symbol, o lang.Occurrence) string {
	extension := filepath.Ext(o.Path)
	inPackage := filepath.Dir(o.Path) == filepath.Dir(symbol.Path)
	before := o.Before()
	switch {
	case strings.EqualFold(extension, ".s"):
		qualifier, isSymbol := strings.CutSuffix(before, "·")
		isOwn := inPackage || strings.HasSuffix(qualifier, filepath.Base(filepath.Dir(symbol.Path)))
		isDerived := o.Document.Text[o.Offset:o.End] != symbol.Name
		if isSymbol && isOwn && !symbol.Kind.IsMember() || isDerived && inPackage {
			return "assembly is not analysed"
		}
	case extension == ".go" && o.Kind == syntax.Comment && linkDirective.MatchString(before):
		if inPackage || strings.HasSuffix(before, filepath.Base(filepath.Dir(symbol.Path))+".") || strings.HasSuffix(before, ").") {
			return "the linker or cgo reads this directive"
		}
	case inPackage && slices.Contains(cSources, extension) && o.Kind == syntax.Code:
		if o.Home != nil && strings.Contains(o.Home.Text, "\n//export "+symbol.Name) {
			return "C code may call the function that cgo exports"
		}
	}
	return ""
}

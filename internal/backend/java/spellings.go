package java

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sextant/internal/lang"
	"sextant/internal/syntax"
)

var (
	accessorName = regexp.MustCompile(`^(?:get|set|is)(\p{Lu}.*)$`)
	wordStart    = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)
)

// spellings returns the names that JavaBeans, Spring Data, naming strategies and code generators derive.
func spellings(symbol lang.Symbol) []lang.Spelling {
	switch {
	case symbol.Kind == lang.Field:
		return []lang.Spelling{queryMethod(symbol.Name), column(symbol.Name)}
	case symbol.Kind == lang.Method:
		// Templates, EL and the other JVM languages use an accessor as a property.
		property := ""
		if match := accessorName.FindStringSubmatch(symbol.Name); match != nil {
			property = changeFirst(match[1], unicode.ToLower)
		}
		return []lang.Spelling{{Word: property}}
	case symbol.Kind.IsType():
		const reason = "an annotation processor may derive this name from the type's"
		return []lang.Spelling{
			{Word: "AutoValue_" + symbol.Name, Reason: reason},
			{Word: "Dagger" + symbol.Name, Reason: reason},
			{Word: symbol.Name + "_", Reason: reason}, // JPA's static metamodel.
		}
	default:
		return nil
	}
}

// queryMethod is a property in the name of a Spring Data repository's method, such as findByLastNameAndAge.
func queryMethod(field string) lang.Spelling {
	const (
		verbs  = `find|read|get|query|search|stream|count|exists|delete|remove`
		before = `(?:\w*(?:And|Or|OrderBy|Asc|Desc|_))?`
		after  = `(?:$|_|And|Or|Is|Not|In|Like|Between|Less|Greater|After|Before|Start|End|Contain|Equals|Null|True|False|Ignor|Asc|Desc|All)`
	)
	word := changeFirst(field, unicode.ToUpper)
	return lang.Spelling{
		Word:   word,
		Within: regexp.MustCompile(`^(?:` + verbs + `)\w*?By` + before + `(` + regexp.QuoteMeta(word) + `)` + after),
	}
}

// column is a field's name in snake case.
func column(field string) lang.Spelling {
	return lang.Spelling{Word: strings.ToLower(wordStart.ReplaceAllString(field, "${1}_$2")), DataOnly: true}
}

func changeFirst(name string, change func(rune) rune) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(change(first)) + name[size:]
}

// scripts hold code that calls Java, and that no engine compiles.
var scripts = []string{".jsp", ".jspx", ".jspf", ".aj", ".jj", ".jjt"}

// link finds the uses in scripts, and in the methods from whose names Spring Data derives a query.
func link(symbol lang.Symbol, o lang.Occurrence) string {
	isOwnName := o.Document.Text[o.Offset:o.End] == symbol.Name
	switch {
	case slices.Contains(scripts, filepath.Ext(o.Path)) && isOwnName && (symbol.Kind.IsType() || symbol.Kind.IsCallable()):
		return "the Java in " + filepath.Ext(o.Path) + " files is not analysed"
	case isSource(o.Path) && o.Kind == syntax.Code && symbol.Kind == lang.Field && !isOwnName && isInCompound(o) &&
		strings.Contains(o.Document.Text, "import org.springframework.data.") && strings.Contains(o.Document.Text, "Repository<"):
		return "Spring Data may derive a query on this property from the method's name"
	default:
		return ""
	}
}

func isInCompound(o lang.Occurrence) bool {
	_, start := o.Document.WordAt(o.Document.AtByte(o.Offset))
	return o.Document.ByteOffset(start) < o.Offset
}

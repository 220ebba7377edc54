package java

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

var (
	testAnnotations = []string{"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"}
	testAnnotation  = regexp.MustCompile(`@(\w+\.)*(` + strings.Join(testAnnotations, "|") + `)\b`)
	// testsInside matches the head of a class whose tests need not be in its own text.
	testsInside   = regexp.MustCompile(`@(\w+\.)*(RunWith|Suite|Test)\b|\b(extends|implements)\b`)
	testClassName = regexp.MustCompile(`^Test|(Tests?|TestCase|IT)$`)
	abstract      = regexp.MustCompile(`\babstract\b`)
)

// A listing is the tests of one version of a file.
type listing struct {
	of    *outline
	tests []lang.Test
}

func (e *engine) Tests(ctx context.Context) (tests []lang.Test, gaps []lang.Gap, err error) {
	r := e.newReader()
	files := r.sources(func(f *file) bool {
		return r.places[f.path].unbuilt == "" && (r.places[f.path].test || f.mentions("junit") || f.mentions("testng"))
	})
	outlines, err := r.outlines(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range files {
		o := outlines[f]
		if o == nil {
			continue
		}
		known := f.tests.Load()
		if known == nil || known.of != o {
			document, err := text.ReadFile(filepath.Join(e.mirror, r.places[f.path].copies[0]), "")
			if err != nil {
				return nil, nil, err
			}
			known = &listing{o, testsIn(f, document, o.symbols)}
			f.tests.Store(known)
		}
		tests = append(tests, known.tests...)
		if o.broken {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: lang.SyntaxErrors, Local: true})
		}
	}
	return tests, append(gaps, r.gaps...), nil
}

// testsIn lists the classes that can run, with their tests. A handle is the class's binary name, with #method for a test.
func testsIn(f *file, document *text.Document, symbols []lang.Symbol) (tests []lang.Test) {
	masked := syntax.Java.Mask(document.Text)
	var owners []lang.Test
	var heads []string
	for _, symbol := range symbols {
		if symbol.ID == "" || symbol.Depth > len(owners) {
			continue
		}
		owners, heads = owners[:symbol.Depth], heads[:symbol.Depth]
		start, name := document.ByteOffset(symbol.Extent.Start), document.ByteOffset(symbol.At)
		rest, _, _ := strings.Cut(masked[name:], "{")
		before := masked[min(start, name):name]
		id, _, _ := strings.Cut(symbol.ID, "(")
		test := lang.Test{ID: id, Path: f.path, Line: symbol.At.Line, Group: symbol.Kind.IsType(), Handle: id}
		switch {
		case test.Group:
			if symbol.Depth > 0 {
				test.Handle = owners[symbol.Depth-1].Handle + "$" + symbol.Name
			}
			owners, heads = append(owners, test), append(heads, before+rest)
			if symbol.Kind == lang.Interface {
				heads[symbol.Depth] += " abstract"
			}
			if symbol.Depth > 0 || !testsInside.MatchString(before+rest) ||
				!testClassName.MatchString(symbol.Name) && !strings.Contains(before, "RunWith") {
				continue
			}
		case symbol.Kind != lang.Method || symbol.Depth == 0:
			continue
		case testAnnotation.MatchString(before) || isTestByCustom(f, heads[symbol.Depth-1], before, symbol):
			test.Handle = owners[symbol.Depth-1].Handle + "#" + symbol.Name
		default:
			continue
		}
		if abstract.MatchString(heads[len(heads)-1]) {
			continue
		}
		for _, entry := range append(slices.Clip(owners), test) {
			if !slices.ContainsFunc(tests, func(other lang.Test) bool { return other.ID == entry.ID }) {
				tests = append(tests, entry)
			}
		}
	}
	return tests
}

// isTestByCustom knows JUnit 3's names, and TestNG's annotation on a whole class.
func isTestByCustom(f *file, owner, before string, method lang.Symbol) bool {
	if !strings.Contains(before, "public") || strings.Contains(before, "static") {
		return false
	}
	if f.mentions("testng") {
		return testAnnotation.MatchString(owner) && !strings.Contains(before, "@")
	}
	return strings.HasPrefix(method.Name, "test") && strings.HasSuffix(method.ID, "()") && strings.Contains(owner, "extends") &&
		!f.mentions("Test")
}

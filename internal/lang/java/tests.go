package java

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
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
		if tests = append(tests, known.tests...); o.broken {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: lang.SyntaxErrors, Local: true})
		}
	}
	return tests, append(gaps, r.gaps...), nil
}

// testsIn lists the classes that can run, with their tests. A handle is the class's binary name, with #method for a test.
func testsIn(f *file, document *text.Document, symbols []lang.Symbol) (tests []lang.Test) {
	masked := lexis.Mask(document.Text)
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
			if owners, heads = append(owners, test), append(heads, before+rest); symbol.Kind == lang.Interface {
				heads[symbol.Depth] += " abstract"
			}
			if symbol.Depth > 0 || !testsInside.MatchString(before+rest) || !testClassName.MatchString(symbol.Name) && !strings.Contains(before, "RunWith") {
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
	return strings.HasPrefix(method.Name, "test") && strings.HasSuffix(method.ID, "()") && strings.Contains(owner, "extends") && !f.mentions("Test")
}

var (
	typeDeclaration = regexp.MustCompile(`\b(?:class|interface|enum|record)\s+([\pL_$][\pL\d_$]*)`)
	annotation      = regexp.MustCompile(`@([\w.]+)`)
	// inertAnnotation matches those by which no framework finds a class.
	inertAnnotation = regexp.MustCompile(`^(\w+\.)*(interface|Deprecated|SuppressWarnings|FunctionalInterface|Documented|Retention|Target|Inherited|Repeatable|Immutable|ThreadSafe|` +
		`NotThreadSafe|NullMarked|CheckReturnValue|Generated|API|Data|Value|Getter|Setter|Builder|\w+Constructor|EqualsAndHashCode|ToString|Slf4j)$`)
)

// Affected follows the names of types in code and in strings, which also covers constants that the compiler
// copies. A framework may find a class without naming it: by its annotation, or in a resource. Then all tests run.
func (e *engine) Affected(ctx context.Context, changed []string) (chosen lang.Selection, err error) {
	s := e.current.Load()
	sources, words := s.sources(func(*file) bool { return true }), map[*file]text.WordSet{}
	textOf := func(f *file) string {
		content, _ := os.ReadFile(f.path) // What cannot be read is among the next changes.
		return string(content)
	}
	resources := s.resourceWords()
	reached := lang.Dependents(changed, func(path string) (users []string) {
		f := s.files[path]
		if chosen.All = chosen.All || f == nil || f.isModuleInfo() || filepath.Base(path) == "package-info.java"; chosen.All || ctx.Err() != nil {
			return nil
		}
		masked := lexis.Mask(textOf(f))
		head, _, _ := strings.Cut(masked, "{")
		for _, used := range annotation.FindAllStringSubmatch(head, -1) {
			chosen.All = chosen.All || !s.places[path].test && !inertAnnotation.MatchString(used[1])
		}
		for _, name := range topLevelNames(masked) {
			chosen.All = chosen.All || resources.Has(name)
			for _, other := range sources {
				if !other.mentions(name) {
					continue
				}
				if _, known := words[other]; !known {
					words[other] = lang.WordsOf(withoutComments(textOf(other)))
				}
				if other.words == nil || words[other].Has(name) {
					users = append(users, other.path)
				}
			}
		}
		return users
	})
	tests, gaps, err := e.Tests(ctx)
	for _, test := range tests {
		if reached[test.Path] {
			chosen.Files = append(chosen.Files, test.Path)
		}
	}
	for _, gap := range gaps {
		if gap.Reason == lang.SyntaxErrors && reached[gap.Path] {
			chosen.Files = append(chosen.Files, gap.Path)
		}
	}
	return chosen, err
}

func topLevelNames(masked string) (names []string) {
	for _, at := range typeDeclaration.FindAllStringSubmatchIndex(masked, -1) {
		if before := masked[:at[0]]; strings.Count(before, "{") == strings.Count(before, "}") {
			names = append(names, masked[at[2]:at[3]])
		}
	}
	return names
}

func withoutComments(source string) string {
	kept := []byte(source)
	for _, span := range lexis.Spans(source) {
		for i := span.Start; span.Comment && i < span.End; i++ {
			kept[i] = ' '
		}
	}
	return string(kept)
}

var className = regexp.MustCompile(`\b[a-z]\w*\.([A-Z]\w*)`)

// resourceWords returns the simple names of the classes that the resources name.
func (s *snapshot) resourceWords() text.WordSet {
	const maxResource = 1 << 20
	var words []string
	for _, unit := range s.units {
		for _, dir := range unit.Running.Resources {
			_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if err != nil {
					return nil //nolint:nilerr // Most units have no resources.
				}
				if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() < maxResource {
					content, _ := os.ReadFile(path)
					for _, name := range className.FindAllSubmatch(content, -1) {
						words = append(words, string(name[1]))
					}
				}
				return nil
			})
		}
	}
	return text.NewWordSet(words)
}

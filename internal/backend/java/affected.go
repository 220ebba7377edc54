package java

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

var (
	typeDeclaration = regexp.MustCompile(`\b(?:class|interface|enum|record)\s+([\pL_$][\pL\d_$]*)`)
	annotation      = regexp.MustCompile(`@([\w.]+)`)
	// inertAnnotation matches those by which no framework finds a class.
	inertAnnotation = regexp.MustCompile(
		`^(\w+\.)*(interface|Deprecated|SuppressWarnings|FunctionalInterface|Documented|` +
			`Retention|Target|Inherited|Repeatable|Immutable|ThreadSafe|` +
			`NotThreadSafe|NullMarked|CheckReturnValue|Generated|API)$`,
	)
	// lombokAnnotation matches the simple names of Lombok's, which other frameworks use too.
	lombokAnnotation = regexp.MustCompile(`^(Data|Value|Getter|Setter|Builder|\w+Constructor|EqualsAndHashCode|ToString|Slf4j)$`)
)

// isInert reports whether no framework finds a class by an annotation. head is the masked source up to the class's body.
func isInert(name, head string) bool {
	if inertAnnotation.MatchString(name) || strings.HasPrefix(name, "lombok.") {
		return true
	}
	if !lombokAnnotation.MatchString(name) {
		return false
	}
	// An import of the name itself wins over one with a wildcard.
	if imported := regexp.MustCompile(`import\s+([\w.]+)\.` + name + `\s*;`).FindStringSubmatch(head); imported != nil {
		return strings.HasPrefix(imported[1]+".", "lombok.")
	}
	return strings.Contains(head, "import lombok.*;")
}

// Affected follows the names of types in code and in strings, which also covers constants that the compiler
// copies. A framework may find a class without naming it: by its annotation, or in a resource. Then all tests run.
func (e *engine) Affected(ctx context.Context, changed []string) (chosen lang.Selection, err error) {
	s := e.current.Load()
	sources := s.sources(func(*file) bool { return true })
	words := map[*file]text.WordSet{}
	textOf := func(f *file) string {
		content, _ := os.ReadFile(f.path) // What cannot be read is among the next changes.
		return string(content)
	}
	resources := s.resourceWords()
	reached := lang.Dependents(changed, func(path string) (users []string) {
		f := s.Lookup(path)
		chosen.All = chosen.All || f == nil || f.isModuleInfo() || filepath.Base(path) == "package-info.java"
		if chosen.All || ctx.Err() != nil {
			return nil
		}
		masked := syntax.Java.Mask(textOf(f))
		head, _, _ := strings.Cut(masked, "{")
		for _, used := range annotation.FindAllStringSubmatch(head, -1) {
			chosen.All = chosen.All || !s.places[path].test && !isInert(used[1], head)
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
	for _, span := range syntax.Java.Scan(source).Spans {
		for i := span.Start; span.Kind == syntax.Comment && i < span.End; i++ {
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

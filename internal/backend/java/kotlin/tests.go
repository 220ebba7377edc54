package kotlin

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
)

var (
	testClassName = regexp.MustCompile(`^Test|(Tests?|TestCase|IT)$`)
	// otherFramework matches the imports of those that declare tests by calls.
	otherFramework = regexp.MustCompile(`^(io\.kotest\.core|org\.spekframework)`)
)

// Tests lists the classes that can run, with the functions that have one of some annotations.
// A handle is the class's binary name, with #function for a test.
func (s *State) Tests(ctx context.Context, annotations []string) (tests []lang.Test, gaps []lang.Gap, err error) {
	files, gaps, err := s.searchable(ctx, slices.DeleteFunc(slices.Clone(s.sorted), func(f *file) bool { return !f.Test }))
	annotations = composedFrom(annotations, files)
	for _, f := range files {
		for _, line := range f.outline.Load().Imports {
			gap := lang.Gap{Path: f.Path, Local: true, Unrunnable: true}
			gap.Reason = "its tests are for " + otherFramework.FindString(line.Name) + ", and run only with all tests"
			if otherFramework.MatchString(line.Name) && !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
		if s.moduleOf(f).BuildFile == "" {
			gaps = append(gaps, lang.Gap{Path: f.Path, Reason: "Kotlin's tests need Maven or Gradle", Local: true, Unrunnable: true})
		} else {
			tests = append(tests, f.tests(annotations)...)
		}
	}
	return tests, gaps, err
}

// composedFrom returns some annotations with those that the files compose from them.
func composedFrom(annotations []string, files []*file) []string {
	users := map[string][]string{}
	for _, f := range files {
		for _, d := range f.outline.Load().Declarations {
			for _, name := range d.Annotations {
				if d.Kind == lang.Annotation {
					users[name] = append(users[name], d.Name)
				}
			}
		}
	}
	return slices.Collect(maps.Keys(lang.Dependents(annotations, func(name string) []string { return users[name] })))
}

func (f *file) tests(annotations []string) (tests []lang.Test) {
	var owners []lang.Test
	var heads []string
	for _, d := range f.outline.Load().Declarations {
		owners, heads = owners[:min(d.Depth, len(owners))], heads[:min(d.Depth, len(heads))]
		id, _, _ := strings.Cut(d.ID, "(")
		test := lang.Test{ID: id, Path: f.Path, Line: f.document.AtUTF16(d.Offset).Line, Group: d.Kind.IsType(), Handle: id}
		isAnnotated := slices.ContainsFunc(d.Annotations, func(name string) bool { return slices.Contains(annotations, name) })
		switch {
		case test.Group:
			if d.Depth > 0 {
				test.Handle = owners[d.Depth-1].Handle + "$" + d.Name
			}
			owners = append(owners, test)
			heads = append(heads, d.Signature)
			if d.Depth > 0 || !testClassName.MatchString(d.Name) || !strings.Contains(d.Signature, " : ") {
				continue // Otherwise it may inherit its tests.
			}
		case d.Kind == lang.Method && isAnnotated:
			test.Handle = owners[d.Depth-1].Handle + "#" + d.Name
		default:
			continue
		}
		if head := heads[len(heads)-1]; hasModifier(head, "abstract") || hasModifier(head, "interface") {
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

package code

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/testfiles"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// The scopes of a search.
const (
	ScopeProject    = "project"
	ScopeProduction = "production"
	ScopeTests      = "tests"
	ScopeLibraries  = "libraries"
)

// Filter narrows a search to some files.
type Filter struct {
	// Paths are globs. A leading ! excludes.
	Paths []string
	// Prefix is what a path must begin with.
	Prefix string
	Scope  string
	// Only, if set, must accept a file's absolute path too.
	Only func(path string) bool
}

// A compiledFilter is a Filter compiled for one project.
type compiledFilter struct {
	root, prefix, scope string
	include             []string
	included, excluded  globSet
	only                func(path string) bool
}

func (f Filter) compile(project *workspace.Project) (compiledFilter, error) {
	selection := compiledFilter{root: project.Root, scope: f.Scope, prefix: project.Pattern(f.Prefix), only: f.Only}
	var exclude, globs []string
	for _, written := range f.Paths {
		pattern, excludes := strings.CutPrefix(written, "!")
		pattern = strings.TrimSuffix(project.Pattern(pattern), "/")
		if !doublestar.ValidatePattern(pattern) {
			return compiledFilter{}, fault.New(fault.InvalidArgument, "%q is not a valid glob", written).
				WithHint("Close each [ and {, or escape it with a backslash.")
		}
		if hasWildcards(pattern) {
			globs = append(globs, pattern)
		}
		if excludes {
			exclude = append(exclude, pattern)
		} else {
			selection.include = append(selection.include, pattern)
		}
	}
	if err := CheckGlobs("paths", globs...); err != nil {
		return compiledFilter{}, err
	}
	selection.included = newGlobSet(selection.include)
	selection.excluded = newGlobSet(exclude)
	return selection, nil
}

func (selection compiledFilter) libraries() bool { return selection.scope == ScopeLibraries }

func (selection compiledFilter) keepsPath(path string) bool {
	if selection.only != nil && !selection.only(path) {
		return false
	}
	relative := filepath.ToSlash(text.Relative(selection.root, path))
	included := selection.include == nil || selection.included.matches(relative)
	return included && strings.HasPrefix(relative, selection.prefix) && !selection.excluded.matches(relative)
}

// reaches reports whether a folder could contain a file that passes the filter.
func (selection compiledFilter) reaches(dir string) bool {
	relative := filepath.ToSlash(text.Relative(selection.root, dir)) + "/"
	leadsThrough := func(pattern string) bool {
		base, _ := doublestar.SplitPattern(pattern)
		if !strings.ContainsAny(pattern, `*?.[{\`) {
			base = pattern
		}
		return base == "." || base == "" || strings.HasPrefix(relative, base+"/") || strings.HasPrefix(base+"/", relative) ||
			strings.HasPrefix(pattern, relative)
	}
	return compiledFilter{root: selection.root, excluded: selection.excluded}.keepsPath(dir) &&
		(selection.include == nil || slices.ContainsFunc(selection.include, leadsThrough))
}

func (selection compiledFilter) keeps(path string, library, test bool) bool {
	return (!library || selection.libraries()) && (selection.scope != ScopeProduction || !test) && (selection.scope != ScopeTests || test) &&
		selection.keepsPath(path)
}

func (selection compiledFilter) keepsSymbol(symbol lang.Symbol) bool {
	return selection.keeps(symbol.Path, symbol.Library, symbol.Test)
}

// keeper returns a predicate for the project's files, where no engine says which are tests.
func (selection compiledFilter) keeper(project *workspace.Project) func(path string) bool {
	tests := testfiles.New(project.Folders())
	byScope := selection.scope == ScopeProduction || selection.scope == ScopeTests
	return func(path string) bool { return selection.keeps(path, false, byScope && tests.IsTest(path)) }
}

// relevant drops the gaps that concern only files outside the filter.
func (selection compiledFilter) relevant(gaps []lang.Gap) []lang.Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(gap lang.Gap) bool { return gap.Local && !selection.keepsPath(gap.Path) })
}

// hint warns about a filter that matches no file, which is usually a typo.
func (selection compiledFilter) hint(view *workspace.View) string {
	if selection.include == nil && selection.prefix == "" || selection.libraries() || view.HasFile(selection.keepsPath) {
		return ""
	}
	return "No source file in the project matches the path filter. Patterns are relative to `root`."
}

// rank puts production code first, then tests, then libraries.
func rank(library, test bool) int {
	switch {
	case library:
		return 2
	case test:
		return 1
	default:
		return 0
	}
}

package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/testfiles"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// prose matches documentation files, which affect no test unless a source file mentions them.
var prose = regexp.MustCompile(
	`(?i)\.(md|rst|adoc)$|(^|/)(licen[cs]e|notice|authors|\.gitignore|\.editorconfig)[^/]*$|^\.(github|vscode|idea)/`,
)

// chooseAffected selects what can reach the files that differ from the latest commit.
func (s *testInventory) chooseAffected(ctx context.Context, view *workspace.View) error {
	changes, err := code.Uncommitted(ctx, view.Project)
	if fault.Is(err, fault.Unsupported) {
		return fault.From(err).WithHint("`affected` compares with git's HEAD. Name the tests instead.")
	} else if err != nil {
		return err
	}
	s.changes = changes
	if err := s.chooseReaching(ctx, view, changes); err != nil {
		return err
	}
	if s.hasChosen() || len(changes.Paths) == 0 {
		return nil
	}
	return cmp.Or(s.failure, s.refuseUnrunnable(func(string) bool { return true }))
}

// chooseReaching selects what can reach some files.
func (s *testInventory) chooseReaching(ctx context.Context, view *workspace.View, changes lang.Changes) (err error) {
	for _, found := range s.suites {
		sources, everything := changedSources(view, found.snapshot.Language, changes.Paths)
		found.chosen.All = everything && len(found.tests) > 0
		if everything || sources == nil {
			continue
		}
		found.chosen, err = ask(
			ctx,
			found.snapshot,
			workspace.KeyOf("affected", changes.Commit, sources),
			func(ctx context.Context, tester lang.Tester) (lang.Selection, error) {
				return tester.Affected(ctx, lang.Changes{Paths: sources, Old: changes.Old, Commit: changes.Commit})
			},
		)
		if err != nil {
			return err
		}
		found.chosen.Files = slices.Clone(found.chosen.Files)
		found.chosen.Tests = slices.Clone(found.chosen.Tests)
	}
	return nil
}

// Reached returns the tests that a run of the affected ones would choose for some changed files.
func Reached(ctx context.Context, view *workspace.View, changes lang.Changes) ([]lang.Test, []lang.Gap, error) {
	s, err := inventoryOf(ctx, view, func(string) bool { return true })
	if err == nil {
		err = s.chooseReaching(ctx, view, changes)
	}
	if fault.Is(err, fault.EngineMissing, fault.EngineFailed, fault.Unsupported) {
		return nil, []lang.Gap{{Path: s.root, Reason: "the tests are not known: " + err.Error()}}, nil
	}
	var tests []lang.Test
	for _, found := range s.suites {
		tests = append(tests, found.chosenTests()...)
	}
	slices.SortStableFunc(tests, compareTests)
	return tests, slices.Concat(s.unrun, s.unlisted), err
}

// changedSources returns a language's changed sources, or else reports a change whose effect cannot be traced: a build
// file, a resource or a deleted source.
func changedSources(view *workspace.View, language *lang.Language, changed []string) (sources []string, everything bool) {
	tests := testfiles.New(view.Project.Folders())
	project := view.Project
	own := slices.DeleteFunc(view.Files(), func(path string) bool { return project.LanguageOf(path) != language })
	for _, path := range changed {
		relative := text.Relative(project.Folders().Of(path), path)
		other := project.LanguageOf(path)
		_, missing := os.Stat(path)
		switch {
		case language.IsBuildFile != nil && language.IsBuildFile(path),
			other == language && (missing != nil || !slices.Contains(own, path)):
			return nil, true
		case other == language:
			sources = append(sources, path)
		case strings.Contains("/"+relative, "/resources/") || strings.Contains("/"+relative, "/testdata/"):
			return nil, true
		case other != nil && other.Start != nil:
			// Another language's source counts as a resource or native code only if it is below one of this language's.
			isAbove := func(source string) bool { return text.Within(filepath.Dir(source), path) }
			if slices.ContainsFunc(own, isAbove) || slices.Contains(other.ReferencedFrom, language.Name) {
				return nil, true
			}
		case !prose.MatchString(relative) || tests.IsTest(path) || isNamedIn(own, path):
			return nil, true
		}
	}
	return sources, false
}

// isNamedIn reports whether a source has a file's name, or a pattern for its kind, in a string or in a directive.
func isNamedIn(sources []string, path string) bool {
	return slices.ContainsFunc(sources, func(source string) bool {
		content, _ := os.ReadFile(source) // An unreadable file is treated as empty.
		return strings.Contains(string(content), filepath.Base(path)+`"`) ||
			strings.Contains(string(content), filepath.Base(path)+`'`) ||
			filepath.Ext(path) != "" && strings.Contains(string(content), "*"+filepath.Ext(path)) ||
			strings.Contains(string(content), "embed") && text.Within(filepath.Dir(source), path)
	})
}

package java

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/backend/java/testrun"
	"sextant/internal/lang"
)

func (m mixed) Tests(ctx context.Context) (tests []lang.Test, gaps []lang.Gap, err error) {
	tests, gaps, err = m.engine.Tests(ctx)
	tests = slices.DeleteFunc(tests, func(test lang.Test) bool { return m.isStub(test.Path) })
	if err != nil {
		return nil, nil, err
	}
	own, more, err := m.kotlin.State().Tests(ctx, testAnnotations)
	return append(tests, own...), m.gapsOutsideStubs(gaps, more), err
}

// Affected takes all tests where there is Kotlin, whose calls are not followed.
func (m mixed) Affected(ctx context.Context, changes lang.Changes) (lang.Selection, error) {
	state := m.kotlin.State()
	isCompiled := func(source kotlin.Source) bool { return state.Excluded(source.Path) == "" }
	if slices.ContainsFunc(state.Sources(), isCompiled) || slices.ContainsFunc(changes.Paths, kotlin.IsSource) {
		return lang.Selection{All: true}, nil
	}
	return m.engine.Affected(ctx, changes)
}

// addKotlin puts Kotlin's files in the place of their stubs.
func (m mixed) addKotlin(project *testrun.Project) {
	state := m.kotlin.State()
	project.Sources = slices.DeleteFunc(project.Sources, func(source testrun.Source) bool { return m.isStub(source.Path) })
	for _, source := range state.Sources() {
		packageName, _ := state.JavaNames(source.Path)
		at := slices.IndexFunc(project.SourceSets, func(set *testrun.SourceSet) bool { return set.Name == source.Module })
		described := testrun.Source{Path: source.Path, Package: packageName, IsTest: source.Test, IsBuilt: at >= 0}
		project.Sources = append(project.Sources, described)
		if at >= 0 {
			set := project.SourceSets[at]
			set.HasKotlin = true
			set.Files = append(slices.Clip(set.Files), source.Path)
		}
	}
	for _, set := range project.SourceSets {
		if set.HasKotlin {
			slices.Sort(set.Files)
		}
	}
	slices.SortFunc(project.Sources, func(a, b testrun.Source) int { return strings.Compare(a.Path, b.Path) })
}

// classAt returns the top-level class that has the code of a line.
func (m mixed) classAt(ctx context.Context, path string, line int) (class string, err error) {
	outline, _, err := m.Outline(ctx, path)
	if packageName, facade := m.kotlin.State().JavaNames(path); facade != "" {
		class = qualified(packageName, facade)
	}
	for _, symbol := range outline {
		isBefore := symbol.Extent.End.Line < line && kotlin.IsSource(path)
		if symbol.Depth == 0 && symbol.Kind.IsType() && symbol.Extent.Start.Line <= line && !isBefore {
			class = symbol.ID
		}
	}
	return class, err
}

// PrepareExpressions gives all of Kotlin stubs, since an expression is Java and a variable may be of any class.
func (e testEngine) PrepareExpressions(ctx context.Context, port int) error {
	e.syncLock.Lock()
	defer e.syncLock.Unlock()
	if !e.hasKotlin() || slices.Contains(e.evaluating, port) {
		return nil
	}
	e.evaluating = append(e.evaluating, port)
	e.hasNewStubs = true
	return e.syncKotlin(context.WithoutCancel(ctx)) // Half of it would leave the mirror behind the snapshot.
}

// EndExpressions lets the next change remove the stubs that only a debugger needed.
func (e testEngine) EndExpressions(port int) {
	e.syncLock.Lock()
	defer e.syncLock.Unlock()
	e.evaluating = slices.DeleteFunc(e.evaluating, func(other int) bool { return other == port })
}

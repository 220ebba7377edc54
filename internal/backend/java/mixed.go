package java

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// A mixed is the engine with Kotlin beside it. Each compiler answers for its own files, about the symbols of both.
// Kotlin's reads Java's sources. Java's reads stubs of Kotlin's classes, which no answer shows.
type mixed struct{ *engine }

// stubsSuffix follows the name of a project in that of the folder for its stubs.
const stubsSuffix = "-kotlin"

// A stubIndex has the stubs by their paths. It never changes.
type stubIndex map[string]kotlin.Stub

func (e *engine) isStub(path string) bool {
	folder, _, _ := strings.Cut(text.Relative(e.generated, path), "/")
	return e.isProcessorOutput(path) && strings.HasSuffix(folder, stubsSuffix)
}

func (m mixed) hasKotlin() bool { return !m.kotlin.State().IsEmpty() }

func (m mixed) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	m.syncLock.Lock()
	defer m.syncLock.Unlock()
	hasNewStubs := m.hasNewStubs
	m.hasNewStubs = false
	isNew := func(change watch.Change) bool { return kotlin.IsSource(change.Path) && change.Kind == watch.Created }
	changes, edited := m.takeKotlin(changes)
	if slices.ContainsFunc(edited, isNew) && m.report.Lacks(m.options.Folders(), m.withKotlin(m.current.Load().paths)) {
		return false, lang.ErrRestart // They belong to a build that has not been read.
	}
	changed, err := m.engine.Sync(ctx, changes)
	if err != nil || !changed && edited == nil && !m.kotlin.IsDue() {
		return changed || hasNewStubs, err
	}
	return true, m.syncKotlin(ctx)
}

// takeKotlin notes the changes to Kotlin's sources, and returns the others first.
func (e *engine) takeKotlin(changes []watch.Change) (others, own []watch.Change) {
	for _, change := range changes {
		if !kotlin.IsSource(change.Path) {
			others = append(others, change)
			continue
		}
		own = append(own, change)
		e.kotlinChanges++
		e.kotlinFiles[change.Path] = e.kotlinChanges
		if change.Kind == watch.Deleted {
			delete(e.kotlinFiles, change.Path)
		}
	}
	return others, own
}

// withKotlin returns some sorted paths with those of Kotlin's sources.
func (e *engine) withKotlin(paths []string) []string {
	if len(e.kotlinFiles) == 0 {
		return paths
	}
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(paths), maps.Keys(e.kotlinFiles))))
}

// syncKotlin gives Kotlin the sources, and Java the stubs. Annotation processors may then write more for Kotlin to see.
func (m mixed) syncKotlin(ctx context.Context) error {
	if len(m.kotlinFiles) == 0 && !m.hasKotlin() {
		return nil
	}
	if err := m.updateKotlin(ctx); err != nil {
		return err
	}
	before := m.current.Load()
	if err := m.publishStubs(ctx); err != nil || m.current.Load() == before {
		return err
	}
	if err := m.runProcessors(ctx); err != nil {
		return err
	}
	return m.updateKotlin(ctx)
}

func (m mixed) updateKotlin(ctx context.Context) error {
	modules, sources := m.arrangeKotlin(m.current.Load())
	return m.kotlin.Update(ctx, modules, sources, m.libraryChanges)
}

// publishStubs gives each unit with Kotlin at least an empty one, so that the server knows its libraries.
func (m mixed) publishStubs(ctx context.Context) error {
	s := m.current.Load()
	state := m.kotlin.State()
	written := s.sources(func(f *file) bool { return !m.isStub(f.path) })
	needsAll := slices.ContainsFunc(written, (*file).isModuleInfo) || len(m.evaluating) > 0
	stubs, gaps, err := state.Stubs(ctx, func(name string) bool {
		return needsAll || slices.ContainsFunc(s.FilesContaining(name), func(f *file) bool { return !m.isStub(f.path) })
	})
	if err != nil {
		return err
	}
	folders := map[string]generatedFiles{}
	for name := range m.published {
		if strings.HasSuffix(name, stubsSuffix) {
			folders[name] = generatedFiles{}
		}
	}
	for _, source := range state.Sources() {
		if strings.HasPrefix(source.Module, unitPrefix) {
			folders[source.Module+stubsSuffix] = generatedFiles{"$.java": nil}
		}
	}
	index := stubIndex{}
	for _, stub := range stubs {
		folders[stub.Module+stubsSuffix][stub.Below] = []byte(stub.Text)
		index[filepath.Join(m.generated, stub.Module+stubsSuffix, stub.Below)] = stub
	}
	m.stubs.Store(&index)
	if !slices.Equal(gaps, m.stubGaps) {
		m.stubGaps = gaps
		m.amend(func(*snapshot) {})
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if err := m.publish(ctx, name, folders[name]); err != nil {
			return err
		}
	}
	return nil
}

func (m mixed) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	problems, err := m.engine.Problems(ctx, lint)
	if err != nil || !m.hasKotlin() {
		return problems, err
	}
	own, err := m.kotlin.State().Problems(ctx)
	problems.List = slices.Concat(problems.List, own.List)
	problems.Gaps = slices.Clone(problems.Gaps)
	for _, gap := range own.Gaps {
		if !slices.Contains(problems.Gaps, gap) {
			problems.Gaps = append(problems.Gaps, gap)
		}
	}
	problems.Checkers = slices.Concat(problems.Checkers, own.Checkers)
	unchecked := problems.Unchecked
	problems.Unchecked = func(earlier lang.Problem) bool {
		return unchecked(earlier) || slices.ContainsFunc(own.Gaps, func(gap lang.Gap) bool { return gap.Path == earlier.Path })
	}
	return problems, err
}

// PrepareSave refuses with Kotlin, since a saved index has no place for what crosses the two languages.
func (m mixed) PrepareSave(ctx context.Context) (lang.Basis, bool) {
	basis, can := m.engine.PrepareSave(ctx)
	return basis, can && !m.hasKotlin()
}

func (m mixed) Visible(owns func(path string) bool) func(path string) bool {
	if m.hasKotlin() {
		return func(string) bool { return true }
	}
	return m.engine.Visible(owns)
}

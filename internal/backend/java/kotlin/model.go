package kotlin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"sextant/internal/backend/java/build"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Extension is that of Kotlin's sources. Scripts are left out, or each Gradle build would be a Kotlin project.
const Extension = ".kt"

// IsSource reports whether a file is a Kotlin source.
func IsSource(path string) bool { return filepath.Ext(path) == Extension }

// Source is a Kotlin file, or a Java file that Kotlin can see.
type Source struct {
	Path, Module, Charset string
	// Common names the source set of a file that other platforms compile too.
	Common string
	// Below is where a Java file lies below a source folder.
	Below           string
	Test, Generated bool
	// Revision differs for each version of the file.
	Revision any
}

// Model is the helper with its mirror.
type Model struct {
	// Dir is the mirror.
	Dir      string
	Root     string
	Disk     *text.Disk
	Importer *build.Importer
	OnHelper func(*proc.Process)

	current atomic.Pointer[State]
	client  atomic.Pointer[lsp.Client]
	closed  atomic.Bool
	// checked and stubs keep the results for a few states, since an edit is checked, withdrawn and then written.
	checked *lru.Cache[resultKey, report]
	stubs   *lru.Cache[resultKey, []stub]

	// lock is held to ask the helper and to write the mirror. It guards the fields below.
	lock *semaphore.Weighted
	// mirrored is the version of the state that the mirror has.
	mirrored int
	// changed has the copies that have been written or removed since the helper last answered.
	changed    map[string]bool
	classpath  []string
	installErr error
	retryAt    time.Time
}

// A resultKey is all that a file's problems and stubs depend on.
type resultKey struct {
	path            string
	digest, outward [sha256.Size]byte
}

// Open readies a model whose exported fields are set. It starts nothing.
func (m *Model) Open() error {
	const maxResults = 50_000
	m.lock = semaphore.NewWeighted(1)
	m.changed = map[string]bool{}
	m.checked, _ = lru.New[resultKey, report](maxResults) // It fails only for a size below 1.
	m.stubs, _ = lru.New[resultKey, []stub](maxResults)
	m.current.Store(&State{model: m})
	return os.RemoveAll(m.Dir)
}

// State returns the files as of the last Update.
func (m *Model) State() *State { return m.current.Load() }

// State is the project's files at one moment. It changes only by caching results.
type State struct {
	model   *Model
	version int
	modules []*Module
	// libraries counts the changes to the jars.
	libraries int
	// files are by path, and copies by their path in the mirror. sorted has the Kotlin ones.
	files, copies map[string]*file
	sorted        []*file
	// outward stands for the modules, and for all that any file can see of another.
	outward [sha256.Size]byte
	// failure and retryAt are set if the helper could not read the files.
	failure error
	retryAt time.Time
}

// IsDue reports whether an update that failed is to be tried again.
func (m *Model) IsDue() bool {
	retryAt := m.State().retryAt
	return !retryAt.IsZero() && time.Now().After(retryAt)
}

// A file is one version of a source.
type file struct {
	Source
	copy     string
	document *text.Document
	words    text.WordSet
	digest   [sha256.Size]byte
	readErr  string
	// javaOutward is set for a Java file.
	javaOutward string
	outline     atomic.Pointer[outline]
}

// IsEmpty reports whether there is no Kotlin.
func (s *State) IsEmpty() bool { return len(s.sorted) == 0 }

func (s *State) moduleOf(f *file) *Module {
	return s.modules[slices.IndexFunc(s.modules, func(module *Module) bool { return module.Name == f.Module })]
}

func (s *State) keyFor(f *file) resultKey { return resultKey{f.Path, f.digest, s.outward} }

// Update makes the next state. libraries must differ from before if a jar has changed.
func (m *Model) Update(ctx context.Context, modules []*Module, sources []Source, libraries int) error {
	old := m.State()
	next := &State{
		model: m, version: old.version + 1, modules: modules, libraries: libraries,
		files: map[string]*file{}, copies: map[string]*file{},
	}
	for _, source := range sources {
		f := old.files[source.Path]
		if f == nil || f.Source != source {
			f = m.read(source)
		}
		next.files[f.Path] = f
		next.copies[f.copy] = f
		if IsSource(f.Path) {
			next.sorted = append(next.sorted, f)
		}
	}
	slices.SortFunc(next.sorted, func(a, b *file) int { return strings.Compare(a.Path, b.Path) })
	isSameBuild := reflect.DeepEqual(old.modules, modules) && (old.libraries == libraries || next.IsEmpty())
	if isSameBuild && maps.Equal(old.files, next.files) && !m.IsDue() {
		return nil
	}
	if err := m.writeMirror(ctx, old, next); err != nil {
		return err
	}
	next.failure = next.noteOutward(ctx)
	if next.failure != nil {
		next.retryAt = time.Now().Add(retryAfter)
	} else if isSameBuild {
		next.keepResults(old)
	}
	m.current.Store(next)
	if isFailure(next.failure) {
		return nil // Each answer has it as a gap.
	}
	return next.failure
}

func (m *Model) read(source Source) *file {
	f := &file{Source: source, copy: filepath.Join(m.Dir, source.Module, source.Below)}
	if IsSource(source.Path) {
		// The name of the file is that of its class in Java.
		folder := fmt.Sprintf("kotlin-%.8x", sha256.Sum256([]byte(source.Path)))
		f.copy = filepath.Join(m.folderOf(source.Module, source.Common), folder, filepath.Base(source.Path))
	}
	content := ""
	if document, err := m.Disk.ReadFile(source.Path, source.Charset); err != nil {
		f.readErr = fault.From(err).Message
	} else {
		content = lineEnds.Replace(document.Text)
	}
	f.document = text.NewDocument(content)
	f.words = lang.WordsOf(strings.ReplaceAll(content, "$", " "))
	f.digest = sha256.Sum256([]byte(content))
	if !IsSource(source.Path) {
		f.javaOutward = javaOutward(content)
	}
	return f
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (m *Model) writeMirror(ctx context.Context, old, next *State) error {
	if err := m.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.lock.Release(1)
	m.mirrored = next.version
	if old.libraries != next.libraries {
		m.stopHelper()
	}
	var err error
	for path := range old.copies {
		if next.copies[path] == nil {
			m.changed[path] = true
			err = errors.Join(err, m.removeCopy(path))
		}
	}
	for _, module := range next.modules {
		for _, folder := range m.foldersOf(module) {
			err = errors.Join(err, os.MkdirAll(folder, 0o700))
		}
	}
	for path, f := range next.copies {
		if old.copies[path] != f {
			m.changed[path] = true
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(f.document.Text), 0o600))
		}
	}
	return err
}

// removeCopy removes the folders that it empties too, as each is a package to the compiler.
func (m *Model) removeCopy(path string) error {
	err := os.Remove(path)
	for dir := filepath.Dir(path); dir != m.Dir && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return err
}

// Sources returns the Kotlin files.
func (s *State) Sources() (sources []Source) {
	for _, f := range s.sorted {
		sources = append(sources, f.Source)
	}
	return sources
}

// Excluded says why a Kotlin file is not checked or searched, if it is not.
func (s *State) Excluded(path string) string {
	f := s.files[path]
	if f == nil || f.readErr == "" && s.moduleOf(f).Excluded == "" {
		return ""
	}
	if f.readErr != "" {
		return f.readErr
	}
	return s.moduleOf(f).Excluded
}

func (s *State) fileAt(path string) (*file, error) {
	if f := s.files[path]; f != nil {
		return f, nil
	}
	return nil, fault.New(fault.OutsideProject, "%s is not in the project's sources or libraries", path).
		WithHint("Name a file inside the project, or a library path from an earlier result.")
}

// containing returns the Kotlin files with one of some words. Of a name with spaces, its first word counts.
func (s *State) containing(names ...string) []*file {
	return slices.DeleteFunc(slices.Clone(s.sorted), func(f *file) bool { return !f.mentionsAny(names) })
}

func (f *file) mentionsAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		words := text.Words(strings.ReplaceAll(name, "$", " "))
		return len(words) > 0 && f.words.Has(words[0])
	})
}

// searchable returns the files that can be searched, and a gap for each other one or one with syntax errors.
func (s *State) searchable(ctx context.Context, files []*file) (kept []*file, gaps []lang.Gap, err error) {
	for _, f := range files {
		if reason := s.Excluded(f.Path); reason != "" {
			gaps = append(gaps, lang.Gap{Path: f.Path, Reason: reason, Local: true})
		} else {
			kept = append(kept, f)
		}
	}
	more, err := s.outlineGaps(ctx, kept)
	return slices.DeleteFunc(kept, func(f *file) bool { return f.outline.Load() == nil }), append(gaps, more...), err
}

func copiesOf(files []*file) []string {
	copies := []string{}
	for _, f := range files {
		copies = append(copies, f.copy)
	}
	return copies
}

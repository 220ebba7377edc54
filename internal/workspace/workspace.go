// Package workspace holds the projects: which folder a call means, whether it is
// trusted, its engines, and the barrier that makes their answers fresh.
package workspace

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sextant/internal/edit"
	"sextant/internal/editor"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// MaxSourceFiles is the size of the largest project that is served.
const MaxSourceFiles = 500_000

// Options are fixed for the life of a workspace, except the languages.
type Options struct {
	Languages []lang.Language
	Engines   *engines.Manager
	// CacheDir holds the indexes. Several processes may share it.
	CacheDir string
	// JournalDir holds the edit journal. Several processes may share it too.
	JournalDir string
	Log        *slog.Logger
	// OnChange is called, from any goroutine, when Status may have changed. It
	// must not block.
	OnChange func()
	// OnUntrusted is called when a call is refused for naming a folder that is
	// not trusted. It must not block.
	OnUntrusted func(root string)
}

// Config is what the user can change while the workspace runs.
type Config struct {
	// Projects are the added projects. They are trusted.
	Projects       []string
	TrustedFolders []string
}

// Workspace is the set of projects. It is safe for concurrent use.
type Workspace struct {
	options   Options
	languages atomic.Pointer[languageTable]
	journal   *edit.Journal
	editors   *editor.Hub

	mu       sync.Mutex // Guards the fields below.
	config   Config     // With canonical paths.
	projects map[string]*Project
	closed   bool
	// stopping counts the projects that are closing in the background.
	stopping sync.WaitGroup
}

// New returns a workspace with no projects. It first takes back any edit that a crash interrupted.
func New(options Options) *Workspace {
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.OnChange == nil {
		options.OnChange = func() {}
	}
	if options.OnUntrusted == nil {
		options.OnUntrusted = func(string) {}
	}
	w := &Workspace{options: options, projects: map[string]*Project{}, journal: edit.NewJournal(options.JournalDir, options.Log)}
	w.editors = editor.NewHub(options.OnChange)
	w.journal.Recover()
	w.languages.Store(new(newLanguageTable(options.Languages)))
	return w
}

// Editors are those that are attached.
func (w *Workspace) Editors() *editor.Hub { return w.editors }

// Configure sets the added projects and the trusted folders. A project that is no
// longer trusted is closed.
func (w *Workspace) Configure(config Config) {
	config = Config{Projects: canonicalAll(config.Projects), TrustedFolders: canonicalAll(config.TrustedFolders)}
	w.mu.Lock()
	removed := w.config.Projects
	w.config = config
	for _, root := range config.Projects {
		w.projectAt(root)
	}
	for root, project := range w.projects {
		if !w.trusts(root) || slices.Contains(removed, root) && !slices.Contains(config.Projects, root) {
			delete(w.projects, root)
			w.stopping.Go(project.close)
		}
	}
	w.mu.Unlock()
	w.options.OnChange()
}

func canonicalAll(paths []string) []string {
	var canonical []string
	for _, path := range paths {
		if absolute, err := filepath.Abs(expandHome(path)); err == nil && path != "" {
			canonical = append(canonical, text.Canonical(absolute))
		}
	}
	return canonical
}

// projectAt returns the project with that root, making it if need be. The caller holds mu.
func (w *Workspace) projectAt(root string) *Project {
	project := w.projects[root]
	if project == nil {
		project = newProject(w, root)
		if w.closed {
			project.close()
		}
		w.projects[root] = project
	}
	return project
}

// Projects returns the added projects and those that opened by themselves, by root.
func (w *Workspace) Projects() []*Project {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(maps.Values(w.projects), func(a, b *Project) int { return strings.Compare(a.Root, b.Root) })
}

// nameOf returns the folder's name, with as many parents as tell it from the others.
func (w *Workspace) nameOf(root string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	tail := func(path string, length int) string {
		parts := strings.Split(filepath.ToSlash(path), "/")
		return strings.Join(parts[max(len(parts)-length, 0):], "/")
	}
	length := 1
	for other := range w.projects {
		for other != root && tail(other, length) == tail(root, length) {
			length++
		}
	}
	return tail(root, length)
}

func (w *Workspace) known(root string) (*Project, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if project := w.projects[text.Canonical(root)]; project != nil {
		return project, nil
	}
	return nil, fault.New(fault.NotFound, "%s is not a project", root).WithHint("Add it first.")
}

// Restart stops a project's engines and starts them again in the background, with
// their indexes made anew.
func (w *Workspace) Restart(root string) error {
	project, err := w.known(root)
	if err != nil {
		return err
	}
	project.stopEngines(true)
	w.Warm(root)
	return nil
}

// Warm starts a project's engines in the background and has its problems counted,
// so that the first call finds them ready.
func (w *Workspace) Warm(root string) {
	project, err := w.known(root)
	if err != nil {
		return
	}
	go func() {
		// Failures show in the project's status.
		_, _ = project.Read(context.Background(), func(view *View) error {
			var group sync.WaitGroup
			for _, language := range view.Languages() {
				group.Go(func() {
					if session, err := view.Open(context.Background(), language); err == nil {
						_, _ = session.Problems(context.Background(), false)
					}
				})
			}
			group.Wait()
			return nil
		})
	}()
}

// StopEngines ends every engine, all background work and all watching. Later calls start them again.
func (w *Workspace) StopEngines() {
	var group sync.WaitGroup
	for _, project := range w.Projects() {
		group.Go(project.sleep)
	}
	group.Wait()
}

// Close ends every engine for good, and returns when they are dead.
func (w *Workspace) Close() {
	w.mu.Lock()
	w.closed = true
	for _, project := range w.projects {
		w.stopping.Go(project.close)
	}
	w.mu.Unlock()
	w.stopping.Wait()
}

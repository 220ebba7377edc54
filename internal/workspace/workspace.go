// Package workspace holds the projects: which folder a call means, whether it is
// trusted, its engines, and the barrier that makes their answers fresh.
package workspace

import (
	"cmp"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sextant/internal/edit"
	"sextant/internal/editor"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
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
	// Watch forces a method of change detection. A test with a fake clock needs Scan: a reader of events would stop it.
	Watch watch.Method
	// HeadStart is the least time that ReadOptimistically asks ahead of a scan. Tests set it, as their scans are fast.
	HeadStart time.Duration
	// Editors lists the editors that are not attached. It may be empty.
	Editors editor.DirtyFileRegistry
	Log     *slog.Logger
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
	// Pinned are the roots of the projects that are kept awake. A pin gives no trust.
	Pinned []string
	Lifecycle
}

// Workspace is the set of projects. It is safe for concurrent use.
type Workspace struct {
	options   Options
	languages atomic.Pointer[languageTable]
	journal   *edit.Journal
	editors   *editor.Hub
	log       eventLog
	timer     evictionTimer
	// measure gives the memory of a project's engines.
	measure func(*Project) int64
	// evicting makes one eviction pass wait for another. It is taken before mu.
	evicting sync.Mutex

	mu       sync.Mutex // Guards the fields below.
	config   Config     // With canonical paths.
	projects map[string]*Project
	// pins are those that agents have set, by root.
	pins   map[string]bool
	closed bool
	// removed are the roots of the projects whose folders have gone, the latest last.
	removed []string
	// stopping counts the projects that are closing in the background, and the sweeps.
	stopping safe.Background
}

// New returns a workspace with no projects. It first deals with any edit that a crash interrupted.
func New(options Options) *Workspace {
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.OnChange == nil {
		options.OnChange = func() {}
	}
	if options.OnUntrusted == nil {
		options.OnUntrusted = func(string) {}
	}
	w := &Workspace{options: options, projects: map[string]*Project{}, journal: edit.NewJournal(options.JournalDir, options.Log)}
	w.pins, w.measure = map[string]bool{}, (*Project).memory
	w.editors = editor.NewHub(options.Editors, options.OnChange)
	w.journal.Recover()
	w.languages.Store(new(newLanguageTable(options.Languages)))
	w.sweepSoon()
	return w
}

// Editors are those that are attached.
func (w *Workspace) Editors() *editor.Hub { return w.editors }

// Configure puts the user's choices into effect. A project that is no longer trusted is closed.
func (w *Workspace) Configure(config Config) {
	config.Projects = canonicalAll(config.Projects)
	config.TrustedFolders = canonicalAll(config.TrustedFolders)
	config.Pinned = canonicalAll(config.Pinned)
	w.mu.Lock()
	removed := w.config.Projects
	for root := range w.projects {
		if pinned := slices.Contains(config.Pinned, root); pinned != slices.Contains(w.config.Pinned, root) {
			delete(w.pins, root)
			w.recordPin(root, pinned, BySettings)
		}
	}
	w.config = config
	for _, root := range config.Projects {
		w.projectAt(root)
	}
	for root, project := range w.projects {
		if !w.trusts(root) || slices.Contains(removed, root) && !slices.Contains(config.Projects, root) {
			w.drop(project, BySettings, "it was removed, or is no longer trusted")
		}
	}
	w.mu.Unlock()
	w.scheduleEviction(evictionDelay)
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

// Projects returns the added projects and those that opened by themselves and still exist, by root.
func (w *Workspace) Projects() []*Project {
	w.mu.Lock()
	projects := slices.SortedFunc(maps.Values(w.projects), func(a, b *Project) int { return strings.Compare(a.Root, b.Root) })
	w.mu.Unlock()
	return slices.DeleteFunc(projects, w.dropIfGone)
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

// Known returns the listed project with that root.
func (w *Workspace) Known(root string) (*Project, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if project := w.projects[text.Canonical(root)]; project != nil {
		return project, nil
	}
	return nil, fault.New(fault.NotFound, "%s is not a project", root).WithHint("Add it first.")
}

// StopEngines ends every engine, all background work and all watching. Later calls start them again.
func (w *Workspace) StopEngines() {
	var group safe.Background
	for _, project := range w.Projects() {
		group.Go(func() { project.stopAndLog(ByServerOff, "the server was turned off") })
	}
	group.Wait()
}

// Close ends every engine for good, and returns when they are dead.
func (w *Workspace) Close() {
	w.timer.stop()
	w.mu.Lock()
	w.closed = true
	for _, project := range w.projects {
		w.stopping.Go(project.close)
	}
	w.mu.Unlock()
	w.stopping.Wait()
}

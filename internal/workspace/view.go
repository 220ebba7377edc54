package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/textindex"
	"sextant/internal/watch"
)

// View is a project as the disk had it when a call passed the barrier.
type View struct {
	Project *Project
	// Texts finds the text files that contain a word.
	Texts   *textindex.Index
	tracker *watch.Tracker
	counts  map[string]int
	// groupGeneration is the project's, from before the refresh.
	groupGeneration int64

	mu sync.Mutex // Guards the fields below.
	// cursors collect the changes that come after the barrier, for each language asked.
	cursors  []*watch.Cursor
	finished bool
	// narrowed is set once the answer has said which names and files it depends on.
	narrowed     bool
	names, files []string
	acceptsSaved bool
	// toWake are the supervisors that a saved index has answered for.
	toWake []*engineSupervisor
}

func (p *Project) newView(tracker *watch.Tracker) *View {
	p.mu.Lock()
	texts := p.texts
	p.mu.Unlock()
	return &View{Project: p, Texts: texts, tracker: tracker, counts: p.countSources(tracker)}
}

// finish returns the files that have changed since the barrier, and stops following them. The view may be nil.
func (v *View) finish() (changed []string) {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, cursor := range v.cursors {
		for _, change := range cursor.Take() {
			changed = append(changed, change.Path)
		}
		cursor.Close()
	}
	for _, supervisor := range v.toWake {
		supervisor.wake()
	}
	v.cursors, v.toWake = nil, nil
	v.finished = true
	return changed
}

// hasOpened reports whether an engine has been asked for. Until then, no change would count against the answer.
func (v *View) hasOpened() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.cursors) > 0
}

// Open returns the language's engine once it has synced the view's state of the disk, starting it if need be. After
// Read has returned, it is for the caller to notice changes, with a ChangeSet.
func (v *View) Open(ctx context.Context, language *lang.Language) (*Snapshot, error) {
	if language.Start == nil {
		return nil, fault.New(fault.Unsupported, "Sextant has no engine for %s", language.Title).
			WithHint("Use your own file tools for this language.")
	}
	supervisor, err := v.Project.supervisorFor(language, v.tracker)
	if err != nil {
		return nil, err
	}
	defer v.Project.beginWork()()
	v.mu.Lock()
	if !v.finished {
		v.cursors = append(v.cursors, v.tracker.Follow(categoriesOf(language)...))
	}
	v.mu.Unlock()
	supervisor.noteSize(v)
	if saved := v.openSaved(ctx, supervisor); saved != nil {
		return saved, nil
	}
	return supervisor.snapshot(ctx)
}

// Language returns the language of that name, whether or not the project has it.
func (v *View) Language(name string) (*lang.Language, error) {
	table := v.Project.languages
	if language := table.named(name); language != nil {
		// One engine may serve several languages, as Java's does Kotlin.
		if language.Start == nil {
			return table.byExtension[language.Extensions[0]], nil
		}
		return language, nil
	}
	var served []string
	for _, language := range table.all {
		if language.Start != nil {
			served = append(served, language.Name)
		}
	}
	return nil, fault.New(fault.InvalidArgument, "no language is named %q", name).
		WithHint("Pass one of the candidates, or leave `language` out.").WithCandidates(served)
}

// Modules returns the modules of all languages. It starts no engine and does not count as
// a use, and it leaves closed a project that has been closed.
func (p *Project) Modules(ctx context.Context) (modules []lang.Module, err error) {
	p.mu.Lock()
	unwatched := p.tracker == nil && p.counts != nil
	p.mu.Unlock()
	if unwatched {
		if tracker := p.newTracker(nil); tracker.Refresh() == nil {
			view := p.newView(tracker)
			p.noteRefresh(view.counts, nil)
			return view.Modules(), nil
		}
	}
	_, err = p.Read(ctx, func(view *View) error {
		modules = view.Modules()
		return nil
	})
	return modules, err
}

// Modules returns the modules of all languages.
func (v *View) Modules() []lang.Module {
	var modules []lang.Module
	for _, language := range v.Languages() {
		for _, folder := range v.Project.Folders() {
			files := slices.DeleteFunc(v.tracker.Files(categoriesOf(language)...), func(path string) bool {
				return !text.Within(folder, path)
			})
			if folder == v.Project.Root || language.SupportsMultiRoot {
				modules = append(modules, language.Modules(folder, files)...)
			}
		}
	}
	return modules
}

// Files returns the source and build files, sorted.
func (v *View) Files() []string { return v.tracker.Files(slices.Collect(maps.Keys(v.counts))...) }

// HasFile reports whether keep accepts any source or build file.
func (v *View) HasFile(keep func(path string) bool) bool { return slices.ContainsFunc(v.Files(), keep) }

// HasFileOf reports whether keep accepts a source or build file of the language.
func (v *View) HasFileOf(language *lang.Language, keep func(path string) bool) bool {
	return slices.ContainsFunc(v.tracker.Files(categoriesOf(language)...), keep)
}

// HasClaimedFile reports whether keep accepts a file that another language's build compiles.
func (v *View) HasClaimedFile(keep func(path string) bool) bool {
	isClaimed := v.Project.ClaimedFiles()
	return slices.ContainsFunc(v.Project.languages.all, func(language *lang.Language) bool {
		return language.Claims == nil && v.HasFileOf(language, func(path string) bool { return keep(path) && isClaimed(path) })
	})
}

// UnsupportedLanguageGaps returns a gap for each language that has no engine and has files among
// those that keep accepts. If only is not nil, it names the languages that matter.
func (v *View) UnsupportedLanguageGaps(only []string, keep func(path string) bool) []lang.Gap {
	var gaps []lang.Gap
	for _, language := range v.Project.languages.all {
		// Where the root has the language too, its blind spots say this.
		if v.counts[language.Name] == 0 && (only == nil || slices.Contains(only, language.Name)) {
			gaps = append(gaps, v.joinedFolderGaps(language, keep)...)
		}
	}
	for _, language := range v.Project.languages.present(v.counts) {
		if language.Start != nil || only != nil && !slices.Contains(only, language.Name) {
			continue
		}
		files := slices.DeleteFunc(v.tracker.Files(language.Name), func(path string) bool { return !keep(path) })
		if len(files) == 0 {
			continue
		}
		reason := "Sextant has no engine for " + language.Title
		if len(files) > 1 {
			reason += fmt.Sprintf(" (this file and %d more)", len(files)-1)
		}
		gaps = append(gaps, lang.Gap{Path: files[0], Reason: reason})
	}
	return gaps
}

// SkippedPaths returns the places that could hold source of the language, but are not read.
func (v *View) SkippedPaths(language *lang.Language) []lang.Gap {
	gaps := v.joinedFolderGaps(language, func(string) bool { return true })
	for _, spot := range v.tracker.SkippedPaths() {
		if spot.Category == "" || slices.Contains(categoriesOf(language), spot.Category) {
			gaps = append(gaps, lang.Gap{Path: spot.Path, Reason: spot.Reason, Local: spot.Category == language.Name})
		}
	}
	return gaps
}

// Unreadable returns the places that could hold source of the languages, and that the user may not read.
// It leaves out those that git ignores, such as a database's folder.
func (v *View) Unreadable(languages ...string) []lang.Gap {
	var gaps []lang.Gap
	ignores := git.NewIgnores(v.Project.Folders())
	for _, spot := range v.tracker.SkippedPaths() {
		isFolder := spot.Category == ""
		if spot.Kind == watch.Unreadable && (isFolder || slices.Contains(languages, spot.Category)) &&
			!ignores.Match(spot.Path, isFolder) {
			gaps = append(gaps, lang.Gap{Path: spot.Path, Reason: spot.Reason})
		}
	}
	return gaps
}

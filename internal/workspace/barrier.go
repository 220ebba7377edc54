package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// maxAttempts bounds how often an answer is made anew because files changed under it.
const maxAttempts = 3

// View is a project as the disk had it when a call passed the barrier.
type View struct {
	Project *Project
	tracker *watch.Tracker
	counts  map[string]int

	mu sync.Mutex // Guards cursors.
	// cursors collect the changes that come after the barrier, for each language asked.
	cursors []*watch.Cursor
}

// Read is the freshness barrier, and the only way to an engine.
//
// It compares the project with the disk and calls ask, whose engines have all
// taken in what changed. Then it compares again: an answer made while files were
// changing may mix two states, so ask is repeated. If the files will not hold
// still, the last answer stands, and they are returned as its gaps.
func (p *Project) Read(ctx context.Context, ask func(*View) error) ([]lang.Gap, error) {
	defer p.Hold()()
	for attempt := 1; ; attempt++ {
		regroupings := p.regroupings.Load()
		view, err := p.view(ctx)
		if err != nil {
			return nil, err
		}
		err = ask(view)
		if ctx.Err() != nil && err != nil {
			view.takeChanges()
			return nil, err
		}
		_, refreshErr := p.refreshWithin(ctx)
		moved := view.takeChanges()
		if p.regroupings.Load() != regroupings && ctx.Err() == nil {
			attempt-- // The project's folders changed, and its engines with them.
			continue
		}
		if err == nil && refreshErr != nil {
			return []lang.Gap{{Path: p.Root, Reason: "there was no time to check that no file changed during the call"}}, nil
		}
		if len(moved) > 0 && attempt == maxAttempts && fault.Is(err, fault.NotFound) {
			// What was not found may have been there when the call arrived.
			return nil, fault.New(fault.Busy, "%s kept changing during the call, whose last try failed: %s", moved[0].Path, fault.From(err).Message).
				WithHint("Call again.")
		}
		if len(moved) == 0 || attempt == maxAttempts {
			return moved, err
		}
	}
}

func (p *Project) view(ctx context.Context) (*View, error) {
	tracker, err := p.refreshWithin(ctx)
	if err != nil {
		return nil, err
	}
	return &View{Project: p, tracker: tracker, counts: tracker.Counts()}, nil
}

// refreshWithin lets the caller leave while a long scan goes on.
func (p *Project) refreshWithin(ctx context.Context) (*watch.Tracker, error) {
	var tracker *watch.Tracker
	done := safe.Start(func() (err error) {
		tracker, err = p.refresh(triggerOf(ctx))
		return err
	})
	select {
	case err := <-done:
		return tracker, err
	case <-ctx.Done():
		return nil, notReady(ctx, "the project's files are still being listed")
	}
}

// notReady is the error for a call that gave up on work that goes on.
func notReady(ctx context.Context, format string, args ...any) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return fault.New(fault.NotReady, format, args...).WithHint("The work goes on. Repeat the call to wait for it.")
}

func (v *View) takeChanges() []lang.Gap {
	v.mu.Lock()
	defer v.mu.Unlock()
	var gaps []lang.Gap
	for _, cursor := range v.cursors {
		for _, change := range cursor.Take() {
			gaps = append(gaps, lang.Gap{Path: change.Path, Reason: "the file kept changing during the call"})
		}
		cursor.Close()
	}
	v.cursors = nil
	return gaps
}

// Open returns the language's engine once it has taken in the view's state of the
// disk, starting it if need be.
func (v *View) Open(ctx context.Context, language *lang.Language) (*Session, error) {
	if language.Start == nil {
		return nil, fault.New(fault.Unsupported, "Sextant has no engine for %s", language.Title).
			WithHint("Use your own file tools for this language.")
	}
	slot, err := v.Project.slotFor(language, v.tracker)
	if err != nil {
		return nil, err
	}
	defer v.Project.work()()
	v.mu.Lock()
	v.cursors = append(v.cursors, v.tracker.Follow(classesOf(language)...))
	v.mu.Unlock()
	return slot.session(ctx)
}

// Languages returns the languages of the project that have an engine.
func (v *View) Languages() []*lang.Language {
	return slices.DeleteFunc(v.Project.languages.present(v.counts), func(l *lang.Language) bool { return l.Start == nil })
}

// Language returns the language of that name, whether or not the project has it.
func (v *View) Language(name string) (*lang.Language, error) {
	table := v.Project.languages
	if language := table.named(name); language != nil {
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
	resting := p.tracker == nil && p.counts != nil
	p.mu.Unlock()
	if resting {
		if tracker := p.newTracker(""); tracker.Refresh() == nil {
			p.noteRefresh(tracker.Counts(), nil)
			return (&View{Project: p, tracker: tracker, counts: tracker.Counts()}).modules(), nil
		}
	}
	_, err = p.Read(ctx, func(view *View) error {
		modules = view.modules()
		return nil
	})
	return modules, err
}

func (v *View) modules() []lang.Module {
	var modules []lang.Module
	for _, language := range v.Languages() {
		for _, folder := range v.Project.Folders() {
			files := slices.DeleteFunc(v.tracker.Files(classesOf(language)...), func(path string) bool { return !text.Within(folder, path) })
			if folder == v.Project.Root || language.Joins {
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

// Unserved returns a gap for each language that has no engine and has files among
// those that keep accepts. If only is not nil, it names the languages that matter.
func (v *View) Unserved(only []string, keep func(path string) bool) []lang.Gap {
	var gaps []lang.Gap
	for _, language := range v.Project.languages.all {
		// Where the root has the language too, its blind spots say this.
		if v.counts[language.Name] == 0 && (only == nil || slices.Contains(only, language.Name)) {
			gaps = append(gaps, v.elsewhere(language, keep)...)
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

// BlindSpots returns the places that could hold source of the language, but are not read.
func (v *View) BlindSpots(language *lang.Language) []lang.Gap {
	gaps := v.elsewhere(language, func(string) bool { return true })
	for _, spot := range v.tracker.BlindSpots() {
		if spot.Class == "" || slices.Contains(classesOf(language), spot.Class) {
			gaps = append(gaps, lang.Gap{Path: spot.Path, Reason: spot.Reason, Local: spot.Class == language.Name})
		}
	}
	return gaps
}

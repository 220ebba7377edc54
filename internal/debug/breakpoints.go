// Package debug keeps a project's breakpoints, and controls a debuggee in any language.
package debug

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff/lcs"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Breakpoint is a line to stop at, with its status in the latest debuggee.
type Breakpoint struct {
	ID   int
	Path string
	lang.Breakpoint
	// LogMessage is written to the console in place of a stop, if it is set.
	LogMessage string
	// Exception is set for one that has no place. It is Uncaught, All, or the name of a type.
	Exception string
	// Text is the line.
	Text     string
	Verified bool
	Message  string
	// Hits counts the stops in the latest debug run.
	Hits int
}

// breakpoints are those of one project.
type breakpoints struct {
	// changing serializes the updates that are sent to debuggees.
	changing sync.Mutex

	mu     sync.Mutex // Guards the fields below.
	lastID int
	byFile map[string][]*Breakpoint
	// texts holds each file's text from when its breakpoint lines were last updated.
	texts      map[string]*text.Document
	exceptions []*Breakpoint
	sessions   []*Session
}

func breakpointsOf(project *workspace.Project) *breakpoints {
	return workspace.State[breakpoints](project)
}

// Set adds a breakpoint at a line, or at the start of each function that a symbol names.
// An existing breakpoint gets the new condition and message.
func Set(ctx context.Context, project *workspace.Project, target code.Target, condition, logMessage string) ([]Breakpoint, error) {
	file, document, lines, err := linesOf(ctx, project, target)
	if err != nil {
		return nil, err
	}
	path := file.Path
	b := breakpointsOf(project)
	ids := []int{}
	err = b.change(ctx, func() []string {
		if b.byFile == nil {
			b.byFile = map[string][]*Breakpoint{}
			b.texts = map[string]*text.Document{}
		}
		b.follow(path, document)
		for _, line := range lines {
			at := slices.IndexFunc(b.byFile[path], func(other *Breakpoint) bool { return other.Line == line })
			if at < 0 {
				b.lastID++
				at = len(b.byFile[path])
				b.byFile[path] = append(b.byFile[path], &Breakpoint{ID: b.lastID, Path: path})
			}
			point := b.byFile[path][at]
			point.Breakpoint = lang.Breakpoint{Line: line, Condition: condition}
			point.LogMessage = logMessage
			ids = append(ids, point.ID)
		}
		return []string{path}
	})
	return slices.DeleteFunc(List(project), func(point Breakpoint) bool { return !slices.Contains(ids, point.ID) }), err
}

// Remove deletes the breakpoint with an id, or else those at a target, or all of them if neither is given. It
// returns how many it deleted.
func Remove(ctx context.Context, project *workspace.Project, id int, target code.Target) (removed int, err error) {
	goes := func(point *Breakpoint) bool { return id == 0 || point.ID == id }
	if id == 0 && target.Symbol == "" && target.Path != "" {
		file, err := project.File(target.Path)
		if err != nil {
			return 0, err
		}
		goes = func(point *Breakpoint) bool {
			return point.Path == file.Path && (target.Line == 0 || point.Line == target.Line)
		}
	} else if id == 0 && target != (code.Target{}) {
		file, _, lines, err := linesOf(ctx, project, target)
		if err != nil {
			return 0, err
		}
		goes = func(point *Breakpoint) bool { return point.Path == file.Path && slices.Contains(lines, point.Line) }
	}
	b := breakpointsOf(project)
	err = b.change(ctx, func() (paths []string) {
		b.followAll()
		removed = len(b.exceptions)
		b.exceptions = slices.DeleteFunc(b.exceptions, goes)
		removed -= len(b.exceptions)
		for path, points := range b.byFile {
			b.byFile[path] = slices.DeleteFunc(slices.Clone(points), goes)
			if len(b.byFile[path]) < len(points) {
				removed = removed + len(points) - len(b.byFile[path])
				paths = append(paths, path)
			}
			if len(b.byFile[path]) == 0 {
				delete(b.byFile, path)
				delete(b.texts, path)
			}
		}
		return paths
	})
	if err == nil && removed == 0 && (id != 0 || target != code.Target{}) {
		err = fault.New(fault.NotFound, "there is no such breakpoint").WithHint("Use the action `list` to see the breakpoints.")
	}
	return removed, err
}

// List returns the breakpoints in the order in which they were set.
func List(project *workspace.Project) []Breakpoint {
	b := breakpointsOf(project)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.followAll()
	b.noteBindings()
	var all []Breakpoint
	for path, points := range b.byFile {
		for _, point := range points {
			point.Text = b.texts[path].Excerpt(text.Position{Line: point.Line, Column: 1})
			all = append(all, *point)
		}
	}
	for _, point := range b.exceptions {
		all = append(all, *point)
	}
	slices.SortFunc(all, func(a, b Breakpoint) int { return a.ID - b.ID })
	return all
}

// Forget resets the status of a language's breakpoints before a new debug run.
func Forget(project *workspace.Project, language *lang.Language) {
	b := breakpointsOf(project)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, points := range append(slices.Collect(maps.Values(b.byFile)), b.exceptions) {
		for _, point := range points {
			if owns(language, point.Path) || point.Exception != "" {
				point.Verified = false
				point.Message = ""
				point.Hits = 0
			}
		}
	}
}

// owns reports whether a file is in a language. That of a library need not have its extension.
func owns(language *lang.Language, path string) bool {
	return language.Owns(path) || language.IsLibraryPath != nil && language.IsLibraryPath(path)
}

// change runs an update under the lock, and sends the breakpoints of the files that it returns to the debuggees.
func (b *breakpoints) change(ctx context.Context, change func() (paths []string)) error {
	b.changing.Lock()
	defer b.changing.Unlock()
	b.mu.Lock()
	paths := change()
	sessions := slices.Clone(b.sessions)
	wanted := map[string][]lang.Breakpoint{}
	for _, path := range paths {
		for _, point := range b.byFile[path] {
			wanted[path] = append(wanted[path], point.Breakpoint)
		}
	}
	thrown, uncaught := b.wantedExceptions()
	b.mu.Unlock()
	for _, session := range sessions {
		if catcher, can := session.debugger.(lang.ExceptionDebugger); can && session.catching != [2]bool{thrown, uncaught} {
			session.catching = [2]bool{thrown, uncaught}
			b.noteExceptions(catcher.BreakOnExceptions(ctx, thrown, uncaught))
		}
		for _, path := range paths {
			if !owns(session.language, path) {
				continue
			}
			// A debuggee that has just exited does not need them.
			if err := session.debugger.SetBreakpoints(ctx, path, wanted[path]); err != nil && ctx.Err() != nil {
				return fault.New(fault.Timeout, "the change is saved, but the debuggee has not confirmed it").
					WithHint("Use the action `list` to check whether it has been confirmed.")
			}
		}
	}
	return nil
}

func (b *breakpoints) attach(ctx context.Context, session *Session) error {
	return b.change(ctx, func() []string {
		b.followAll()
		b.sessions = append(b.sessions, session)
		return slices.DeleteFunc(slices.Collect(maps.Keys(b.byFile)), func(path string) bool { return !owns(session.language, path) })
	})
}

func (b *breakpoints) detach(session *Session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.noteBindings()
	b.sessions = slices.DeleteFunc(b.sessions, func(other *Session) bool { return other == session })
}

// noteBindings keeps a breakpoint verified once one debuggee of a run has found its line. The caller holds mu.
func (b *breakpoints) noteBindings() {
	b.eachBinding(func(_ *Session, point *Breakpoint, binding lang.Binding) {
		point.Verified = point.Verified || binding.Verified
		if point.Verified {
			point.Message = ""
		} else {
			point.Message = binding.Message
		}
	})
}

func (b *breakpoints) eachBinding(visit func(*Session, *Breakpoint, lang.Binding)) {
	for _, session := range b.sessions {
		for path, points := range b.byFile {
			bindings := session.debugger.Bindings(path)
			if len(bindings) == len(points) {
				for i, binding := range bindings {
					visit(session, points[i], binding)
				}
			}
		}
	}
}

// hit counts a stop, and returns the message to log in its place, or "".
func (b *breakpoints) hit(session *Session, frame lang.Frame) (message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.eachBinding(func(other *Session, point *Breakpoint, binding lang.Binding) {
		// Of a library's file a debugger may know only the name.
		isInFile := point.Path == frame.Path || !filepath.IsAbs(frame.Path) && stemOf(point.Path) == stemOf(frame.Path)
		if other == session && isInFile && (point.Line == frame.Line || binding.Line == frame.Line) {
			point.Hits++
			point.Verified = true
			message = point.LogMessage
		}
	})
	return message
}

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// followAll skips the breakpoints of an active debuggee, which still runs the old text. The caller holds mu.
func (b *breakpoints) followAll() {
	for path := range b.byFile {
		if !slices.ContainsFunc(b.sessions, func(session *Session) bool { return owns(session.language, path) }) {
			if document, err := text.ReadFile(path, ""); err == nil {
				b.follow(path, document)
			}
		}
	}
}

// follow moves a file's breakpoints with their lines, as an editor does. The caller holds mu.
func (b *breakpoints) follow(path string, document *text.Document) {
	old := b.texts[path]
	b.texts[path] = document
	if old == nil || old.Text == document.Text {
		return
	}
	lines := func(d *text.Document) (all []string) {
		for line := range strings.Lines(d.Text) {
			all = append(all, strings.TrimSpace(line))
		}
		return all
	}
	diffs := lcs.DiffLines(lines(old), lines(document))
	taken := map[int]bool{}
	b.byFile[path] = slices.DeleteFunc(b.byFile[path], func(point *Breakpoint) bool {
		index := point.Line - 1
		for _, diff := range diffs {
			if index >= diff.End {
				point.Line = index + diff.ReplEnd - diff.End + 1
			} else if index >= diff.Start {
				point.Line = max(min(diff.ReplStart+index-diff.Start, diff.ReplEnd-1), diff.ReplStart) + 1
			}
		}
		point.Line = min(point.Line, document.LineCount())
		merged := taken[point.Line]
		taken[point.Line] = true
		return merged
	})
}

// Package debug keeps a project's breakpoints, and controls a debuggee in any language.
package debug

import (
	"context"
	"maps"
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
	texts    map[string]*text.Document
	sessions []*Session
}

func breakpointsOf(project *workspace.Project) *breakpoints {
	return workspace.State[breakpoints](project)
}

// Set adds a breakpoint at a line, or at the start of each function that a symbol names.
// An existing breakpoint gets the new condition.
func Set(ctx context.Context, project *workspace.Project, target code.Target, condition string) ([]Breakpoint, error) {
	path, document, lines, err := linesOf(ctx, project, target)
	if err != nil {
		return nil, err
	}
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
		path, _, lines, err := linesOf(ctx, project, target)
		if err != nil {
			return 0, err
		}
		goes = func(point *Breakpoint) bool { return point.Path == path && slices.Contains(lines, point.Line) }
	}
	b := breakpointsOf(project)
	err = b.change(ctx, func() (paths []string) {
		b.followAll()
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
	slices.SortFunc(all, func(a, b Breakpoint) int { return a.ID - b.ID })
	return all
}

// Forget resets the status of a language's breakpoints before a new debug run.
func Forget(project *workspace.Project, language *lang.Language) {
	b := breakpointsOf(project)
	b.mu.Lock()
	defer b.mu.Unlock()
	for path, points := range b.byFile {
		for _, point := range points {
			if language.Owns(path) {
				point.Verified = false
				point.Message = ""
				point.Hits = 0
			}
		}
	}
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
	b.mu.Unlock()
	for _, session := range sessions {
		for _, path := range paths {
			if !session.language.Owns(path) {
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
		return slices.DeleteFunc(slices.Collect(maps.Keys(b.byFile)), func(path string) bool { return !session.language.Owns(path) })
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

func (b *breakpoints) hit(session *Session, frame lang.Frame) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.eachBinding(func(other *Session, point *Breakpoint, binding lang.Binding) {
		if other == session && point.Path == frame.Path && (point.Line == frame.Line || binding.Line == frame.Line) {
			point.Hits++
			point.Verified = true
		}
	})
}

// followAll skips the breakpoints of an active debuggee, which still runs the old text. The caller holds mu.
func (b *breakpoints) followAll() {
	for path := range b.byFile {
		if !slices.ContainsFunc(b.sessions, func(session *Session) bool { return session.language.Owns(path) }) {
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

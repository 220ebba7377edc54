// Package edit is the only writer of source files. A Plan gathers changes in memory, and a Journal applies them all or
// none, and reverts them.
package edit

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/text"
)

// maxPlanSize bounds the bytes of the files in one edit, all of which the journal keeps.
const maxPlanSize = 128 << 20

// Span replaces the bytes of a document's text from Start up to End.
type Span struct {
	Start, End int
	Text       string
}

// Spans are the replacements in several files, by path.
type Spans map[string][]Span

// Plan is the project as an edit would leave it. Each step sees the steps before
// it. Paths are absolute, and a step fails for one that may not be written. Whatever
// is written, a file keeps its encoding, byte order mark, line ends and mode.
//
// It is not safe for concurrent use.
type Plan struct {
	bounds  Bounds
	charset func(path string) string
	entries map[string]*entry
	size    int
}

type entry struct {
	before, after State
	// origin is the path that the file now here had on disk, or "" if it is new.
	origin  string
	charset string
}

// NewPlan returns a plan that changes nothing. charset gives the encoding that the project declares for a file, and may be nil.
func NewPlan(bounds Bounds, charset func(path string) string) *Plan {
	return &Plan{bounds: bounds, charset: charset, entries: map[string]*entry{}}
}

// at returns the entry of a path that is free of links, but for its last name.
func (p *Plan) at(path string) (*entry, error) {
	if e := p.entries[path]; e != nil {
		return e, nil
	}
	if err := p.bounds.checkWritable(path); err != nil {
		return nil, err
	}
	state, err := stateOf(path)
	if err != nil {
		return nil, p.bounds.unreadable(path, err)
	}
	p.size += len(state.Content)
	if p.size > maxPlanSize {
		return nil, fault.New(fault.Unsupported, "the edit is over the limit of %d MiB of files", maxPlanSize>>20).
			WithHint("Split it into smaller edits.")
	}
	e := &entry{before: state, after: state}
	if state.Kind != Absent {
		e.origin = path
	}
	if p.charset != nil {
		e.charset = p.charset(path)
	}
	p.entries[path] = e
	return e, nil
}

// file returns the entry of the file that a path leads to.
func (p *Plan) file(path string) (*entry, error) {
	path, err := p.bounds.follow(path)
	if err != nil {
		return nil, err
	}
	e, err := p.at(path)
	switch {
	case err != nil:
		return nil, err
	case e.after.Kind == Absent:
		return nil, p.missing(path)
	case e.after.Kind != File:
		return nil, fault.New(fault.InvalidArgument, "%s is not a file", p.bounds.name(path)).WithHint("Name a source file.")
	case len(e.after.Content) > text.MaxFileSize:
		return nil, fault.New(fault.Unsupported, "%s is over the limit of 8 MiB for a source file", p.bounds.name(path)).
			WithHint("Change it with another tool.")
	}
	return e, nil
}

func (p *Plan) missing(path string) error {
	return fault.New(fault.NotFound, "%s does not exist", p.bounds.name(path)).
		WithHint("Check the path; use search_symbols to find a file by a symbol it declares.")
}

// Read returns a file's text.
func (p *Plan) Read(path string) (*text.Document, error) {
	e, err := p.file(path)
	if err != nil {
		return nil, err
	}
	return text.Decode(e.after.Content, e.charset), nil
}

// Rewrite gives a file a new text, whose line ends do not matter.
func (p *Plan) Rewrite(path, content string) error {
	e, err := p.file(path)
	if err != nil {
		return err
	}
	old := text.Decode(e.after.Content, e.charset).Text
	content = WithLineEndsOf(old, strings.TrimPrefix(content, "\uFEFF"))
	if content == old {
		return nil
	}
	raw, err := text.Encode(content, e.after.Content, e.charset)
	if err != nil {
		return fault.New(fault.InvalidArgument, "cannot apply the edit to %s: %v", p.bounds.name(path), err).
			WithHint("Use only ASCII there, or convert the file to UTF-8 first.")
	}
	e.after.Content = raw
	return nil
}

// Edit makes replacements that are all given against the text that Read returns.
// Equal ones count once, and insertions at one place keep their order.
func (p *Plan) Edit(path string, spans ...Span) error {
	document, err := p.Read(path)
	if err != nil {
		return err
	}
	spans = slices.Clone(spans)
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	spans = slices.CompactFunc(spans, func(a, b Span) bool { return a == b && a.Start < a.End })
	var next strings.Builder
	kept := 0
	for _, span := range spans {
		if span.Start < kept || span.End < span.Start || span.End > len(document.Text) {
			return fault.New(fault.EngineFailed, "the edits for line %d of %s overlap or are out of range",
				document.AtByte(span.Start).Line, p.bounds.name(path)).
				WithHint("Nothing was written. Make this change by hand.")
		}
		next.WriteString(document.Text[kept:span.Start] + span.Text)
		kept = span.End
	}
	return p.Rewrite(path, next.String()+document.Text[kept:])
}

// EditAll is Edit for several files.
func (p *Plan) EditAll(spans Spans) error {
	// A file may be reached under two names, and must be edited once.
	byFile := Spans{}
	for _, path := range slices.Sorted(maps.Keys(spans)) {
		target, err := p.bounds.follow(path)
		if err != nil {
			return err
		}
		byFile[target] = append(byFile[target], spans[path]...)
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		if err := p.Edit(path, byFile[path]...); err != nil {
			return err
		}
	}
	return nil
}

// Include adds an edit that was planned apart from this one, and changes other files.
func (p *Plan) Include(other Edit) error {
	for _, change := range other.Changes {
		if !change.Before.isLeaf() && !change.After.isLeaf() {
			continue
		}
		e, err := p.at(other.Absolute(change.Path))
		if err != nil {
			return err
		}
		if !e.after.equal(change.Before) {
			return changedSince(change.Path)
		}
		e.after, e.charset = change.After, change.Charset
		if change.From != "" {
			e.origin = other.Absolute(change.From)
		} else if change.After.Kind == Absent {
			e.origin = ""
		}
	}
	return nil
}

// Exists reports whether anything is at a path that may be written.
func (p *Plan) Exists(path string) bool {
	e, err := p.itself(path)
	return err == nil && e.after.Kind != Absent
}

// itself returns the entry of a path, which for a link is the link's own.
func (p *Plan) itself(path string) (*entry, error) {
	path, err := p.bounds.resolveParent(path)
	if err != nil {
		return nil, err
	}
	return p.at(path)
}

// vacant returns the entry of a path at which something can be made.
func (p *Plan) vacant(path string) (*entry, error) {
	e, err := p.itself(path)
	if err == nil && e.after.Kind != Absent {
		return nil, fault.New(fault.Conflict, "%s already exists", p.bounds.name(path)).
			WithHint("Choose another name, or change or delete what is there.")
	}
	return e, err
}

// Create makes a new file, and the folders above it.
func (p *Plan) Create(path, content string) error {
	e, err := p.vacant(path)
	if err != nil {
		return err
	}
	raw, err := text.Encode(content, nil, e.charset)
	if err != nil {
		return fault.New(fault.InvalidArgument, "cannot encode the text for %s: %v", p.bounds.name(path), err).
			WithHint("Use only ASCII in that file.")
	}
	e.after = State{Kind: File, Content: raw}
	return nil
}

// Move moves a file, a link, or a folder with all that is in it.
func (p *Plan) Move(from, to string) error {
	from, fromErr := p.bounds.resolveParent(from)
	to, toErr := p.bounds.resolveParent(to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	paths, err := p.tree(from)
	if err != nil {
		return err
	}
	if text.Within(from, to) && from != to {
		return fault.New(fault.InvalidArgument, "%s cannot be moved into itself", p.bounds.name(from)).
			WithHint("Name a destination outside it.")
	}
	for _, path := range paths {
		source := p.entries[path]
		target, err := p.vacant(to + path[len(from):])
		if err != nil {
			return err
		}
		target.after = source.after
		target.origin = source.origin
		target.charset = source.charset
		source.after, source.origin = State{}, ""
	}
	return nil
}

// Delete removes a file, a link, or a folder with all that is in it.
func (p *Plan) Delete(path string) error {
	path, err := p.bounds.resolveParent(path)
	if err != nil {
		return err
	}
	paths, err := p.tree(path)
	for _, path := range paths {
		p.entries[path].after, p.entries[path].origin = State{}, ""
	}
	return err
}

// tree returns, sorted, a path and all that lies below it.
func (p *Plan) tree(top string) ([]string, error) {
	if _, err := p.at(top); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(top); err == nil && info.IsDir() {
		err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return p.bounds.unreadable(path, err)
			}
			_, err = p.at(path)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	var paths []string
	for path, e := range p.entries {
		if e.after.Kind != Absent && text.Within(top, path) {
			paths = append(paths, path)
		}
	}
	if paths == nil {
		return nil, p.missing(top)
	}
	slices.Sort(paths)
	return paths, nil
}

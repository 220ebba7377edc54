package edit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/text"
)

// Edit is a finished plan: what each path is before and after. It is also the journal's record.
type Edit struct {
	Root string `json:"root"`
	// Joined are the other folders in which it writes.
	Joined []string `json:"joined,omitempty"`
	// Changes are sorted by path, so a folder comes before what is in it.
	Changes []Change `json:"changes"`
}

// Change is what happens at one path.
type Change struct {
	// Path is relative to the root, or absolute in a joined folder, with forward slashes.
	Path   string `json:"path"`
	Before State  `json:"before"`
	After  State  `json:"after"`
	// From is the path that the file had, if it moves here.
	From    string `json:"from,omitempty"`
	Charset string `json:"charset,omitempty"`
}

// Finish returns the edit, with the folders that it needs made and those that it empties removed.
func (p *Plan) Finish() (Edit, error) {
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(p.entries))) {
		if e := p.entries[path]; e.after.Kind == Absent && e.before.Kind != Absent {
			p.removeEmptied(filepath.Dir(path))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.entries)) {
		if p.entries[path].after.Kind != Absent {
			if err := p.makeFolder(filepath.Dir(path)); err != nil {
				return Edit{}, err
			}
		}
	}
	finished := Edit{Root: p.bounds.Root}
	for _, path := range slices.Sorted(maps.Keys(p.entries)) {
		e := p.entries[path]
		if e.before.equal(e.after) {
			continue
		}
		if e.before.Kind != Absent && e.after.Kind != Absent && e.before.isLeaf() != e.after.isLeaf() {
			return Edit{}, fault.New(fault.Unsupported, "one edit cannot change %s from a %s into a %s",
				p.bounds.name(path), e.before.Kind, e.after.Kind).
				WithHint("Make it in two steps.")
		}
		change := Change{Path: p.bounds.name(path), Before: e.before, After: e.after, Charset: e.charset}
		if e.origin != "" && e.origin != path && e.after.isLeaf() {
			change.From = p.bounds.name(e.origin)
		}
		if top := p.bounds.rootOf(path); top != finished.Root && !slices.Contains(finished.Joined, top) {
			finished.Joined = append(finished.Joined, top)
		}
		finished.Changes = append(finished.Changes, change)
	}
	return finished, nil
}

func (p *Plan) removeEmptied(dir string) {
	for ; len(dir) > len(p.bounds.rootOf(dir)); dir = filepath.Dir(dir) {
		children, err := os.ReadDir(dir)
		stays := func(child os.DirEntry) bool {
			e := p.entries[filepath.Join(dir, child.Name())]
			return e == nil || e.after.Kind != Absent
		}
		if err != nil || slices.ContainsFunc(children, stays) {
			return
		}
		if e, err := p.at(dir); err == nil {
			e.after = State{}
		}
	}
}

func (p *Plan) makeFolder(dir string) error {
	for ; len(dir) > len(p.bounds.rootOf(dir)); dir = filepath.Dir(dir) {
		switch e, err := p.at(dir); {
		case err != nil:
			return err
		case e.after.isLeaf():
			return fault.New(fault.Conflict, "%s is a %s, not a folder", p.bounds.name(dir), e.after.Kind).
				WithHint("Choose another path.")
		case e.after.Kind == Absent:
			e.after = State{Kind: Folder, Mode: e.before.Mode}
		}
	}
	return nil
}

func (e Edit) bounds() Bounds { return Bounds{Root: e.Root, Joined: e.Joined} }

// Absolute returns the file that a change's path names.
func (e Edit) Absolute(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(e.Root, name)
}

// Inverse returns the edit that reverts this one.
func (e Edit) Inverse() Edit {
	movedTo := map[string]string{}
	for _, change := range e.Changes {
		movedTo[change.From] = change.Path
	}
	inverse := Edit{Root: e.Root, Joined: e.Joined}
	for _, change := range e.Changes {
		change.Before, change.After, change.From = change.After, change.Before, movedTo[change.Path]
		inverse.Changes = append(inverse.Changes, change)
	}
	return inverse
}

// Overlay returns the files as they will be. A link counts as no file.
func (e Edit) Overlay() text.Overlay {
	overlay := text.Overlay{}
	for _, change := range e.Changes {
		if change.After.Kind == File {
			overlay[e.Absolute(change.Path)] = append([]byte{}, change.After.Content...)
		} else if change.Before.isLeaf() || change.After.isLeaf() {
			overlay[e.Absolute(change.Path)] = nil
		}
	}
	return overlay
}

// Moved returns the absolute path that a file has after the edit.
func (e Edit) Moved(path string) string {
	relative := nameIn(e.Root, path)
	if at := slices.IndexFunc(e.Changes, func(change Change) bool { return change.From == relative }); at >= 0 {
		return e.Absolute(e.Changes[at].Path)
	}
	return path
}

// Digest is equal for equal edits.
func (e Edit) Digest() string {
	digest := sha256.New()
	for _, change := range e.Changes {
		fmt.Fprintf(digest, "%q %s %d\n%s", change.Path, change.After.Kind, len(change.After.Content), change.After.Content)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// Stale names the files that are not as the edit expects to find them, or returns "".
func (e Edit) Stale() string {
	var stale []string
	for _, change := range e.Changes {
		if current, err := e.current(change.Path); err == nil && !change.expects(current) {
			stale = append(stale, change.Path)
		}
	}
	return text.Cut(strings.Join(stale, ", "), 500)
}

func changedSince(path string) error {
	return fault.New(fault.Conflict, "%s changed since the edit was computed, and the changes cannot be merged", path).
		WithHint("Nothing was written. Call again.")
}

func readOnly(path string) error {
	return fault.New(fault.Conflict, "%s is read-only", path).
		WithHint("Nothing was written. Make it writable if it is meant to change.")
}

// current reads a change's path. It checks the bounds again, as a folder may have become a link since the edit was planned.
func (e Edit) current(name string) (State, error) {
	bounds, path := e.bounds(), e.Absolute(name)
	if err := bounds.checkWritable(path); err != nil {
		return State{}, err
	}
	state, err := stableState(path)
	if errors.Is(err, errBeingWritten) {
		return State{}, fault.New(fault.Conflict, "another program has %s open for writing", name).
			WithHint("Nothing was written. Call again once it has closed the file.")
	}
	if err != nil {
		return State{}, bounds.unreadable(path, err)
	}
	return state, nil
}

// expects does not mind a folder that has come or gone, since others share it.
func (c Change) expects(current State) bool {
	return current.equal(c.Before) || !current.isLeaf() && !c.Before.isLeaf() && !c.After.isLeaf()
}

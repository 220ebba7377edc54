package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"sextant/internal/text"
)

// A mergeMode says what a three-way merge does where both sides made the same change.
type mergeMode int

const (
	// coalesce keeps the change once.
	coalesce mergeMode = iota
	// independent takes the sides for separate writes: it keeps equal insertions twice, and refuses other equal changes.
	independent
)

// merge returns ours with the changes that lead from base to theirs. It fails if both changed a line.
func merge(base, ours, theirs State, mode mergeMode) (merged State, ok bool) {
	switch {
	case theirs.equal(base):
		return ours, true
	case mode == coalesce && theirs.equal(ours):
		return theirs, true
	case base.Kind != File || ours.Kind != File || theirs.Kind != File:
		return State{}, false
	}
	merged = State{Kind: File, Mode: theirs.Mode}
	if theirs.Mode == base.Mode {
		merged.Mode = ours.Mode
	}
	content, ok := mergeLines(string(base.Content), string(ours.Content), string(theirs.Content), mode)
	merged.Content = []byte(content)
	return merged, ok
}

// mergeLines does not use udiff.Merge, which also accepts changes that overlap in part.
func mergeLines(base, ours, theirs string, mode mergeMode) (string, bool) {
	hunks := append(udiff.Lines(base, ours), udiff.Lines(base, theirs)...)
	slices.SortStableFunc(hunks, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	if mode == coalesce {
		hunks = slices.Compact(hunks)
	}
	var merged strings.Builder
	kept := 0
	lineOpen := false
	for _, hunk := range hunks {
		if hunk.Start < kept || lineOpen {
			return "", false
		}
		merged.WriteString(base[kept:hunk.Start])
		merged.WriteString(hunk.New)
		kept = hunk.End
		lineOpen = hunk.New != "" && !strings.HasSuffix(hunk.New, "\n")
	}
	merged.WriteString(base[kept:])
	return merged.String(), true
}

// survivesIn reports whether a path that another program has changed since still holds some of the change.
func (c Change) survivesIn(current State) bool {
	switch {
	case current.equal(c.Before):
		return false
	case !c.After.isLeaf():
		return current.Kind == Absent
	case !c.Before.isLeaf() || !current.isLeaf():
		return current.isLeaf()
	}
	if _, applies := merge(c.Before, c.After, current, independent); applies && !c.onlyInserts() {
		return false
	}
	before := c.wordCounts(c.Before)
	now := c.wordCounts(current)
	addsWords := false
	for word, count := range c.wordCounts(c.After) {
		if count <= before[word] {
			continue
		}
		if now[word] > before[word] {
			return true
		}
		addsWords = true
	}
	return !addsWords
}

func (c Change) onlyInserts() bool {
	hunks := udiff.Lines(string(c.Before.Content), string(c.After.Content))
	return !slices.ContainsFunc(hunks, func(hunk udiff.Edit) bool { return hunk.Start < hunk.End })
}

func (c Change) wordCounts(state State) map[string]int {
	counts := map[string]int{}
	for _, word := range text.Words(text.Decode(state.Content, c.Charset).Text) {
		counts[word]++
	}
	return counts
}

// destinationOf returns the index of the change to which a path moves, or -1.
func (e Edit) destinationOf(path string) int {
	return slices.IndexFunc(e.Changes, func(change Change) bool { return change.From == path })
}

// Rebased returns the edit as it applies to the files as they are now, with what other programs have changed
// in them since it was planned. It fails if they changed the same lines, or if a file may not be written.
func (e Edit) Rebased() (Edit, error) {
	e.Changes = slices.Clone(e.Changes)
	for i, change := range e.Changes {
		current, err := e.current(change.Path)
		if err != nil {
			return Edit{}, err
		}
		if !change.expects(current) && !e.rebase(i, current) {
			return Edit{}, changedSince(change.Path)
		}
		if current.Kind == File && change.After.Kind == File && current.Mode&0o200 == 0 {
			return Edit{}, readOnly(change.Path)
		}
	}
	return e, nil
}

// rebase makes a change start from current. A file that moves takes the other program's changes along.
func (e Edit) rebase(index int, current State) bool {
	target := e.destinationOf(e.Changes[index].Path)
	if target < 0 {
		target = index
	}
	merged, ok := merge(e.Changes[index].Before, e.Changes[target].After, current, coalesce)
	if ok {
		e.Changes[index].Before = current
		e.Changes[target].After = merged
	}
	return ok
}

// Matches reports whether a later plan makes the same changes, apart from what other programs wrote in between.
func (e Edit) Matches(later Edit) bool {
	if !slices.EqualFunc(e.Changes, later.Changes, func(a, b Change) bool { return a.Path == b.Path && a.From == b.From }) {
		return false
	}
	e.Changes = slices.Clone(e.Changes)
	for i, change := range later.Changes {
		if !e.Changes[i].expects(change.Before) && !e.rebase(i, change.Before) {
			return false
		}
	}
	return slices.EqualFunc(e.Changes, later.Changes, func(a, b Change) bool { return a.After.equal(b.After) })
}

// isVersionOf reports whether a file has at least half of the lines of another.
func (s State) isVersionOf(original State) bool {
	present := map[string]bool{}
	for line := range strings.Lines(string(s.Content)) {
		present[strings.TrimSpace(line)] = true
	}
	all, kept := 0, 0
	for line := range strings.Lines(string(original.Content)) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		all++
		if present[line] {
			kept++
		}
	}
	return 2*kept >= all
}

// mergeRecreated returns the file to restore at a path that another program wrote to after the edit had vacated it.
// That program either saved its own version of the file, or appended and so recreated the file.
func mergeRecreated(original, recreated State) State {
	if recreated.isVersionOf(original) {
		return recreated
	}
	original.Content = slices.Concat(original.Content, recreated.Content)
	return original
}

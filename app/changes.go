package app

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sextant/internal/code"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/text"
)

// Change is an edit in the journal.
type Change struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Root    string    `json:"root"`
	Summary string    `json:"summary"`
	// Agent is empty for a record of the first release.
	Agent string `json:"agent,omitempty"`
	Files int    `json:"files"`
	// Interrupted is set if its files may hold only a part of it.
	Interrupted bool `json:"interrupted,omitempty"`
	// UndoneBy is the id of the change that reverts it. Undoing that one redoes it.
	UndoneBy string `json:"undoneBy,omitempty"`
}

// Facts gives its project, size, agent and age on one line.
func (c Change) Facts() string {
	facts := []string{filepath.Base(c.Root), text.Count(c.Files, "file"), c.Agent, Ago(c.Time)}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

// Ago says how long ago something was.
func Ago(when time.Time) string {
	const day = 24 * time.Hour
	switch age := time.Since(when); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < day:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	default:
		return text.Count(int(age/day), "day") + " ago"
	}
}

func describeChange(entry edit.Entry) Change {
	summary := entry.Summary
	files := cmp.Or(edit.NameFiles(entry.Files), "folders")
	switch {
	case entry.Undoes != "":
		summary = "Undid an edit of " + files
	case summary == "":
		summary = "Edited " + files
	}
	return Change{
		ID: entry.ID, Time: entry.Time, Root: entry.Root, Summary: summary, Agent: AgentTitle(entry.Client),
		Files: len(entry.Files), Interrupted: entry.Interrupted, UndoneBy: entry.UndoneBy,
	}
}

// Changes lists the journal, the latest first. An undo shows only as the state of the change that it reverts.
// The first call reads every record.
func (c *Controller) Changes() []Change {
	entries := slices.Collect(c.workspace.Journal().Entries())
	listed := map[string]bool{}
	for _, entry := range entries {
		listed[entry.ID] = true
	}
	changes := []Change{}
	for _, entry := range entries {
		if !listed[entry.Undoes] || entry.Interrupted {
			changes = append(changes, describeChange(entry))
		}
	}
	return changes
}

// lastChange is the latest that still stands, or nil.
func (c *Controller) lastChange() *Change {
	for entry := range c.workspace.Journal().Entries() {
		if entry.UndoneBy == "" && entry.Undoes == "" {
			return new(describeChange(entry))
		}
	}
	return nil
}

// FileDiff is what a change does to one file.
type FileDiff struct {
	Path string
	// Status is modified, created, deleted or moved.
	Status string
	// Diff is in the unified format.
	Diff string
}

// Diffs returns a change file by file.
func (c *Controller) Diffs(id string) ([]FileDiff, error) {
	recorded, err := c.workspace.Journal().Recorded(id)
	var diffs []FileDiff
	for _, file := range recorded.Files() {
		diffs = append(diffs, FileDiff{file.Path, file.Status, file.Diff()})
	}
	return diffs, explainChange(err)
}

// Patch returns a change as one unified diff.
func (c *Controller) Patch(id string) (string, error) {
	recorded, err := c.workspace.Journal().Recorded(id)
	patch, _ := recorded.Diff(math.MaxInt)
	return patch, explainChange(err)
}

func explainChange(err error) error {
	if fault.Is(err, fault.NotFound) {
		return fault.New(fault.NotFound, "%s", strings.Replace(fault.From(err).Message, "edit has the undoId", "change has the id", 1)).
			WithHint("`sextant changes` lists them.")
	}
	return err
}

// BlockedError is the refusal to undo a change whose files later ones have changed again.
type BlockedError struct {
	// Later are those, the latest first.
	Later []Change
}

func (e *BlockedError) Error() string {
	return text.Count(len(e.Later), "later change") + " to the same files must be undone first"
}

// byUser stands in the journal in place of an agent's name.
const byUser = "you"

// Undo reverts a change. Where later ones block that, it fails with a [*BlockedError], unless those are the ids in also:
// then it undoes them first.
func (c *Controller) Undo(ctx context.Context, id string, also ...string) error {
	defer c.publish()
	if err := c.checkNotUndone(id); err != nil {
		return err
	}
	err := code.Revert(ctx, c.workspace, byUser, append(slices.Clone(also), id))
	if !fault.Is(err, fault.Conflict) {
		return explainChange(err)
	}
	// Someone else may have been first.
	if err := c.checkNotUndone(id); err != nil {
		return err
	}
	blocked := &BlockedError{}
	for _, entry := range c.workspace.Journal().Blockers(id) {
		blocked.Later = append(blocked.Later, c.describeUndo(entry))
	}
	if blocked.Later == nil || slices.Equal(blocked.IDs(), also) {
		return err
	}
	return blocked
}

func (c *Controller) checkNotUndone(id string) error {
	for entry := range c.workspace.Journal().Entries() {
		if entry.ID == id && entry.UndoneBy != "" {
			return fault.New(fault.Conflict, "%s has been undone already", text.Cut(c.describeUndo(entry).Summary, 200)).
				WithHint("To redo it, run `sextant undo %s`.", entry.UndoneBy)
		}
	}
	return nil
}

// describeUndo is describeChange, and names the change that an undo or a redo is about.
func (c *Controller) describeUndo(entry edit.Entry) Change {
	change, wanted, undoes := describeChange(entry), entry.Undoes, true
	for earlier := range c.workspace.Journal().Entries() {
		if earlier.ID != wanted {
			continue
		}
		verb := map[bool]string{true: "Undid: ", false: "Redid: "}[undoes]
		change.Summary = verb + describeChange(earlier).Summary
		wanted = earlier.Undoes
		undoes = !undoes
	}
	return change
}

// IDs returns those of the later changes.
func (e *BlockedError) IDs() (ids []string) {
	for _, change := range e.Later {
		ids = append(ids, change.ID)
	}
	return ids
}

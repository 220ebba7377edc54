package edit

import (
	"context"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"

	"sextant/internal/fault"
)

// Note says what an edit was, for a person. Records of the first release have none.
type Note struct {
	Summary string `json:"summary,omitempty"`
	// Target is the part of Summary that says how the call named its symbol or file.
	Target string `json:"-"`
	// Client is who asked for it.
	Client string `json:"client,omitempty"`
	// Undoes is the id of the edit that it reverts.
	Undoes string `json:"undoes,omitempty"`
}

// About returns the note with a symbol's own name, which the call may have given as a position. The name may be empty.
func (n Note) About(name string) Note {
	if name != "" && n.Target != "" {
		verb, rest, _ := strings.Cut(n.Summary, " ")
		n.Summary = verb + " " + strings.Replace(rest, n.Target, name, 1)
		n.Target = name
	}
	return n
}

type noteKey struct{}

// WithNote has the edits that are begun with the context recorded with a note.
func WithNote(ctx context.Context, note Note) context.Context {
	return context.WithValue(ctx, noteKey{}, note)
}

// NoteFrom returns the context's note, which may be empty.
func NoteFrom(ctx context.Context) Note {
	note, _ := ctx.Value(noteKey{}).(Note)
	return note
}

// Entry is what the journal says of an edit, without its contents.
type Entry struct {
	Note
	ID, Root string
	Time     time.Time
	// Files are the paths that it changes, as a user counts them.
	Files []string
	// Interrupted is set until it is undone or dismissed.
	Interrupted bool
	// UndoneBy is the id of the edit that reverts it, if that still stands.
	UndoneBy string
	// touched are the absolute paths of all files that it reads or writes.
	touched []string
}

// Entries yields the finished edits, the latest first. It reads each record only once.
func (j *Journal) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		undoneBy := map[string]string{}
		for _, info := range j.listed(applied, stranded, dismissed) {
			entry, readable := j.entry(info)
			if !readable {
				continue
			}
			entry.UndoneBy = undoneBy[entry.ID]
			if entry.UndoneBy == "" && undoneBy[entry.Undoes] == "" {
				undoneBy[entry.Undoes] = entry.ID
			}
			if !yield(entry) {
				return
			}
		}
	}
}

func (j *Journal) entry(info fs.FileInfo) (Entry, bool) {
	id, _, _ := strings.Cut(info.Name(), ".")
	ending := info.Name()[len(id):]
	known, found := j.entries.Get(id)
	if !found {
		r, err := j.load(id, ending)
		if err != nil {
			return Entry{}, false
		}
		known = Entry{Note: r.Note, ID: id, Root: r.Root, Time: r.savedAt, Files: r.summarize().Files}
		for _, change := range r.Changes {
			if change.Before.isLeaf() || change.After.isLeaf() {
				known.touched = append(known.touched, r.Absolute(change.Path))
			}
		}
		j.entries.Add(id, known)
	}
	known.Interrupted = ending == stranded
	return known, true
}

// Recorded returns an edit as it was planned, even if only part of it was written.
func (j *Journal) Recorded(id string) (Edit, error) {
	for _, ending := range []string{stranded, dismissed} {
		if r, err := j.load(id, ending); err == nil {
			return r.Edit, nil
		}
	}
	return j.Find(id)
}

// Blockers returns the later edits that have to be undone before an edit can be, the latest first.
func (j *Journal) Blockers(id string) []Entry {
	var later []Entry
	for entry := range j.Entries() {
		if entry.ID == id {
			return overlapping(entry, withoutCancelled(later))
		}
		later = append(later, entry)
	}
	return nil
}

// withoutCancelled leaves out each undo together with the edit that it reverts, where both are listed.
func withoutCancelled(entries []Entry) []Entry {
	cancelled := map[string]bool{}
	for _, entry := range entries {
		if entry.UndoneBy != "" {
			cancelled[entry.ID] = true
			cancelled[entry.UndoneBy] = true
		}
	}
	return slices.DeleteFunc(entries, func(entry Entry) bool { return cancelled[entry.ID] })
}

// overlapping returns the later edits that share a file with the first, or with another of them.
func overlapping(first Entry, later []Entry) (found []Entry) {
	touched := map[string]bool{}
	for _, path := range first.touched {
		touched[path] = true
	}
	for _, entry := range slices.Backward(later) {
		if !slices.ContainsFunc(entry.touched, func(path string) bool { return touched[path] }) {
			continue
		}
		found = slices.Insert(found, 0, entry)
		for _, path := range entry.touched {
			touched[path] = true
		}
	}
	return found
}

// CheckInOrder fails unless each edit would find its files as it expects them, after those before it.
func CheckInOrder(edits []Edit) error {
	expected := map[string]State{}
	for _, e := range edits {
		for _, change := range e.Changes {
			current, written := expected[e.Absolute(change.Path)]
			if !written {
				var err error
				current, err = e.current(change.Path)
				if err != nil {
					return err
				}
			}
			if !change.expects(current) {
				return fault.New(fault.Conflict, "%s was changed outside Sextant after that edit", change.Path).
					WithHint("No files were changed. Revert that change first, or use version control.")
			}
			expected[e.Absolute(change.Path)] = change.After
		}
	}
	return nil
}

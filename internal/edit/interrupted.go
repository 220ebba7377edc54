package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
	"sextant/internal/text"
)

// Interrupted is an edit that was neither finished nor wholly rolled back.
type Interrupted struct {
	ID, Root string
	Time     time.Time
	// Files are the paths that it was to change.
	Files []string
}

// Summary says what happened, as a clause.
func (i Interrupted) Summary() string {
	return fmt.Sprintf("an edit of %s was interrupted on %s", NameFiles(i.Files), i.Time.Local().Format("2006-01-02 at 15:04"))
}

// NameFiles names one or two files, or the first of more.
func NameFiles(files []string) string {
	if len(files) > 2 {
		return fmt.Sprintf("%s and %d other files", files[0], len(files)-1)
	}
	return strings.Join(files, " and ")
}

func (r *record) summarize() Interrupted {
	interrupted := Interrupted{ID: r.id, Root: r.Root, Time: r.savedAt}
	for _, file := range r.Files() {
		interrupted.Files = append(interrupted.Files, file.Path)
	}
	return interrupted
}

// interruption is the start of a notice.
func (r *record) interruption() string { return "A" + r.summarize().Summary()[1:] }

// Interrupted returns the interrupted edits that have not been dismissed, the latest first.
func (j *Journal) Interrupted() []Interrupted {
	var all []Interrupted
	for _, info := range j.listed(stranded) {
		id := strings.TrimSuffix(info.Name(), stranded)
		if known, found := j.summaries.Load(id); found {
			all = append(all, known.(Interrupted))
		} else if r, err := j.load(id, stranded); err == nil {
			j.summaries.Store(id, r.summarize())
			all = append(all, r.summarize())
		}
	}
	return all
}

// Dismiss ends the reports of an interrupted edit, and deletes its temporary files. It can still be undone for a time.
func (j *Journal) Dismiss(id string) error {
	r, err := j.load(id, stranded)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.NotFound, "no interrupted edit has the id %q", id).WithHint("`sextant status` lists them.")
	}
	if err == nil {
		err = errors.Join(
			os.Chtimes(j.file(id, stranded), time.Time{}, time.Now()), robustio.Rename(j.file(id, stranded), j.file(id, dismissed)),
		)
	}
	if err != nil {
		return j.unusable(err)
	}
	r.removeTemporaries()
	j.summaries.Delete(id)
	return atomicfile.Remove(filepath.Join(j.noticeDir(r.Root), id))
}

// remainder returns the part of an interrupted edit that its files hold now, on top of all other changes to them.
func (r *record) remainder(recordFile string) (Edit, error) {
	inverse := r.Inverse()
	held := make([]bool, len(r.Changes))
	currents := make([]State, len(r.Changes))
	for i, change := range r.Changes {
		current, err := r.current(change.Path)
		if err != nil {
			return Edit{}, err
		}
		currents[i] = current
		held[i] = !change.Before.isLeaf() && !change.After.isLeaf() || change.survivesIn(current)
	}
	undo := Edit{Root: r.Root, Joined: r.Joined}
	var overlapping []string
	for i, change := range inverse.Changes {
		if !held[i] {
			continue
		}
		// A moved file is deleted only if it goes back, or if its old place has the file and nothing was added to this one.
		old := inverse.destinationOf(change.Path)
		if old >= 0 && !held[old] {
			if !change.expects(currents[i]) || !currents[old].isVersionOf(inverse.Changes[old].After) {
				overlapping = append(overlapping, inverse.Changes[old].Path, change.Path)
			}
		} else if !change.expects(currents[i]) && !inverse.rebase(i, currents[i]) {
			overlapping = append(overlapping, change.Path)
		}
	}
	if overlapping != nil {
		return Edit{}, fault.New(fault.Conflict, "%s changed later, in the same lines as that edit",
			text.Cut(strings.Join(overlapping, ", "), 500)).
			WithHint("Nothing was written. Fix them by hand. Their original contents are in %s.", recordFile)
	}
	for i, change := range inverse.Changes {
		if held[i] {
			undo.Changes = append(undo.Changes, change)
		}
	}
	undo.dropBrokenMoves()
	return undo.Inverse(), nil
}

// A notice is a file, so that it reaches the next answer in whichever process that is made.

func (j *Journal) noticeDir(root string) string { return filepath.Join(j.dir, keyOf(root)+".notices") }

func (j *Journal) leaveNotice(r *record, notice string) {
	if err := atomicfile.WritePrivate(filepath.Join(j.noticeDir(r.Root), r.id), []byte(notice)); err != nil {
		j.log.Warn("cannot save a notice", "project", r.Root, "error", err)
	}
}

// TakeNotices returns, once, what recoveries have to say about a project.
func (j *Journal) TakeNotices(root string) []string {
	dir := j.noticeDir(root)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil // There are none.
	}
	var notices []string
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		notice, err := os.ReadFile(file)
		if err == nil && wellFormedID.MatchString(entry.Name()) && os.Remove(file) == nil {
			notices = append(notices, string(notice))
		}
	}
	_ = os.Remove(dir) // It stays if a new notice has come.
	return notices
}

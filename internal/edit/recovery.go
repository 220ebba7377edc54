package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"sextant/internal/git"
	"sextant/internal/text"
)

// A record without proofs has only times to go by: its files were all staged within these of its own saving.
const (
	stagingTime        = 2 * time.Second
	stagingTimePerFile = 50 * time.Millisecond
)

// Recover deals with each edit whose process died before it was committed.
func (j *Journal) Recover() {
	for _, r := range j.unfinished() {
		lock := j.lockOf(r.Root)
		// Whoever has the lock is alive, and has dealt with it.
		if locked, _ := lock.TryLock(); locked {
			if _, err := os.Stat(j.file(r.id, pending)); err == nil {
				j.recover(r)
			}
			_ = lock.Unlock()
		}
	}
	j.prune(time.Now())
}

// recover rolls back an interrupted edit if every file of it is either untouched or provably as we wrote it. Otherwise
// someone has changed the files since, and it changes nothing.
func (j *Journal) recover(r *record) {
	for _, folder := range r.bounds().folders() {
		if !text.Exists(folder) {
			// Its disk may not be mounted.
			j.log.Warn("the folder of an interrupted edit is missing, so the next start will try again", "folder", folder)
			return
		}
	}
	written, movedOn := j.inspect(r)
	switch {
	case movedOn != nil:
		j.strand(r, text.Cut(strings.Join(movedOn, ", "), 300)+" changed afterwards")
	case !slices.Contains(written, true):
		r.removeTemporaries()
		j.rollBack(r, written) // It may have made folders.
		j.discard(r)
	case slices.ContainsFunc(r.bounds().folders(), func(folder string) bool { return git.HeadMoved(folder).After(r.savedAt) }):
		j.strand(r, "a commit or a checkout was made afterwards")
	default:
		if reason := r.rollbackBlocker(written); reason != "" {
			j.strand(r, reason)
		} else {
			j.restore(r, written)
		}
	}
}

// inspect returns which changes are in place as we wrote them, and the files that someone else has changed.
func (j *Journal) inspect(r *record) (written []bool, movedOn []string) {
	proofs, err := j.loadProofs(r.id)
	unproven := errors.Is(err, fs.ErrNotExist)
	written = make([]bool, len(r.Changes))
	for i, change := range r.Changes {
		if !change.Before.isLeaf() && !change.After.isLeaf() {
			continue
		}
		current, err := r.current(change.Path)
		temporary, temporaryErr := r.current(temporaryName(r.id, change, i))
		switch {
		case err != nil || temporaryErr != nil || !change.accountsFor(temporary):
		case current.equal(change.Before):
			continue
		case !current.equal(change.After):
		case unproven:
			written[i] = r.looksWritten(change, temporary)
		default:
			written[i] = r.isProven(i, temporary, proofs)
		}
		if !written[i] {
			movedOn = append(movedOn, change.Path)
		}
	}
	return written, movedOn
}

// accountsFor reports whether the record has every byte of a temporary file, which may be written in part.
func (c Change) accountsFor(temporary State) bool {
	return bytes.HasPrefix(c.Before.Content, temporary.Content) || bytes.HasPrefix(c.After.Content, temporary.Content)
}

func (r *record) isProven(index int, temporary State, proofs map[fileIdentity]bool) bool {
	change := r.Changes[index]
	if change.removesLeaf() {
		return proofs[fileIdentity{Index: index}] || temporary.equal(change.Before)
	}
	info, err := os.Lstat(r.Absolute(change.Path))
	return err == nil && proofs[proofOf(index, info)]
}

// looksWritten stands in for isProven with the first release's records. That release staged every file
// under its temporary name before it replaced the first, so one that is still there was never put in place.
func (r *record) looksWritten(change Change, temporary State) bool {
	if change.removesLeaf() {
		// Removals came after all replacements.
		return !slices.ContainsFunc(r.Changes, func(other Change) bool {
			current, err := stateOf(r.Absolute(other.Path))
			return other.writesLeaf() && other.Before.isLeaf() && (err != nil || !current.equal(other.After))
		})
	}
	info, err := os.Lstat(r.Absolute(change.Path))
	stagedBy := r.savedAt.Add(stagingTime + time.Duration(len(r.Changes))*stagingTimePerFile)
	return err == nil && !temporary.equal(change.After) && !info.ModTime().After(stagedBy)
}

// restore rolls back the written changes as an edit of its own, which undo can revert.
func (j *Journal) restore(r *record, written []bool) {
	// A recovery that is itself interrupted goes on under the same id, and keeps its first record.
	recovery := &record{Version: formatVersion, Edit: Edit{Root: r.Root, Joined: r.Joined}, id: r.id + "r"}
	for i, change := range r.Inverse().Changes {
		if written[i] || !change.Before.isLeaf() && !change.After.isLeaf() {
			recovery.Changes = append(recovery.Changes, change)
		}
	}
	recovery.dropBrokenMoves()
	if !text.Exists(j.file(recovery.id, applied)) {
		if err := j.save(recovery, applied); err != nil {
			j.log.Warn("cannot record a recovery, so the next start will try again", "project", r.Root, "error", err)
			return
		}
	}
	r.removeTemporaries()
	held, retry := j.rollBack(r, written)
	switch {
	case held == nil:
		j.leaveNotice(r, fmt.Sprintf("%s, and has been rolled back. To reapply what it had written, call undo with undoId=%s.",
			r.interruption(), recovery.id))
		j.discard(r)
		j.log.Info("rolled back an interrupted edit", "project", r.Root, "undoId", recovery.id)
	case retry:
		j.leaveNotice(r, fmt.Sprintf("%s, and %s could not be restored. The next start will try again.",
			r.interruption(), text.Cut(strings.Join(held, ", "), 300)))
		j.log.Warn("cannot roll back an interrupted edit", "project", r.Root, "files", held)
	default:
		j.strand(r, text.Cut(strings.Join(held, ", "), 300)+" changed during its recovery")
	}
}

// dropBrokenMoves turns a move whose source is not among the changes into a creation.
func (e Edit) dropBrokenMoves() {
	present := map[string]bool{}
	for _, change := range e.Changes {
		present[change.Path] = true
	}
	for i, change := range e.Changes {
		if !present[change.From] {
			e.Changes[i].From = ""
		}
	}
}

// removeTemporaries deletes the temporary files whose bytes the record has.
func (r *record) removeTemporaries() {
	root, err := openHandles(r.bounds().folders())
	if err != nil {
		return
	}
	defer root.close()
	for i, change := range r.Changes {
		name := temporaryName(r.id, change, i)
		if temporary, err := r.current(name); err == nil && temporary.isLeaf() && change.accountsFor(temporary) {
			_ = root.Remove(name)
		}
	}
}

func (j *Journal) strand(r *record, reason string) {
	j.log.Warn("an interrupted edit was not rolled back", "project", r.Root, "undoId", r.id, "reason", reason)
	j.leaveNotice(
		r,
		fmt.Sprintf("%s, and was not rolled back because %s. Its files may contain only part of it: check `git diff` and "+
			"the build. To revert the part that was applied, call undo with undoId=%s.", r.interruption(), reason, r.id),
	)
	if err := j.mark(r, stranded); err != nil {
		j.log.Warn("cannot mark an interrupted edit", "project", r.Root, "error", err)
	}
}

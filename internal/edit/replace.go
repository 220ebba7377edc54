package edit

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"strings"

	"sextant/internal/fault"
)

// maxSwaps bounds how often one file is replaced because other programs keep writing to it.
const maxSwaps = 20

// Other programs take no lock, so they can write between our last look at a file and its replacement.
// The functions here therefore never drop a file unseen: they move it to the temporary name,
// read it there, and merge whatever is new in it into the file that took its place.

// replace puts a change's new state in place, merged with what other programs have written.
func (w *writer) replace(index int) error {
	change := &w.Changes[index]
	current, err := w.current(change.Path)
	if err != nil {
		return err
	}
	if !change.expects(current) {
		merged, ok := merge(change.Before, change.After, current, coalesce)
		if w.restoring && change.Before.Kind == Absent && current.Kind == File && change.After.Kind == File {
			merged, ok = mergeRecreated(change.After, current), true
		}
		if !ok {
			return changedSince(change.Path)
		}
		w.setStates(index, current, merged)
	}
	displaced, err := w.swap(index, current, change.After)
	if err != nil {
		return err
	}
	w.done[index] = true
	if displaced.equal(current) {
		return w.dropDisplaced(index)
	}
	written := change.After
	merged, ok := merge(current, written, displaced, independent)
	if ok {
		w.setStates(index, displaced, merged)
		return w.update(index, written, merged)
	}
	if err := w.update(index, written, displaced); err != nil {
		return err
	}
	w.done[index] = false
	return changedSince(change.Path)
}

// update changes a file that the edit has written from base to wanted, which holds another program's bytes.
// If that fails, it leaves wanted under the temporary name.
func (w *writer) update(index int, base, wanted State) error {
	name := w.Changes[index].Path
	for range maxSwaps {
		current, err := w.current(name)
		if err != nil {
			break
		}
		merged, ok := merge(base, wanted, current, independent)
		if !ok || !merged.isLeaf() || w.dropDisplaced(index) != nil {
			break
		}
		displaced, err := w.swap(index, current, merged)
		if err != nil {
			break
		}
		if displaced.equal(current) {
			return w.dropDisplaced(index)
		}
		base, wanted = current, displaced
	}
	if _, err := w.root.Lstat(w.temporary(index)); err != nil && w.stageNamed(index, wanted) != nil {
		return fault.New(fault.Conflict, "another program's latest write to %s could not be kept", name).
			WithHint("Save that file again, and check the free disk space.")
	}
	delete(w.staged, index)
	return w.keptAside(index)
}

// keptAside moves another program's version from the temporary name to one that nothing reuses.
func (w *writer) keptAside(index int) error {
	name := w.temporary(index) + "-" + strings.ToLower(rand.Text()[:4]) + ".kept"
	if w.root.Rename(w.temporary(index), name) != nil {
		name = w.temporary(index)
	}
	return fault.New(fault.Conflict, "another program wrote to %s while it was being replaced, and its version is in %s",
		w.Changes[index].Path, name).
		WithHint("Compare the two files, and call again.")
}

// swap puts a state at a change's path, where current was just seen. It returns what was there in fact,
// which stays under the temporary name where the file system can exchange two files.
func (w *writer) swap(index int, current, wanted State) (displaced State, err error) {
	name, temporary := w.Changes[index].Path, w.temporary(index)
	if err := w.stageNamed(index, wanted); err != nil {
		return State{}, err
	}
	if err := w.step(); err != nil {
		return State{}, err
	}
	exchanged := false
	if current.Kind == Absent {
		err = w.root.renameAs(noReplace, temporary, name)
	} else {
		err = w.root.renameAs(exchange, temporary, name)
		exchanged = err == nil
	}
	if errors.Is(err, errors.ErrUnsupported) {
		err = w.overwrite(index, current)
	}
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return State{}, changedSince(name)
	}
	if err != nil {
		return State{}, err
	}
	delete(w.staged, index)
	if !exchanged {
		return current, nil
	}
	displaced, err = stableState(w.Absolute(temporary))
	if err == nil && displaced.isLeaf() {
		return displaced, nil
	}
	// A program still writes to it, or it is no file any more. It goes back, and ours is dropped.
	if w.root.renameAs(exchange, temporary, name) != nil {
		return State{}, w.keptAside(index)
	}
	if ours, err := stableState(w.Absolute(temporary)); err != nil || !ours.equal(wanted) {
		return State{}, w.keptAside(index)
	}
	return State{}, errors.Join(changedSince(name), w.dropDisplaced(index))
}

// overwrite renames the staged file over one that was just seen as current. Whoever makes it wait may be
// writing, so it looks again before each further try.
func (w *writer) overwrite(index int, current State) error {
	name := w.Changes[index].Path
	waited := false
	return retryWhileInUse(func() error {
		if waited {
			now, err := w.current(name)
			if err != nil {
				return err
			}
			if !now.equal(current) {
				return changedSince(name)
			}
		}
		waited = true
		return w.root.renameOnce(w.temporary(index), name)
	})
}

func (w *writer) dropDisplaced(index int) error {
	if err := w.root.Remove(w.temporary(index)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// remove deletes a file. If the edit moves it, what other programs have written follows it to its new place.
func (w *writer) remove(index int) error {
	change := w.Changes[index]
	destination := w.destinationOf(change.Path)
	if destination >= 0 && !w.done[destination] {
		return changedSince(w.Changes[destination].Path) // This is the only copy.
	}
	current, err := w.current(change.Path)
	if err != nil {
		return err
	}
	if current.Kind == Absent {
		w.done[index] = true
		return nil
	}
	if !change.expects(current) && destination < 0 {
		return changedSince(change.Path)
	}
	if err := w.root.Rename(change.Path, w.temporary(index)); err != nil {
		return err
	}
	if err := w.followMove(index, destination); err != nil {
		if w.root.renameNoReplace(w.temporary(index), change.Path) != nil {
			return w.keptAside(index)
		}
		return err
	}
	w.done[index] = true
	return errors.Join(w.proofs.add(fileIdentity{Index: index}), w.dropDisplaced(index))
}

// followMove fails unless a file that has left its place is as expected, or its changes can be merged into the destination.
func (w *writer) followMove(index, destination int) error {
	change := w.Changes[index]
	displaced, err := stableState(w.Absolute(w.temporary(index)))
	switch {
	case err == nil && displaced.equal(change.Before):
		return nil
	case err != nil || destination < 0:
		return changedSince(change.Path)
	}
	moved := w.Changes[destination]
	merged, ok := merge(change.Before, moved.After, displaced, coalesce)
	if !ok {
		return changedSince(change.Path)
	}
	if err := w.update(destination, moved.After, merged); err != nil {
		return err
	}
	w.setStates(index, displaced, change.After)
	w.setStates(destination, moved.Before, merged)
	return nil
}

// recheck reads a file again once all are written, and merges what another program has done to it since.
func (w *writer) recheck(index int) error {
	change := w.Changes[index]
	current, err := w.current(change.Path)
	if err != nil || current.equal(change.After) {
		return nil //nolint:nilerr // The file has the edit. Whoever holds it now came later.
	}
	w.merged = true
	if without, ok := merge(change.After, change.Before, current, independent); ok && change.survivesIn(current) {
		w.setStates(index, without, current)
		return nil
	}
	if change.survivesIn(current) {
		return nil
	}
	if current.Kind == Absent {
		return changedSince(change.Path)
	}
	// It saved a version that it had read before the edit.
	w.done[index] = false
	return w.replace(index)
}

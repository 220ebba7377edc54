package edit

import (
	"io/fs"
	"path/filepath"
	"slices"

	"sextant/internal/git"
	"sextant/internal/text"
)

// rollbackBlocker says how someone has come to rely on the written changes without touching their files, or returns "".
func (r *record) rollbackBlocker(written []bool) string {
	ours := map[string]bool{}
	added := map[string]bool{}
	for i, change := range r.Changes {
		path := r.Absolute(change.Path)
		ours[path] = true
		ours[r.Absolute(temporaryName(r.id, change, i))] = true
		if !written[i] || change.Before.Kind != File || change.After.Kind != File {
			continue
		}
		if git.StagedSince(r.savedAt, path, change.Before.Content, change.After.Content) {
			return change.Path + " was staged afterwards"
		}
		before := change.wordCounts(change.Before)
		for word := range change.wordCounts(change.After) {
			if before[word] == 0 {
				added[word] = true
			}
		}
	}
	if user := r.laterFileWith(added, ours); user != "" {
		return nameIn(r.Root, user) + " was written afterwards, and may rely on it"
	}
	return ""
}

// laterFileWith returns a file of the project that was written after the edit and has one of the words, or "".
func (r *record) laterFileWith(words, except map[string]bool) (found string) {
	folders := r.bounds().folders()
	ignores := git.NewIgnores(folders)
	visit := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case found != "":
			return fs.SkipAll
		case err != nil || except[path]:
			return nil //nolint:nilerr // Unreadable files are skipped.
		case entry.IsDir() && (entry.Name() == ".git" || ignores.Match(path, true)):
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || !info.ModTime().After(r.savedAt) || ignores.Match(path, false) {
			return nil //nolint:nilerr // As above.
		}
		document, err := text.ReadFile(path, "")
		if err == nil && slices.ContainsFunc(text.Words(document.Text), func(word string) bool { return words[word] }) {
			found = path
		}
		return nil
	}
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, visit) // visit returns no error.
	}
	return found
}

package edit

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"sextant/internal/text"
)

// contextLines is how many unchanged lines a diff shows around a change.
const contextLines = 2

// The statuses of a file.
const (
	Modified = "modified"
	Created  = "created"
	Deleted  = "deleted"
	Moved    = "moved"
)

// FileChange is what an edit does to a file, as a user sees it: a move is one change.
type FileChange struct {
	Change
	Status string
}

// Files returns the files and links that change.
func (e Edit) Files() []FileChange {
	byPath, left := map[string]Change{}, map[string]bool{}
	for _, change := range e.Changes {
		byPath[change.Path], left[change.From] = change, true
	}
	var files []FileChange
	for _, change := range e.Changes {
		was := change.Before.isLeaf() && !left[change.Path]
		is := change.After.isLeaf()
		switch {
		case change.From != "":
			change.Before = byPath[change.From].Before
			files = append(files, FileChange{change, Moved})
		case was && is:
			files = append(files, FileChange{change, Modified})
		case is:
			change.Before = State{}
			files = append(files, FileChange{change, Created})
		case was:
			files = append(files, FileChange{change, Deleted})
		}
	}
	return files
}

// Diff returns a unified diff of the decoded texts, with as many whole lines as fit the limit.
func (e Edit) Diff(limit int) (diff string, cut bool) {
	files := e.Files()
	var all strings.Builder
	// A mere move comes last: git would take the header of a plain diff after it for a part of it.
	for _, merely := range []bool{false, true} {
		for _, file := range files {
			if file.keepsContent() == merely && all.Len() <= limit {
				all.WriteString(file.Diff())
			}
		}
	}
	diff = all.String()
	if len(diff) <= limit {
		return diff, false
	}
	return diff[:strings.LastIndexByte(diff[:limit], '\n')+1], true
}

func (f FileChange) keepsContent() bool { return bytes.Equal(f.Before.Content, f.After.Content) }

// Diff returns the unified diff of the one file.
func (f FileChange) Diff() string {
	from := path.Join("a", f.Path)
	to := path.Join("b", f.Path)
	header := ""
	switch f.Status {
	case Created:
		from = "/dev/null"
	case Deleted:
		to = "/dev/null"
	case Moved:
		from = path.Join("a", f.From)
		header = fmt.Sprintf("diff --git %s %s\nrename from %s\nrename to %s\n", from, to, f.From, f.Path)
	}
	if f.keepsContent() {
		return header
	}
	before := text.Decode(f.Before.Content, f.Charset).Text
	after := text.Decode(f.After.Content, f.Charset).Text
	if !strings.ContainsRune(before+after, 0) {
		if diff, err := udiff.ToUnified(from, to, before, udiff.Lines(before, after), contextLines); err == nil {
			return header + diff
		}
	}
	return header + fmt.Sprintf("Binary files %s and %s differ\n", from, to)
}

// ChangedLines counts the lines that are added, removed or rewritten.
func (f FileChange) ChangedLines() int {
	before := text.Decode(f.Before.Content, f.Charset).Text
	count := 0
	for _, change := range udiff.Lines(before, text.Decode(f.After.Content, f.Charset).Text) {
		count += max(countLines(before[change.Start:change.End]), countLines(change.New))
	}
	return count
}

func countLines(content string) int {
	if content == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(content, "\n"), "\n") + 1
}

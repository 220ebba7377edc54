package tools

import (
	"strings"

	"sextant/internal/code"
	"sextant/internal/edit"
	"sextant/internal/lang"
)

// These keep the result of a wide edit within what clients show.
const (
	maxDiff         = 16_000
	maxEditedFiles  = 200
	maxEditProblems = 30
)

// The arguments that writing tools share.
type (
	writing struct {
		DryRun bool `json:"dryRun" doc:"Only show the diff"`
		detailing
		inProject
	}
	refactoring struct {
		Force bool `json:"force" doc:"Despite a conflict"`
		writing
	}
	inFile struct {
		Path string `json:"path" required:"true" doc:"The file"`
	}
)

func (w writing) options() code.EditOptions { return code.EditOptions{DryRun: w.DryRun} }

func (r refactoring) options() code.EditOptions {
	return code.EditOptions{DryRun: r.DryRun, Force: r.Force}
}

// The annotations of the tools that write.
var (
	rewrites = Annotations{Destructive: true}
	tidies   = Annotations{Destructive: true, Idempotent: true}
)

// edited is the result of every tool that writes source.
type edited struct {
	Root    string          `json:"root"`
	Changed bool            `json:"changed"`
	Files   []editedFileRow `json:"files"`
	// The counts are there only when their lists are cut.
	FileCount            int           `json:"fileCount,omitempty"`
	Diff                 *string       `json:"diff,omitempty"`
	DiffTruncated        bool          `json:"diffTruncated,omitempty"`
	NewProblems          *[]problemRow `json:"newProblems,omitempty"`
	NewProblemCount      int           `json:"newProblemCount,omitempty"`
	ResolvedProblems     *[]problemRow `json:"resolvedProblems,omitempty"`
	ResolvedProblemCount int           `json:"resolvedProblemCount,omitempty"`
	// UncheckedFileCount says of how many changed files newProblems says nothing.
	UncheckedFileCount int    `json:"uncheckedFileCount,omitempty"`
	UndoID             string `json:"undoId,omitempty"`
	changes            []edit.FileChange
}

type editedFileRow struct {
	Path   string `json:"path"`
	Status string `json:"status"`
	From   string `json:"from,omitempty"`
	// Count is of the lines that change. Only a summary has it, and rows for whole folders.
	Count     int `json:"count,omitempty"`
	FileCount int `json:"fileCount,omitempty"`
}

// isLarge allows a dry run more, since its diff is what was asked for.
func (e *edited) isLarge() bool {
	const appliedBytes = 4000
	if e.UndoID == "" {
		return e.DiffTruncated
	}
	return e.Diff != nil && len(*e.Diff) > appliedBytes
}

func (e *edited) howToGetTheRest() string {
	if e.UndoID == "" {
		return "This is a summary. Pass detail=full for the diff."
	}
	return "This is a summary. For the diff, reversed, call undo with dryRun and detail=full."
}

// summarize keeps the new problems, which the caller must see.
func (e *edited) summarize(format string) {
	const textBytes = 1000
	rows := []editedFileRow{}
	for _, f := range e.changes {
		rows = append(rows, editedFileRow{Path: f.Path, Status: f.Status, From: f.From, Count: f.ChangedLines()})
	}
	room := summaryBytes[format]
	if format == Text {
		room = textBytes
	}
	e.Files = foldFiles(rows, room, func(f editedFileRow) fileCount {
		return fileCount{Path: f.Path, Count: f.Count}
	}, func(folder fileCount) editedFileRow {
		return editedFileRow{Path: folder.Path, Status: e.statusIn(folder.Path), Count: folder.Count, FileCount: folder.FileCount}
	})
	e.FileCount = len(rows)
	e.Diff = nil
	e.DiffTruncated = false
	if e.ResolvedProblems != nil {
		e.ResolvedProblemCount = max(e.ResolvedProblemCount, len(*e.ResolvedProblems))
		e.ResolvedProblems = nil
	}
}

// statusIn returns the status that the changed files in a folder share, or else modified.
func (e *edited) statusIn(folder string) string {
	status := ""
	for _, f := range e.changes {
		switch {
		case !strings.HasPrefix(f.Path, strings.TrimPrefix(folder, "./")):
		case status != "" && f.Status != status:
			return edit.Modified
		default:
			status = f.Status
		}
	}
	return status
}

type editResult struct {
	edited
	completeness
}

type refactoringResult struct {
	edited
	mentioned
	completeness
}

type mentioned struct {
	Mentions     []mentionRow `json:"mentions,omitzero"`
	MentionCount int          `json:"mentionCount,omitempty"`
	// MentionsByFile is there, like the count, only when the list is cut.
	MentionsByFile []fileCount `json:"mentionsByFile,omitempty"`
	possible
	counted []fileCount
}

func (m *mentioned) summarizeMentions(format string) {
	const textBytes = 400
	room := summaryBytes[format]
	if format == Text {
		room = textBytes
	}
	m.MentionCount = max(m.MentionCount, len(m.Mentions))
	m.MentionsByFile = foldCounts(m.counted, room)
	m.Mentions = nil
	m.PossibleUses = nil
}

// firstRows returns the rows of the first items, and the number of all if that is more.
func firstRows[T, R any](items []T, limit int, row func(T) R) (rows []R, count int) {
	rows = []R{}
	for _, item := range items[:min(len(items), limit)] {
		rows = append(rows, row(item))
	}
	if len(items) > limit {
		count = len(items)
	}
	return rows, count
}

func editedOf(root string, done code.Edited) edited {
	files := done.Files()
	result := edited{Root: root, Changed: len(files) > 0, UndoID: done.UndoID, changes: files}
	result.Files, result.FileCount = firstRows(files, maxEditedFiles, func(f edit.FileChange) editedFileRow {
		return editedFileRow{Path: f.Path, Status: f.Status, From: f.From}
	})
	result.Diff = new(string)
	*result.Diff, result.DiffTruncated = done.Diff(maxDiff)
	if done.Checked {
		result.UncheckedFileCount = done.UncheckedFiles
		row := func(p lang.Problem) problemRow { return problemRowOf(root, p) }
		result.NewProblems = new([]problemRow)
		result.ResolvedProblems = new([]problemRow)
		*result.NewProblems, result.NewProblemCount = firstRows(done.New, maxEditProblems, row)
		*result.ResolvedProblems, result.ResolvedProblemCount = firstRows(done.Resolved, maxEditProblems, row)
	}
	return result
}

func editResultOf(root string, done code.Edited) editResult {
	return editResult{editedOf(root, done), completenessOf(root, done.Completeness)}
}

func refactoringResultOf(root string, done code.Edited) refactoringResult {
	result := refactoringResult{edited: editedOf(root, done), completeness: completenessOf(root, done.Completeness)}
	result.Mentions, result.MentionCount = firstRows(done.Mentions, maxMentions, func(m code.Mention) mentionRow {
		return mentionRowOf(root, m.TextMatch)
	})
	if result.MentionCount > 0 {
		result.MentionsByFile = mentionsByFile(root, done.Mentions)
	}
	result.counted = countByFile(root, done.Mentions, func(m code.Mention) string { return m.Path })
	result.possible = possibleOf(root, done.Possible)
	return result
}

package tools

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sextant/internal/text"
)

const summaryDetail = "summary"

// summaryBytes is the room for a summary's files in each format, measured as text.
var summaryBytes = map[string]int{"": 10_000, JSON: 10_000, TOON: 10_000, Text: 4000}

// detailing is the argument of a tool whose result is summarizable.
type detailing struct {
	Detail string `json:"detail" enum:"summary,full" doc:"summary: by file"`
}

func (d detailing) detail() string { return d.Detail }

// A summarizable result can give counts by file in place of its rows or its diff.
type summarizable interface {
	summarize(format string)
	// isLarge reports whether text is to show the summary unasked.
	isLarge() bool
	howToGetTheRest() string
	addHint(hint string)
}

// applyDetail turns a result into its summary if the caller asks for that, or if it is too large for text.
func applyDetail(format string, arguments, result any) {
	asked, takesDetail := arguments.(interface{ detail() string })
	whole, canSummarize := result.(summarizable)
	if !takesDetail || !canSummarize {
		return
	}
	if asked.detail() != summaryDetail {
		paged, isPaged := arguments.(interface{ asksForRows() bool })
		if format != Text || asked.detail() != "" || isPaged && paged.asksForRows() || !whole.isLarge() {
			return
		}
		whole.addHint(whole.howToGetTheRest())
	}
	whole.summarize(format)
	if refactored, hasMentions := result.(interface{ summarizeMentions(format string) }); hasMentions {
		refactored.summarizeMentions(format)
	}
}

func (p page) isLarge() bool { return p.Truncated }

func (page) howToGetTheRest() string {
	return "This is a summary. For the rows, narrow the call to some of these files, or pass detail=full and follow nextCursor."
}

// byFile is the summary of a list.
type byFile struct {
	Files   []fileCount `json:"files,omitzero"`
	counted []fileCount
}

// showFiles puts the counts in the place of a page.
func (b *byFile) showFiles(format string, p *page) {
	b.Files = foldCounts(b.counted, summaryBytes[format])
	*p = page{Total: p.Total}
}

// A fileCount is for a file, or with FileCount for those in a folder that have no row of their own.
type fileCount struct {
	Path      string `json:"path"`
	Count     int    `json:"count"`
	FileCount int    `json:"fileCount,omitempty"`
}

// countByFile counts the items in each file, in the order of their first items.
func countByFile[T any](root string, items []T, pathOf func(T) string) []fileCount {
	counts := []fileCount{}
	index := map[string]int{}
	for _, item := range items {
		file := pathOf(item)
		if _, known := index[file]; !known {
			index[file] = len(counts)
			counts = append(counts, fileCount{Path: text.Relative(root, file)})
		}
		counts[index[file]].Count++
	}
	return counts
}

func foldCounts(counts []fileCount, room int) []fileCount {
	same := func(count fileCount) fileCount { return count }
	return foldFiles(counts, room, same, same)
}

// foldFiles returns rows that take about room bytes at most. If the files do not fit, those with the highest counts
// keep their rows, and the others are counted by folder. The counts still add up.
func foldFiles[R any](files []R, room int, countOf func(R) fileCount, folderRow func(fileCount) R) []R {
	if textSize(files) <= room && len(files) <= defaultPageSize {
		return append([]R{}, files...)
	}
	byCount := slices.SortedStableFunc(slices.Values(files), func(a, b R) int { return countOf(b).Count - countOf(a).Count })
	kept := 0
	for kept < min(len(byCount), defaultPageSize/2) && textSize(byCount[:kept+1]) <= room/3 {
		kept++
	}
	var rest []fileCount
	deepest := 0
	for _, file := range byCount[kept:] {
		rest = append(rest, countOf(file))
		deepest = max(deepest, strings.Count(countOf(file).Path, "/"))
	}
	rows := byCount[:kept:kept]
	for depth := deepest; depth >= 0; depth-- {
		rows = rows[:kept]
		for _, folder := range countByFolder(rest, depth) {
			rows = append(rows, folderRow(folder))
		}
		if len(rows) <= defaultPageSize && textSize(rows) <= room {
			break
		}
	}
	slices.SortStableFunc(rows, func(a, b R) int { return strings.Compare(countOf(a).Path, countOf(b).Path) })
	return rows
}

// countByFolder adds up the counts under the folders that are at most depth deep.
func countByFolder(files []fileCount, depth int) []fileCount {
	var folders []fileCount
	index := map[string]int{}
	for _, file := range files {
		names := strings.Split(path.Dir(file.Path), "/")
		folder := cmp.Or(strings.Join(names[:min(len(names), depth)], "/"), ".") + "/"
		if _, known := index[folder]; !known {
			index[folder] = len(folders)
			folders = append(folders, fileCount{Path: folder})
		}
		folders[index[folder]].Count += file.Count
		folders[index[folder]].FileCount++
	}
	return folders
}

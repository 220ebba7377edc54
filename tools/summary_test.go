package tools

import (
	"fmt"
	"slices"
	"testing"
)

func TestFoldedCountsFitTheirRoomAndStillAddUp(t *testing.T) {
	counts := []fileCount{{Path: "main.go", Count: 1}, {Path: "/library/a/b.go", Count: 1}, {Path: "z/hot.go", Count: 500}}
	for n := range 3000 {
		counts = append(counts, fileCount{Path: fmt.Sprintf("src/module%d/package%d/file%d.go", n%7, n%400, n), Count: 2})
	}
	for _, room := range []int{300, 1000, 10_000} {
		rows := foldCounts(counts, room)
		sum, files := 0, 0
		for _, row := range rows {
			sum += row.Count
			files += max(row.FileCount, 1)
		}
		if sum != 6502 || files != len(counts) || textSize(rows) > room || !slices.Contains(rows, counts[2]) {
			t.Errorf("in %d bytes, %d files have %d: %v", room, files, sum, rows)
		}
	}
}

func TestAMapHasFewFoldersAndEveryFile(t *testing.T) {
	var files []fileCount
	for n := range 500 {
		files = append(files, fileCount{Path: fmt.Sprintf("top%d/inner%d/a.go", n%50, n)})
	}
	rows, sum := folderRows(files), 0
	for _, row := range rows {
		sum += row.Count
	}
	if len(rows) != maxMapFolders || sum != len(files) {
		t.Errorf("%d files are in %v", sum, rows)
	}
}

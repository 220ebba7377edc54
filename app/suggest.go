package app

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/text"
	"sextant/prefs"
)

// Suggestion is a folder that holds repositories.
type Suggestion struct {
	Folder       string
	Repositories int
}

const (
	maxSuggestions = 4
	// searchDepth reaches ~/src/HOST/OWNER/NAME.
	searchDepth = 3
	// maxVisits bounds the folders that are listed under each candidate.
	maxVisits = 300
)

// unsuggested hold what others wrote, or no code. macOS also asks the user before Documents or Desktop is read.
func unsuggested(goos string) []string {
	names := []string{"Downloads", "Library", "AppData", "Applications", "Pictures", "Music", "Movies", "Videos", "snap", "node_modules"}
	if goos == "darwin" {
		names = append(names, "Documents", "Desktop")
	}
	return names
}

// SuggestFolders returns the folders in the home folder that hold the most repositories and are not trusted yet.
func SuggestFolders(settings prefs.Settings) (found []Suggestion) {
	for _, folder := range subfolders(prefs.Expand("~")) {
		if slices.Contains(unsuggested(runtime.GOOS), filepath.Base(folder)) || coveringFolder(settings, text.Canonical(folder)) != "" {
			continue
		}
		if repositories := CountRepositories(folder); repositories > 0 {
			found = append(found, Suggestion{folder, repositories})
		}
	}
	slices.SortStableFunc(found, func(a, b Suggestion) int { return cmp.Compare(b.Repositories, a.Repositories) })
	return found[:min(len(found), maxSuggestions)]
}

// CountRepositories returns how many git repositories a folder holds. One that is a repository holds just itself.
func CountRepositories(folder string) (count int) {
	level, visits := []string{prefs.Expand(folder)}, 0
	for range searchDepth + 1 {
		var next []string
		for _, dir := range level {
			if text.Exists(filepath.Join(dir, ".git")) {
				count++
			} else if visits < maxVisits {
				visits++
				next = append(next, subfolders(dir)...)
			}
		}
		level = next
	}
	return count
}

func subfolders(dir string) (folders []string) {
	entries, _ := os.ReadDir(dir) // One that cannot be read suggests nothing.
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}

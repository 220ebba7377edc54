package golang

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// shadowWorkspace copies the project's go.work file to dataDir and has its build use
// the copy. The go command writes go.work.sum beside that file whenever it loads
// packages, and no flag prevents that. It returns the copy, or "" if it made none.
func (l *layout) shadowWorkspace(dataDir string) (string, error) {
	workspaces := slices.DeleteFunc(slices.Clone(l.builds), func(b *build) bool { return !b.isWorkspace() })
	if len(workspaces) != 1 {
		return "", nil // gopls takes one GOWORK for all its folders.
	}
	b := workspaces[0]
	base := filepath.Dir(b.file)
	content, _ := os.ReadFile(b.file) // The go command reports a file that cannot be read.
	parsed, err := modfile.ParseWork(b.file, content, keepVersion)
	if err != nil || exists(filepath.Join(base, "vendor", "modules.txt")) {
		return "", nil // Neither a malformed nor a vendored workspace records checksums.
	}
	anchor := func(line *modfile.Line, dir string) {
		if !filepath.IsAbs(dir) {
			line.Token[len(line.Token)-1] = modfile.AutoQuote(filepath.Join(base, dir))
		}
	}
	for _, use := range parsed.Use {
		anchor(use.Syntax, use.Path)
	}
	for _, replacement := range parsed.Replace {
		if replacement.New.Version == "" {
			anchor(replacement.Syntax, replacement.New.Path)
		}
	}
	b.shadow = filepath.Join(dataDir, "go.work")
	// Without checksums of the user's, those of the last run save looking them up again.
	sums, err := os.ReadFile(b.file + ".sum")
	if err == nil {
		err = os.WriteFile(b.shadow+".sum", sums, 0o600)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return b.shadow, errors.Join(err, os.WriteFile(b.shadow, modfile.Format(parsed.Syntax), 0o600))
}

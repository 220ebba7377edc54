package golang

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"sextant/internal/text"
)

// copyWorkFile copies a build's go.work file to dataDir, and has the build use the copy.
// The go command writes go.work.sum beside that file whenever it loads packages,
// and no flag prevents that.
func (b *build) copyWorkFile(dataDir string) error {
	if b.parts != nil {
		return b.writeJoined(dataDir)
	}
	if !b.isWorkspace() {
		return nil
	}
	base := filepath.Dir(b.file)
	content, _ := os.ReadFile(b.file) // The go command reports a file that cannot be read.
	parsed, err := modfile.ParseWork(b.file, content, keepVersion)
	if err != nil || text.Exists(filepath.Join(base, "vendor", "modules.txt")) {
		return nil // Neither a malformed nor a vendored workspace records checksums.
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
	b.workCopy = filepath.Join(dataDir, fmt.Sprintf("%x.work", crc32.ChecksumIEEE([]byte(b.file))))
	// Without checksums of the user's, those of the last run save looking them up again.
	sums, err := os.ReadFile(b.file + ".sum")
	if err == nil {
		err = os.WriteFile(b.workCopy+".sum", sums, 0o600)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, os.WriteFile(b.workCopy, modfile.Format(parsed.Syntax), 0o600))
}

// gowork is the value of GOWORK under which the go command sees the build.
func (b *build) gowork() string {
	if !b.isWorkspace() {
		return "off"
	}
	return cmp.Or(b.workCopy, b.file)
}

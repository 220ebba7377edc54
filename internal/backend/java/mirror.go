package java

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/text"
)

// writeMirror brings the copies from one snapshot to the next, and returns the
// workspace paths that it wrote or removed. Copies are UTF-8 with no byte order mark.
func (e *engine) writeMirror(old, next *snapshot) ([]string, error) {
	touched := []string{}
	before := old.originals
	after := next.originals
	if next.layout == old.layout {
		// No copy comes or goes, so the cost can follow the change.
		before, after = nil, map[string]string{}
		for _, original := range next.rescanned {
			if at := next.places[original]; at != nil {
				for _, copied := range at.copies {
					after[copied] = original
				}
			}
		}
	}
	for copied := range before {
		if next.originals[copied] == "" {
			touched = append(touched, copied)
			if err := e.removeCopy(copied); err != nil {
				return nil, err
			}
		}
	}
	for copied, original := range after {
		charset := next.places[original].charset
		if old.originals[copied] == original && old.Lookup(original) == next.Lookup(original) &&
			old.places[original].charset == charset {
			continue
		}
		content := ""
		// A file that has just gone is among the next changes.
		if document, err := e.options.Disk.ReadFile(original, charset); err == nil {
			content = document.Text
		}
		touched = append(touched, copied)
		target := filepath.Join(e.mirror, copied)
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(target, []byte(content), 0o600); err != nil {
			return nil, err
		}
		if next.Lookup(original).usesLombok {
			err := os.WriteFile(filepath.Join(filepath.Dir(target), lombokConfig), e.lombokSettings(filepath.Dir(original)), 0o600)
			if err != nil {
				return nil, err
			}
		}
	}
	return touched, nil
}

// removeCopy removes the folders that it empties too, as each is a package to the compiler.
func (e *engine) removeCopy(copied string) error {
	if err := os.Remove(filepath.Join(e.mirror, copied)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(copied); strings.Count(dir, "/") > 2; dir = path.Dir(dir) {
		folder := filepath.Join(e.mirror, dir)
		if entries, _ := os.ReadDir(folder); len(entries) > 1 || len(entries) == 1 && entries[0].Name() != lombokConfig {
			break
		}
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
	}
	return nil
}

const lombokConfig = "lombok.config"

var stopsBubbling = regexp.MustCompile(`(?mi)^\s*config\.stopBubbling\s*=\s*true`)

// lombokSettings joins the settings that Lombok would gather for a folder.
func (e *engine) lombokSettings(dir string) []byte {
	settings := []byte("\nconfig.stopBubbling = true\n")
	top := e.options.Folders().Of(dir)
	for ; text.Within(top, dir); dir = filepath.Dir(dir) {
		content, _ := os.ReadFile(filepath.Join(dir, lombokConfig))
		settings = append(append(content, '\n'), settings...)
		if stopsBubbling.Match(content) || dir == top {
			break
		}
	}
	return settings
}

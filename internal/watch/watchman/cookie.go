package watchman

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoCookieFolder means that Watchman would write its cookies among the sources, where they trip up git and other
// tools. A cookie is the file whose event shows a query that all earlier events have arrived.
var ErrNoCookieFolder = errors.New("there is no version control folder for Watchman's cookies")

// IsCookie reports whether a file is a cookie. Watchman does not report that its own have gone.
func IsCookie(path string) bool { return strings.HasPrefix(filepath.Base(path), ".watchman-cookie-") }

// A config is a root's .watchmanconfig.
type config struct {
	Dirs []string `json:"ignore_dirs"`
	VCS  []string `json:"ignore_vcs"`
}

// cookieFolder returns the folder that Watchman chooses: the first of version control that it does not ignore entirely.
func (c config) cookieFolder(root string) (string, error) {
	names := c.VCS
	if names == nil {
		names = []string{".git", ".svn", ".hg"}
	}
	for _, name := range names {
		if dir := filepath.Join(root, name); isFolder(dir) && !slices.Contains(c.Dirs, name) {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s: %w", root, ErrNoCookieFolder)
}

// isFolder follows no link, and neither does Watchman.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

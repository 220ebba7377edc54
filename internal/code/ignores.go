package code

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/git-pkgs/gitignore"

	"sextant/internal/text"
)

// ignores are the ignore rules of one repository, as far as they have been read.
type ignores struct {
	top     string
	matcher *gitignore.Matcher
}

// repositoryIgnores starts the rules at the top of a repository. Given a root, the
// library would run git, and only package proc starts processes.
func repositoryIgnores(top string) ignores {
	rules := ignores{top, gitignore.New("")}
	rules.read(filepath.Join(top, ".git", "info", "exclude"), top)
	return rules
}

// inheritedIgnores returns the rules of the folders above a project, up to the top of
// its repository. A repository that ignores the whole project has no say in it.
func inheritedIgnores(root string) ignores {
	var above []string
	for dir := root; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		above = append(above, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
			continue
		}
		rules := repositoryIgnores(dir)
		for _, parent := range slices.Backward(above) {
			rules.read(filepath.Join(parent, ".gitignore"), parent)
		}
		if !rules.match(root, true) {
			return rules
		}
		break
	}
	return repositoryIgnores(root)
}

// read adds the rules of a file for a folder. Like git, it follows no link, and passes over what it cannot read.
func (i ignores) read(file, dir string) {
	if !isFile(file) {
		return
	}
	if content, err := os.ReadFile(file); err == nil {
		content = bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
		i.matcher.AddPatterns(content, path.Clean("/" + text.Relative(i.top, dir))[1:])
	}
}

func (i ignores) match(file string, isDir bool) bool {
	return i.matcher.MatchPath(text.Relative(i.top, file), isDir)
}

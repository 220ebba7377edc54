package git

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/git-pkgs/gitignore"

	"sextant/internal/text"
)

// Ignores tells which paths of a project git ignores. It reads each ignore file when it is first needed,
// and is safe for concurrent use.
type Ignores struct {
	folders text.Folders

	mu   sync.Mutex // Guards the fields below.
	dirs map[string]dirRules
	// read has each ignore file that was looked for, as it was then, or nil if it was absent.
	read map[string]fs.FileInfo
}

// dirRules are the rules that apply inside one folder.
type dirRules struct {
	top     string
	matcher *gitignore.Matcher
	// ignored is set if the folder itself is.
	ignored bool
}

// NewIgnores returns the rules for a project's folders.
func NewIgnores(folders text.Folders) *Ignores {
	return &Ignores{folders: folders, dirs: map[string]dirRules{}, read: map[string]fs.FileInfo{}}
}

// Match reports whether git ignores a path, or a folder above it.
func (i *Ignores) Match(file string, isDir bool) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if !i.folders.Contain(file) || slices.Contains(i.folders, file) {
		return false
	}
	return i.rulesIn(filepath.Dir(file)).match(file, isDir)
}

// Outdated reports whether an ignore file has changed since it was read.
func (i *Ignores) Outdated() bool { return i.OutdatedExcept(func(string) bool { return false }) }

// OutdatedExcept is Outdated for a caller who knows that some of the files, present or absent, are unchanged.
func (i *Ignores) OutdatedExcept(unchanged func(file string) bool) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	for file, before := range i.read {
		if unchanged(file) {
			continue
		}
		now, _ := os.Lstat(file) // It is nil for a file that is absent.
		if (now == nil) != (before == nil) {
			return true
		}
		if now != nil && (now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())) {
			return true
		}
	}
	return false
}

func (r dirRules) match(file string, isDir bool) bool {
	return r.ignored || r.matcher.MatchPath(text.Relative(r.top, file), isDir)
}

func (i *Ignores) rulesIn(dir string) dirRules {
	rules, known := i.dirs[dir]
	if known {
		return rules
	}
	isRoot := slices.Contains(i.folders, dir)
	if !isRoot {
		rules = i.rulesIn(filepath.Dir(dir))
		rules.ignored = rules.match(dir, true)
	}
	switch {
	case rules.ignored:
	case IsTop(dir):
		rules = i.repositoryRules(dir)
	case isRoot:
		rules = i.inheritedRules(dir)
	}
	if !rules.ignored {
		i.add(rules, filepath.Join(dir, ".gitignore"), dir)
	}
	i.dirs[dir] = rules
	return rules
}

// repositoryRules starts the rules at the top of a repository. Given a root, the
// library would run git, and only package proc starts processes.
func (i *Ignores) repositoryRules(top string) dirRules {
	rules := dirRules{top: top, matcher: gitignore.New("")}
	i.add(rules, filepath.Join(top, ".git", "info", "exclude"), top)
	return rules
}

// inheritedRules returns the rules of the folders above a project, up to the top of
// its repository. A repository that ignores the whole project has no say in it.
func (i *Ignores) inheritedRules(root string) dirRules {
	top := Top(root)
	if top == "" {
		return i.repositoryRules(root)
	}
	var above []string
	for dir := root; dir != top; dir = filepath.Dir(dir) {
		above = append(above, filepath.Dir(dir))
	}
	rules := i.repositoryRules(top)
	for _, parent := range slices.Backward(above) {
		i.add(rules, filepath.Join(parent, ".gitignore"), parent)
	}
	if rules.match(root, true) {
		return i.repositoryRules(root)
	}
	return rules
}

// add adds the rules of a file for a folder. Like git, it follows no link, and skips what it cannot read.
func (i *Ignores) add(rules dirRules, file, dir string) {
	info, err := os.Lstat(file)
	i.read[file] = info
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	if content, err := os.ReadFile(file); err == nil {
		content = bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
		rules.matcher.AddPatterns(content, path.Clean("/" + text.Relative(rules.top, dir))[1:])
	}
}

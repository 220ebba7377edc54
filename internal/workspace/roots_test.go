package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// scratchHome makes a home folder with the files, given as names and contents.
func scratchHome(t *testing.T, files ...string) string {
	t.Helper()
	home := text.Canonical(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for i := 0; i < len(files); i += 2 {
		write(t, filepath.Join(home, files[i]), files[i+1])
	}
	return home
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newWorkspace(t *testing.T, cache string, config Config, languages ...lang.Language) *Workspace {
	w := New(Options{Languages: languages, CacheDir: cache, Watch: watch.Scan})
	t.Cleanup(w.Close)
	w.Configure(config)
	return w
}

func TestTheRootIsTheNearestRepositoryOrAddedProjectElseTheOutermostMarker(t *testing.T) {
	home := scratchHome(t,
		".git/HEAD", "", "package.json", "", "loose/a.py", "",
		"repo/.git/HEAD", "", "repo/web/package.json", "", "repo/added/a.py", "", "repo/inner/.git/HEAD", "", "repo/inner/a.py", "",
		"plain/Gemfile", "", "plain/web/composer.json", "",
	)
	w := newWorkspace(t, t.TempDir(), Config{Projects: []string{"~/repo/added"}, TrustedFolders: []string{"~"}})
	for path, root := range map[string]string{
		"repo/web/*.js": "repo", "repo/added/a.py": "repo/added", "repo/inner/a.py": "repo/inner", "plain/web/composer.json": "plain",
	} {
		project, err := w.Resolve(t.Context(), Selector{Paths: []string{filepath.Join(home, path)}})
		if err != nil || project.Root != filepath.Join(home, root) {
			t.Errorf("%s is in %+v, %v; want %s", path, project, err, root)
		}
	}
	// The home folder is a repository and has a marker, and still is no project.
	if _, err := w.Resolve(t.Context(), Selector{Project: "~/loose/a.py"}); !fault.Is(err, fault.OutsideProject) {
		t.Errorf("a loose file gave %v", err)
	}
	for _, dir := range []string{home, string(filepath.Separator), "~/package.json"} {
		if _, err := CheckRoot(dir); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%s as a project gave %v", dir, err)
		}
	}
}

func TestOnlyAWorktreeThatTheRepositoryKnowsSharesItsTrust(t *testing.T) {
	home := scratchHome(t,
		"repo/.git/worktrees/x/commondir", "../..\n", "repo/.git/worktrees/x/gitdir", "../../../../tree/.git\n",
		"tree/.git", "gitdir: ../repo/.git/worktrees/x\n",
		"copy/.git", "gitdir: ../repo/.git/worktrees/x\n",
		"repository/.git/HEAD", "",
	)
	var refused []string
	w := New(Options{CacheDir: t.TempDir(), OnUntrusted: func(root string) { refused = append(refused, root) }})
	defer w.Close()
	w.Configure(Config{TrustedFolders: []string{"~/repo"}})
	if _, err := w.Resolve(t.Context(), Selector{Project: "~/tree"}); err != nil {
		t.Error(err)
	}
	for i, name := range []string{"copy", "repository"} {
		_, err := w.Resolve(t.Context(), Selector{Project: "~/" + name})
		if !fault.Is(err, fault.Untrusted) || len(refused) != i+1 || refused[i] != filepath.Join(home, name) {
			t.Errorf("%s gave %v, and the user was asked about %q", name, err, refused)
		}
	}
}

func TestAPathThatDoesNotExistSelectsNoEnclosingProject(t *testing.T) {
	home := scratchHome(t,
		"repo/.git/HEAD", "", "repo/a.py", "", "repo/.claude/worktrees/emptied/node_modules/a.js", "",
		"repo/.git/worktrees/listed/gitdir", "../../../listed/.git\n",
		"repo/seen/.git/HEAD", "", "beside/.git/HEAD", "",
	)
	w := newWorkspace(t, t.TempDir(), Config{Projects: []string{"~/repo"}, TrustedFolders: []string{"~"}})
	for _, dir := range []string{"repo/seen", "beside"} {
		_, err := w.Resolve(t.Context(), Selector{Project: "~/" + dir})
		if err = errors.Join(err, os.RemoveAll(filepath.Join(home, dir))); err != nil {
			t.Fatal(err)
		}
	}
	roots := func(root string) func(context.Context) []string {
		return func(context.Context) []string { return []string{root} }
	}
	removed := []string{"repo/.claude/worktrees/feat", "repo/.claude/worktrees/emptied", "repo/listed", "repo/seen", "beside"}
	for _, dir := range append(removed, "repo/never") {
		path := filepath.Join(home, dir)
		selectors := []Selector{
			{Project: path}, {Project: text.URI(path)}, {Paths: []string{path + "/a.py"}}, {Paths: []string{path + "/**/*.py"}},
			{Roots: roots(text.URI(path))},
		}
		if slices.Contains(removed, dir) {
			fresh := []string{path + "/new.py"}
			selectors = append(selectors, Selector{NewPaths: fresh}, Selector{Project: "repo", NewPaths: fresh},
				Selector{Paths: []string{filepath.Join(home, "repo/a.py")}, NewPaths: fresh})
		}
		for i, selector := range selectors {
			if project, err := w.Resolve(t.Context(), selector); !fault.Is(err, fault.NotFound) {
				t.Errorf("selector %d for %s gave %v, %v", i, dir, project != nil, err)
			}
		}
	}
	if _, err := w.Resolve(t.Context(), Selector{Project: "/repo/never"}); !fault.Is(err, fault.NotFound) {
		t.Errorf("a path by the project's name gave %v", err)
	}
	for i, selector := range []Selector{
		{Project: "/repo/a.py"}, {NewPaths: []string{filepath.Join(home, "repo/new/new.py")}, Writes: true}, {Roots: roots("/in/a/container")},
	} {
		if project, err := w.Resolve(t.Context(), selector); err != nil || project.Root != filepath.Join(home, "repo") {
			t.Errorf("selector %d gave %v", i, err)
		}
	}
}

// Where the disk heeds case, links stand in for the other spellings.
func TestEverySpellingOfAFolderOrAFileIsTheSameOne(t *testing.T) {
	home := scratchHome(t, "Code/app/.git/HEAD", "", "Code/app/Caf\u00e9/a.py", "")
	for spelling, stored := range map[string]string{"code": "Code", "Code/app/cafe\u0301": "Caf\u00e9"} {
		if err := os.Symlink(stored, filepath.Join(home, spelling)); err != nil && !exists(filepath.Join(home, spelling)) {
			t.Fatal(err)
		}
	}
	w := newWorkspace(t, t.TempDir(), Config{TrustedFolders: []string{"~/code"}})
	project, err := w.Resolve(t.Context(), Selector{Project: filepath.Join(home, "code", "app")})
	if err != nil || project.Root != filepath.Join(home, "Code", "app") {
		t.Fatalf("the project is %+v, %v", project, err)
	}
	if file, err := project.File("cafe\u0301/a.py"); err != nil || text.Relative(project.Root, file.Path) != "Caf\u00e9/a.py" {
		t.Errorf("the file is %+v, %v", file, err)
	}
	for written, want := range map[string]string{
		"cafe\u0301/": "Caf\u00e9/", "./cafe\u0301/**/*.py": "Caf\u00e9/**/*.py", "Other/*.PY": "Other/*.PY", "": "",
	} {
		if got := project.Pattern(written); got != want {
			t.Errorf("the pattern %+q is %+q; want %+q", written, got, want)
		}
	}
}

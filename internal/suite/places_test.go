package suite

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/watch"
	"sextant/internal/workspace"
)

func (f *fixture) wantFault(code fault.Code, tool string, given arguments) answer {
	f.t.Helper()
	a := f.callAs(f.client, tool, given)
	if a.Error == nil || a.Error.Code != code {
		f.t.Fatalf("%s %v gave %s; want the error %s", tool, given, a.text, code)
	}
	return a
}

// stamps describes every file in the test's folder, to show that none was touched.
func (f *fixture) stamps() map[string]watch.Stamp {
	stamps := map[string]watch.Stamp{}
	f.check(filepath.WalkDir(f.work, func(path string, _ fs.DirEntry, err error) error {
		stamps[path] = watch.StampOf(path)
		return err
	}))
	return stamps
}

func TestAProjectWithAnAwkwardNameAndLinksIsServedAndLeftAlone(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, filepath.Join("My Projects", "café #1 100%"))
		alias := filepath.Join(f.work, "alias")
		f.check(os.Symlink(f.root, alias))
		f.workspace.Configure(workspace.Config{Projects: []string{alias, f.root}})
		f.check(os.Symlink("nowhere", f.path("dangling")))
		f.check(os.Symlink("an editor's lock", f.path(filepath.Join(filepath.Dir(s.caller), ".#"+filepath.Base(s.caller)))))
		f.check(os.Symlink("..", f.path(filepath.Join(filepath.Dir(s.caller), "up"))))
		before := f.stamps()

		s.wantUses(f, s.uses)
		for _, path := range []string{filepath.Join(alias, s.caller), text.URI(f.path(s.caller))} {
			if a := f.call("get_outline", arguments{"path": path}); a.Root != f.root || a.Total == 0 {
				t.Errorf("the outline of %s is %s", path, a.text)
			}
		}
		if a := f.call("list_projects", nil); a.Total != 1 {
			t.Errorf("want one project; got %s", a.text)
		}
		f.wantErrors()
		if after := f.stamps(); !maps.Equal(before, after) {
			t.Errorf("the files were\n%v\nand are\n%v", before, after)
		}
		whole := f.tree()
		f.call("undo", arguments{"undoId": s.wantRenamed(f, alias).UndoID})
		f.expectTree(whole, "after a rename and its undo")
		f.replace(s.declaration, s.valid, s.broken)
		f.wantErrors(s.caller)
	})
}

func TestLinksThatLeadOutOfTheProjectAreGapsAndAreNotRead(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		const secret = "// Not for agents.\n"
		file, content := s.newCaller(1)
		outside := filepath.Join(f.work, "outside", filepath.Base(file))
		f.write(outside, strings.ReplaceAll(content, "\n", " "+secret))
		f.check(os.MkdirAll(filepath.Dir(f.path(file)), 0o750))
		f.check(os.Symlink(outside, f.path(file)))
		f.check(os.Symlink(filepath.Dir(outside), f.path("folder")))

		for _, path := range []string{file, f.path(file), filepath.Join("folder", filepath.Base(file)), outside} {
			f.wantFault(fault.OutsideProject, "get_source", arguments{"path": path})
		}
		a := f.call("find_references", arguments{"symbol": s.symbol, "contextLines": 2})
		if a.Total != s.uses || a.Complete || strings.Contains(a.text, "Not for agents") {
			t.Errorf("want %d references and the links as gaps; got %s", s.uses, a.text)
		}
		before := f.read(outside)
		renaming, _ := s.renaming()
		renaming["force"] = true
		if a := f.call("rename", renaming); a.Complete || strings.Contains(a.text, "Not for agents") || f.read(outside) != before {
			t.Errorf("want the links as gaps, and what they lead to unchanged; got %s", a.text)
		}
		f.replace(s.declaration, s.valid, s.broken)
		if a := f.call("get_problems", nil); a.Complete || strings.Contains(a.text, "Not for agents") {
			t.Errorf("want the links as gaps; got %s", a.text)
		}
	})
}

func TestAWorktreeInsideTheProjectIsAProjectOfItsOwn(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		f.commit()
		s.wantUses(f, s.uses)
		for _, folder := range []string{".worktrees/x", "trees/y"} {
			f.run("git", "worktree", "add", "-q", folder)
			f.replace(filepath.Join(folder, s.declaration), s.valid, s.broken)
		}
		if a := f.call("find_definition", arguments{"symbol": s.symbol}); a.Total != 1 || a.Definitions[0].Path != s.declaration {
			t.Errorf("want one definition; got %s", a.text)
		}
		s.wantUses(f, s.uses)
		f.wantErrors()
		f.wantFault(fault.OutsideProject, "get_outline", arguments{"path": "trees/y/" + s.caller})

		// It is trusted because its repository is.
		worktree := f.path(".worktrees/x")
		a := f.call("get_problems", arguments{"project": worktree})
		if a.Root != worktree || a.Total == 0 ||
			a.Problems[0].Path != s.caller {
			t.Errorf("want the worktree's own errors; got %s", a.text)
		}

		f.replace(filepath.Join(worktree, s.declaration), s.broken, s.valid)
		before := f.tree()
		renaming, _ := s.renaming()
		f.wantFault(fault.Ambiguous, "rename", renaming)
		for project, prefix := range map[string]string{worktree: "shop/.worktrees/x/", f.root: "shop/"} {
			edited, want := s.wantRenamed(f, project), maps.Clone(before)
			for _, file := range []string{prefix + s.declaration, prefix + s.caller} {
				want[file] = f.tree()[file]
			}
			f.expectTree(want, "in a rename in "+project)
			f.call("undo", arguments{"undoId": edited.UndoID})
		}
	})
}

func TestARepositoryThatIsNotTrustedIsNotOpened(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		f.commit()
		f.workspace.Configure(workspace.Config{})
		file := f.path(s.caller)
		for tool, given := range map[string]arguments{
			"list_projects": {"project": f.root}, "get_problems": {"project": f.root}, "search_symbols": {"query": "*", "paths": file},
			"get_outline": {"path": file}, "get_source": {"path": text.URI(file)}, "find_definition": {"path": file, "symbol": s.symbol},
			"find_references": {"project": file, "symbol": s.symbol}, "get_type_hierarchy": {"path": file, "line": 1, "column": 1},
		} {
			if a := f.wantFault(fault.Untrusted, tool, given); !strings.Contains(a.Error.Hint, "sextant trust "+f.root) {
				t.Errorf("the hint of %s is %q", tool, a.Error.Hint)
			}
		}
		if opened := f.workspace.Status(); len(opened) > 0 {
			t.Errorf("it opened %+v", opened)
		}
		f.workspace.Configure(workspace.Config{TrustedFolders: []string{f.work}})
		f.call("list_projects", arguments{"project": file})
		s.wantUses(f, s.uses)
	})
}

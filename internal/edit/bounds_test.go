package edit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/fault"
)

func guardedBench(t *testing.T) *bench {
	return newBench(
		t,
		"a.txt",
		"a",
		"sub/b.txt",
		"b",
		"../outside/x.txt",
		"x",
		"../café #1 too/x.txt",
		"x",
		".git/config",
		"c",
		"vendor/lib/.git/config",
		"c",
		"tree/x.txt",
		"x",
		"out",
		"->../outside",
		"out.txt",
		"->../outside/x.txt",
		"dangling.txt",
		"->../outside/new.txt",
		"git",
		"->.git",
		"config",
		"->.git/config",
		"sub/up",
		"->..",
	)
}

func TestNoPathLeadsAnEditOutOfTheProjectOrIntoGit(t *testing.T) {
	b := guardedBench(t)
	before := b.tree()
	steps := map[string]func(*Plan, string) error{
		"rewrite":   func(p *Plan, path string) error { return p.Rewrite(path, "new") },
		"edit":      func(p *Plan, path string) error { return p.EditAll(Spans{path: {{Text: "new"}}}) },
		"create":    func(p *Plan, path string) error { return p.Create(path+".new", "new") },
		"delete":    func(p *Plan, path string) error { return p.Delete(path) },
		"move from": func(p *Plan, path string) error { return p.Move(path, b.path("moved")) },
		"move to":   func(p *Plan, path string) error { return p.Move(b.path("a.txt"), path+".new") },
	}
	for _, name := range []string{
		"../outside/x.txt", "sub/../../outside/x.txt", "../café #1 too/x.txt", "out/x.txt", "sub/up/out/x.txt", "tree/x.txt",
		".git/config", ".GIT/config", ".git./config", "git~1/config", "git/config",
		"sub/up/.git/config", "vendor/lib/.git/config", "sub/.git/hooks/pre-commit",
	} {
		for what, step := range steps {
			plan := NewPlan(Bounds{Root: b.root, IsOtherProject: func(dir string) bool { return dir == b.path("tree") }}, nil)
			if err := step(plan, b.root+"/"+name); !fault.Is(err, fault.OutsideProject) {
				t.Errorf("%s %s gave %v", what, name, err)
			}
		}
	}
	for _, link := range []string{"out.txt", "config"} {
		wantFault(t, b.plan().Rewrite(b.path(link), "new"), fault.OutsideProject, "")
	}
	wantFault(t, b.plan().Create(b.path("dangling.txt"), "new"), fault.Conflict, "already exists")
	wantFault(t, b.plan().Create(b.path("sub/.git"), "gitdir: elsewhere"), fault.OutsideProject, "git's own data")
	wantFault(t, b.plan().Delete(b.path("vendor")), fault.OutsideProject, "git's own data")
	wantFault(t, b.plan().Delete(b.root), fault.InvalidArgument, "the project's own folder")
	wantFault(t, b.plan().Move(b.root, b.path("sub/all")), fault.InvalidArgument, "the project's own folder")
	b.expect(before, "after planning")
}

func TestGitsDataIsSparedWhereALinkNamesIt(t *testing.T) {
	b := newBench(t, "store/config", "c", ".git", "->store")
	wantFault(t, b.plan().Rewrite(b.path("store/config"), "new"), fault.OutsideProject, "git's own data")
}

func TestALinkIsDeletedWithoutWhatItLeadsTo(t *testing.T) {
	b := guardedBench(t)
	want, plan := b.tree(), b.plan()
	for _, link := range []string{"out", "out.txt", "git"} {
		b.check(plan.Delete(b.path(link)))
		delete(want, filepath.Base(b.root)+"/"+link)
	}
	b.mustApply(b.finish(plan))
	b.expect(want, "after the edit")
}

func TestAFolderThatBecomesALinkAtAnyStepLeadsNoWriteOutside(t *testing.T) {
	for _, target := range []string{"../outside", ".git"} {
		for n, swapped := 0, true; swapped; n++ {
			b := newBench(t, "sub/b.txt", "b", target+"/b.txt", "b")
			e := b.rewriting("sub/b.txt", "new")
			steps, before := 0, b.tree()
			swapped = false
			swap := func() error {
				steps++
				if steps == n+1 {
					swapped = true
					b.check(os.Rename(b.path("sub"), b.path("aside")))
					b.put("sub", "->"+target)
				}
				// Not even for a moment may a file appear there.
				if entries, _ := os.ReadDir(b.path(target)); len(entries) != 1 {
					t.Errorf("with a link from step %d on, %s has %v", n, target, entries)
				}
				return nil
			}
			b.journal.step = swap
			b.check(swap())
			_, _ = b.apply(e) // It succeeds if the link comes after its last write.
			for path, state := range b.tree() {
				if strings.Contains(path, filepath.Base(target)) && before[path] != state {
					t.Errorf("with a link from step %d on, %s is %q", n, path, state)
				}
			}
		}
	}
}

func TestARecordThatNamesAPlaceOutsideWritesNothing(t *testing.T) {
	for _, path := range []string{"../outside/x.txt", "out/x.txt", ".git/config"} {
		b := guardedBench(t)
		before := b.tree()
		content := map[bool]string{true: "Yw==", false: "eA=="}[path == ".git/config"]
		record := `{"version":1,"root":%s,"changes":[{"path":"` + path + `",` +
			`"before":{"kind":"file","content":"bmV3"},"after":{"kind":"file","content":"` + content + `"}}]}`
		b.store("uone", pending, record)
		b.store("utwo", applied, record)
		b.restart()
		e, err := b.journal.Find("utwo")
		b.check(err)
		_, err = b.apply(e.Inverse())
		wantFault(t, err, fault.OutsideProject, "")
		b.expect(before, "with a record of "+path)
	}
}

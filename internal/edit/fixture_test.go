package edit

import (
	"context"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sextant/internal/fault"
	"sextant/internal/text"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// A bench is a project with a folder beside it, and a journal.
type bench struct {
	t failer
	// work holds root and its neighbours, and not the journal.
	work, root string
	journal    *Journal
}

// newBench takes pairs of a path and its content. Content that begins with "->" is a link's target.
func newBench(t failer, files ...string) *bench {
	t.Helper()
	scratch, err := os.MkdirTemp("", "edit-")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	b := benchIn(t, text.Canonical(scratch))
	b.check(os.MkdirAll(b.root, 0o750))
	for pair := range slices.Chunk(files, 2) {
		b.put(pair[0], pair[1])
	}
	return b
}

func benchIn(t failer, scratch string) *bench {
	work := filepath.Join(scratch, "work")
	return &bench{
		t:       t,
		work:    work,
		root:    filepath.Join(work, "café #1"),
		journal: NewJournal(filepath.Join(scratch, "journal"), slog.New(slog.DiscardHandler)),
	}
}

func (b *bench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("%v", err)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.root, name) }

func (b *bench) put(name, content string) {
	b.t.Helper()
	b.check(os.MkdirAll(filepath.Dir(b.path(name)), 0o750))
	if target, isLink := strings.CutPrefix(content, "->"); isLink {
		b.check(os.Symlink(target, b.path(name)))
	} else {
		b.check(os.WriteFile(b.path(name), []byte(content), 0o600))
	}
}

func (b *bench) read(name string) string {
	b.t.Helper()
	content, err := os.ReadFile(b.path(name))
	b.check(err)
	return string(content)
}

func (b *bench) plan() *Plan { return NewPlan(Bounds{Root: b.root}, nil) }

func (b *bench) finish(plan *Plan) Edit {
	b.t.Helper()
	e, err := plan.Finish()
	b.check(err)
	return e
}

func (b *bench) apply(e Edit) (id string, err error) {
	tx, err := b.journal.Begin(context.Background(), b.root)
	if err != nil {
		return "", err
	}
	defer tx.End()
	if _, err := tx.Write(e); err != nil {
		return "", err
	}
	return tx.Commit()
}

func (b *bench) mustApply(e Edit) string {
	b.t.Helper()
	id, err := b.apply(e)
	b.check(err)
	return id
}

func (b *bench) undo(id string) {
	b.t.Helper()
	applied, err := b.journal.Find(id)
	b.check(err)
	b.mustApply(applied.Inverse())
}

// restart does what the next start of Sextant does.
func (b *bench) restart() {
	b.journal = NewJournal(b.journal.dir, b.journal.log)
	b.journal.Recover()
}

// A tree is the mode and the bytes of all that is in the work folder, by path.
type tree map[string]string

func (b *bench) tree() tree {
	b.t.Helper()
	all := tree{}
	b.check(filepath.WalkDir(b.work, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			raw, err := os.ReadFile(path)
			b.check(err)
			content = string(raw)
		}
		all[text.Relative(b.work, path)] = info.Mode().String() + " " + content
		return nil
	}))
	return all
}

func (b *bench) expect(want tree, when string) {
	b.t.Helper()
	got := b.tree()
	paths := slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if got[path] != want[path] {
			b.t.Errorf("%s, %s is %q; want %q", when, path, got[path], want[path])
		}
	}
}

func wantFault(t *testing.T, err error, code fault.Code, mention string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v; want %s with %q", err, code, mention)
	}
}

func diffOf(e Edit) string {
	diff, _ := e.Diff(maxPlanSize)
	return diff
}

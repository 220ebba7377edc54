package edit

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sextant/internal/fault"
)

func TestAFileKeepsItsForm(t *testing.T) {
	for _, c := range []struct{ raw, charset, text, want string }{
		{"a\r\nb\r\n", "", "a\nnew\nb\n", "a\r\nnew\r\nb\r\n"},
		{"a\nb\n", "", "a\r\nnew\r\nb\r\n", "a\nnew\nb\n"},
		{"a\rb\r", "", "a\nnew\nb\n", "a\rnew\rb\r"},
		{"a\r\nb\nc\r\nd\r\n", "", "a\nB\nc\nnew\nd\n", "a\r\nB\nc\r\nnew\r\nd\r\n"},
		{"\xEF\xBB\xBFa", "", "é", "\xEF\xBB\xBFé"},
		{"\xFF\xFEa\x00", "", "aé", "\xFF\xFEa\x00\xE9\x00"},
		{"a", "ISO-8859-1", "aé", "a\xE9"},
		{"caf\xE9", "", "café €", "caf\xE9 \x80"},
		{"\xF0\x9F\x98 old", "", "\uFFFD new", "\xF0\x9F\x98 new"},
	} {
		b := newBench(t, "a.txt", c.raw, "link", "->a.txt")
		b.check(os.Chmod(b.path("a.txt"), 0o751)) //nolint:gosec // An unusual mode is the point.
		plan := NewPlan(Bounds{Root: b.root}, func(string) string { return c.charset })
		b.check(plan.Rewrite(b.path("link"), c.text))
		b.mustApply(b.finish(plan))
		if got := b.tree(); got["café #1/a.txt"] != "-rwxr-x--x "+c.want || !strings.HasSuffix(got["café #1/link"], " a.txt") {
			t.Errorf("%q became %q; want %q", c.raw, got, c.want)
		}
	}
}

func TestAStepThatCannotBeTakenSaysWhy(t *testing.T) {
	b := newBench(t, "a.txt", "text", "latin.txt", "caf\xE9", "sub/b.txt", "b")
	a := b.path("a.txt")
	wantFault(t, b.plan().Rewrite(b.path("latin.txt"), "café 😀"), fault.InvalidArgument, "cannot represent '😀'")
	wantFault(t, b.plan().Rewrite(b.path("none.txt"), ""), fault.NotFound, "none.txt does not exist")
	wantFault(t, b.plan().Rewrite(b.path("sub"), ""), fault.InvalidArgument, "sub is not a file")
	wantFault(t, b.plan().Edit(a, Span{0, 2, "x"}, Span{1, 3, "y"}), fault.EngineFailed, "overlap")
	wantFault(t, b.plan().Edit(a, Span{2, 9, "x"}), fault.EngineFailed, "are out of range")
	wantFault(t, b.plan().Create(a, ""), fault.Conflict, "already exists")
	wantFault(t, b.plan().Create(b.path("a\x00b"), ""), fault.InvalidArgument, "not a path")
	wantFault(t, b.plan().Move(a, b.path("latin.txt")), fault.Conflict, "already exists")
	wantFault(t, b.plan().Move(b.path("sub"), b.path("sub/inner")), fault.InvalidArgument, "into itself")
	wantFault(t, b.plan().Delete(b.path("none")), fault.NotFound, "none does not exist")
}

func TestGitMakesTheSameEditFromTheDiff(t *testing.T) {
	files := []string{
		"a.txt",
		"1\n2\n3\n4\n5\n6\n7\n8\n9",
		"dos.txt",
		"a\r\nb\r\n",
		"old/m.txt",
		"m\nn\n",
		"same.txt",
		"s\n",
		"gone.txt",
		"g\n",
	}
	b, twin := newBench(t, files...), newBench(t, files...)
	plan := b.plan()
	b.check(cmp.Or(
		plan.Rewrite(b.path("a.txt"), "0\n1\n2\n3\n4\n5\n6\n7\n8\nnine"),
		plan.Rewrite(b.path("dos.txt"), "a\nc\n"),
		plan.Rewrite(b.path("old/m.txt"), "m\no\n"),
		plan.Move(b.path("old"), b.path("new")),
		plan.Move(b.path("same.txt"), b.path("new/same.txt")),
		plan.Delete(b.path("gone.txt")),
		plan.Create(b.path("nouveau café.txt"), "é\n"),
	))
	e := b.finish(plan)
	b.mustApply(e)

	git := exec.CommandContext(t.Context(), "git", "apply")
	git.Dir, git.Stdin, git.Env = twin.root, strings.NewReader(diffOf(e)), []string{"HOME=" + twin.work, "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, output, diffOf(e))
	}
	got, want := twin.tree(), b.tree()
	for path, state := range want {
		// Git keeps no modes.
		if len(got) != len(want) || len(got[path]) != len(state) || got[path][10:] != state[10:] {
			t.Fatalf("git made %q of\n%s\nwant %q", got, diffOf(e), want)
		}
	}
}

func TestALongDiffIsCutAtALineEnd(t *testing.T) {
	e := newBench(t, "a.txt", "old\n").rewriting("a.txt", "new\n")
	whole := diffOf(e)
	if diff, cut := e.Diff(len(whole) - 1); !cut || diff+"+new\n" != whole {
		t.Errorf("got %q, cut %v, of %q", diff, cut, whole)
	}
}

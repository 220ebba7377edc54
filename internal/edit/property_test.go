package edit

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sextant/internal/text"
)

var (
	anyPath = rapid.Custom(func(t *rapid.T) string {
		return filepath.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a b", "é"}), 1, 3).Draw(t, "names")...)
	})
	anyText = rapid.Map(
		rapid.SliceOf(rapid.OneOf(rapid.SampledFrom([]string{"\n", "\r\n", "\r", "x", "é"}), rapid.String())),
		func(pieces []string) string { return strings.Join(pieces, "") },
	)
	// anyBytes are in any encoding, or none.
	anyBytes = rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "\xEF\xBB\xBF", "\xFF\xFE", "\xE9"}).Draw(t, "start") +
			rapid.OneOf(anyText, rapid.Map(rapid.SliceOf(rapid.Byte()), func(raw []byte) string { return string(raw) })).Draw(t, "rest")
	})
)

// randomProject returns the paths of its files and links too.
func randomProject(t *rapid.T) (*bench, []string) {
	b, paths := newBench(t), []string{}
	for _, name := range rapid.SliceOfN(anyPath, 1, 8).Draw(t, "paths") {
		path := b.path(name)
		_, err := os.Lstat(path)
		if !os.IsNotExist(err) || text.Canonical(path) != path ||
			os.MkdirAll(filepath.Dir(path), 0o700) != nil {
			continue
		}
		paths = append(paths, name)
		if rapid.IntRange(0, 5).Draw(t, "kind") == 5 {
			b.check(os.Symlink(anyPath.Draw(t, "target"), path))
			continue
		}
		b.check(os.WriteFile(path, []byte(anyBytes.Draw(t, "content")), 0o600))
		b.check(os.Chmod(path, rapid.SampledFrom([]fs.FileMode{0o600, 0o644, 0o755, 0o666}).Draw(t, "mode")))
	}
	return b, paths
}

// randomEdit returns nil if the plan was refused, as one with a failed step is.
func (b *bench) randomEdit(t *rapid.T, known []string) *Edit {
	charset := rapid.SampledFrom([]string{"", "", "ISO-8859-1", "Shift_JIS"}).Draw(t, "charset")
	plan := NewPlan(Bounds{Root: b.root}, func(string) string { return charset })
	present := rapid.OneOf(rapid.SampledFrom(known), rapid.Map(rapid.SampledFrom(known), filepath.Dir), anyPath)
	for range rapid.IntRange(1, 3).Draw(t, "steps") {
		var err error
		switch rapid.SampledFrom([]string{"edit", "edit", "create", "move", "delete"}).Draw(t, "step") {
		case "edit":
			path := b.path(rapid.SampledFrom(known).Draw(t, "file"))
			var document *text.Document
			document, err = plan.Read(path)
			if err == nil {
				runes := []rune(document.Text)
				start := rapid.IntRange(0, len(runes)).Draw(t, "start")
				end := rapid.IntRange(start, len(runes)).Draw(t, "end")
				err = plan.Edit(path, Span{len(string(runes[:start])), len(string(runes[:end])), anyText.Draw(t, "text")})
			}
		case "create":
			err = plan.Create(b.path(anyPath.Draw(t, "path")), anyText.Draw(t, "text"))
		case "move":
			err = plan.Move(b.path(present.Draw(t, "from")), b.path(anyPath.Draw(t, "to")))
		default:
			err = plan.Delete(b.path(present.Draw(t, "path")))
		}
		if err != nil {
			return nil
		}
	}
	if e, err := plan.Finish(); err == nil && e.Changes != nil {
		return &e
	}
	return nil
}

func TestAnyEditsAreAppliedAsPlannedAndUndoneToTheByte(t *testing.T) {
	edits := 0
	rapid.Check(t, func(t *rapid.T) {
		b, known := randomProject(t)
		var ids []string
		var trees []tree
		for range 8 {
			before := b.tree()
			e := b.randomEdit(t, known)
			b.expect(before, "after planning")
			if e == nil {
				continue
			}
			id := b.mustApply(*e)
			ids, trees = append(ids, id), append(trees, before)
			for path, overlaid := range e.Overlay() {
				got, err := stateOf(path)
				if err != nil || (got.Kind == File) != (overlaid != nil) ||
					got.Kind == File && string(got.Content) != string(overlaid) {
					t.Errorf("%s is %+v, %v; the plan had %q", path, got, err, overlaid)
				}
			}
			if recorded, err := b.journal.Find(id); err != nil || diffOf(recorded) != diffOf(*e) {
				t.Errorf("the plan's diff is\n%s\nand the applied one, with %v,\n%s", diffOf(*e), err, diffOf(recorded))
			}
		}
		for i := len(ids) - 1; i >= 0; i-- {
			b.undo(ids[i])
			b.expect(trees[i], "after the undo")
		}
		edits += len(ids)
	})
	if edits < 20 {
		t.Errorf("only %d edits were applied", edits)
	}
}

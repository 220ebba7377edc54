package suite

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sextant/internal/text"
	"sextant/tools"
)

// A tree is the mode and the bytes of all that is in the work folder, by path.
type tree map[string]string

func (f *fixture) tree() tree {
	f.t.Helper()
	all := tree{}
	f.check(filepath.WalkDir(f.work, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = f.read(path)
		}
		all[text.Relative(f.work, path)] = info.Mode().String() + " " + content
		return nil
	}))
	return all
}

func (f *fixture) expectTree(want tree, when string) {
	f.t.Helper()
	got := f.tree()
	paths := slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if got[path] != want[path] {
			f.t.Errorf("%s has changed %s:\ngot  %q\nwant %q", path, when, got[path], want[path])
		}
	}
}

// callChecked holds a writing tool to what all of them promise.
func (f *fixture) callChecked(tool string, given arguments) answer {
	f.t.Helper()
	if !slices.ContainsFunc(tools.Catalogue(), func(t tools.Tool) bool {
		return t.Name == tool && t.Toolset != "test" && !t.Annotations.ReadOnly && strings.Contains(string(t.InputSchema()), `"dryRun"`)
	}) {
		return f.callAs(f.client, tool, given)
	}
	before, dry := f.tree(), maps.Clone(given)
	dry["dryRun"] = true
	planned := f.callAs(f.client, tool, dry)
	f.expectTree(before, "in a dry run of "+tool)
	if given["dryRun"] != nil {
		return planned
	}
	a := f.callAs(f.client, tool, given)
	if a.Error != nil || !a.Changed {
		f.expectTree(before, "though "+tool+" did not say so")
	}
	if a.Error == nil &&
		(a.Diff != planned.Diff || !slices.Equal(a.Files, planned.Files) || planned.UndoID != "" || a.Changed != (a.UndoID != "")) {
		f.t.Errorf("the dry run of %s gave\n%s\nand the edit\n%s", tool, planned.text, a.text)
	}
	return a
}

// cat puts a bar before each line, so that none is taken for a remark or a step.
func (f *fixture) cat(names []string) string {
	var out strings.Builder
	for _, name := range names {
		out.WriteString(barred(f.read(name)))
	}
	return out.String()
}

func barred(content string) string {
	var out strings.Builder
	for line := range strings.Lines(content) {
		out.WriteString("|")
		for line = strings.TrimSuffix(line, "\n"); line != ""; {
			r, size := utf8.DecodeRuneInString(line)
			if r == utf8.RuneError && size == 1 || r == '\uFEFF' || r < ' ' && r != '\t' {
				out.WriteString(strings.Trim(fmt.Sprintf("%q", line[:size]), `"`))
			} else {
				out.WriteRune(r)
			}
			line = line[size:]
		}
		out.WriteString("\n")
	}
	return out.String()
}

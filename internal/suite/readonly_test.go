package suite

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"testing"

	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// datedTree adds the times and inodes to the tree. A folder's time shows an entry that came and went.
func (f *fixture) datedTree() tree {
	f.t.Helper()
	all := f.tree()
	f.check(filepath.WalkDir(f.work, func(path string, _ fs.DirEntry, err error) error {
		all[text.Relative(f.work, path)] += fmt.Sprintf(" %+v", watch.StampOf(path))
		return err
	}))
	return all
}

// leavesAlone checks that a step changes nothing in the test's folder.
func (f *fixture) leavesAlone(what string, step func()) {
	f.t.Helper()
	before := f.datedTree()
	step()
	after := f.datedTree()
	paths := maps.Clone(before)
	maps.Copy(paths, after)
	for path := range paths {
		if before[path] != after[path] {
			f.t.Errorf("%s has changed %s:\ngot  %q\nwant %q", what, path, after[path], before[path])
		}
	}
}

func TestReadsChangeNothingInTheProject(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		rename, _ := s.renaming()
		rename["dryRun"] = true
		reads := []struct {
			tool  string
			given arguments
		}{
			{"get_problems", arguments{"severity": "all"}},
			{"find_references", arguments{"symbol": s.symbol}},
			{"get_outline", arguments{"path": s.declaration}},
			{"get_call_hierarchy", arguments{"symbol": s.symbol, "direction": "callers"}},
			{"list_tests", nil},
			{"rename", rename},
			{"format", arguments{"path": s.declaration, "dryRun": true}},
			{"organize_imports", arguments{"path": s.caller, "dryRun": true}},
		}
		readAll := func(errorsIn ...string) {
			f.leavesAlone("get_problems", func() { f.wantErrors(errorsIn...) })
			for _, read := range reads {
				f.leavesAlone(read.tool, func() {
					a := f.callAs(f.client, read.tool, read.given)
					if a.Error != nil && a.Error.Code != fault.Unsupported && errorsIn == nil {
						t.Errorf("%s failed: %s", read.tool, a.text)
					}
				})
			}
			f.leavesAlone("get_problems", func() { f.wantErrors(errorsIn...) })
		}
		f.age(s.declaration)
		readAll()
		f.sneak(s.declaration, s.valid, s.broken)
		readAll(s.caller)
		f.sneak(s.declaration, s.broken, s.valid)
		readAll()
	})
}

package suite

import (
	"regexp"
	"strings"
	"sync"
	"testing"

	"sextant/internal/fault"
)

// renaming returns the arguments that give the sample's function a longer name, and what it is called then.
func (s *testLanguage) renaming() (given arguments, renamed string) {
	return arguments{"symbol": s.symbol, "newName": regexp.MustCompile(`\w+$`).FindString(s.symbol) + "Anew"}, s.symbol + "Anew"
}

// wantRenamed renames the sample's function in the project that is named so.
func (s *testLanguage) wantRenamed(f *fixture, project string) answer {
	f.t.Helper()
	given, renamed := s.renaming()
	given["project"] = project
	a := f.call("rename", given)
	uses := f.call("find_references", arguments{"symbol": renamed, "project": project})
	if len(a.Files) != 2 ||
		uses.Total != s.uses {
		f.t.Fatalf("the rename gave %s, and then the references were %s", a.text, uses.text)
	}
	return a
}

// keyRenaming returns the arguments that rename the function's parameter.
func (s *testLanguage) keyRenaming(f *fixture) arguments {
	above, _, _ := strings.Cut(f.read(s.declaration), s.valid)
	return arguments{"path": s.declaration, "line": strings.Count(above, "\n") + 1, "symbol": "key", "newName": "code"}
}

func TestTwoClientsRenameInOneFileAtOnce(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		before := f.tree()
		function, renamed := s.renaming()
		for range rounds(2) {
			var clients sync.WaitGroup
			var edits [2]answer
			for i, given := range []arguments{function, s.keyRenaming(f)} {
				client := f.connect(f.root)
				clients.Go(func() { edits[i] = f.callAs(client, "rename", given) })
			}
			// A reader sees one name or the other, and never a part of an edit.
			clients.Go(func() {
				if a := f.callAs(f.client, "get_problems", nil); a.Error != nil || a.Total != 0 && a.UpToDate {
					t.Errorf("meanwhile the problems were %s", a.text)
				}
			})
			clients.Wait()
			content := f.read(s.declaration)
			if edits[0].UndoID == "" || edits[1].UndoID == "" ||
				!strings.Contains(content, strings.Replace(s.valid, "key", "code", 1)) {
				t.Fatalf("the renames gave %s and %s, and left\n%s", edits[0].text, edits[1].text, content)
			}
			if a := f.call("find_references", arguments{"symbol": renamed}); a.Total != s.uses {
				t.Fatalf("the references are %s", a.text)
			}
			f.wantErrors()

			if strings.Contains(edits[0].Diff, "code") {
				edits[0], edits[1] = edits[1], edits[0]
			}
			f.wantFault(fault.Conflict, "undo", arguments{"undoId": edits[0].UndoID})
			f.call("undo", arguments{"undoId": edits[1].UndoID})
			f.call("undo", arguments{"undoId": edits[0].UndoID})
			f.expectTree(before, "after both were undone")
		}
	})
}

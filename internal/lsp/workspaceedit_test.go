package lsp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/text"
)

// planned returns what a server's edit would do to a small project. In it, $ stands for the project's URI.
func planned(t *testing.T, given string, marked HasBOM) (string, error) {
	t.Helper()
	root := filepath.Join(text.Canonical(t.TempDir()), "café #1")
	for name, content := range map[string]string{
		"a.txt": "é😀 old\r\nold\r\n", "marked.txt": "\uFEFFold\n", "stray.txt": "a\rb\nold\n",
		"sub/b.txt": "b\n", ".git/config": "c\n", "../outside.txt": "o\n",
	} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o750) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	if err := os.Symlink("..", filepath.Join(root, "up")); err != nil {
		t.Fatal(err)
	}
	var decoded WorkspaceEdit
	if err := json.Unmarshal([]byte(strings.ReplaceAll(given, "$", text.URI(root))), &decoded); err != nil {
		t.Fatal(err)
	}
	plan := edit.NewPlan(edit.Bounds{Root: root}, nil)
	if err := AddEdit(plan, decoded, marked); err != nil {
		return "", err
	}
	finished, err := plan.Finish()
	var files []string
	for _, file := range finished.Files() {
		files = append(files, fmt.Sprintf("%s %s %q", file.Status, file.Path, file.After.Content))
	}
	return strings.Join(files, "; "), err
}

func newAt(line, start, end int) string {
	return fmt.Sprintf(
		`{"range":{"start":{"line":%d,"character":%d},"end":{"line":%[1]d,"character":%[3]d}},"newText":"new"}`,
		line,
		start,
		end,
	)
}

func changes(uri string, edits ...string) string {
	return fmt.Sprintf(`{"changes":{%q:[%s]}}`, uri, strings.Join(edits, ","))
}

func editing(uri string, edits ...string) string {
	return fmt.Sprintf(`{"textDocument":{"uri":%q,"version":null},"edits":[%s]}`, uri, strings.Join(edits, ","))
}

func steps(all ...string) string { return `{"documentChanges":[` + strings.Join(all, ",") + `]}` }

func TestBothFormsOfAServersEditArePlanned(t *testing.T) {
	const both = `modified a.txt "é😀 new\r\nnew\r\n"`
	for given, want := range map[string]string{
		changes("$/a.txt", newAt(1, 0, 3), newAt(0, 4, 7)):                                     both,
		steps(editing("$/a.txt", newAt(0, 4, 7)), editing("$/a.txt", newAt(1, 0, 3))):          both,
		changes("$/marked.txt", newAt(0, 1, 4)):                                                `modified marked.txt "\ufeffnew\n"`,
		steps(`{"kind":"create","uri":"$/new/c.txt"}`, editing("$/new/c.txt", newAt(0, 0, 0))): `created new/c.txt "new"`,
		steps(`{"kind":"create","uri":"$/a.txt","options":{"ignoreIfExists":true}}`):           ``,
		steps(`{"kind":"create","uri":"$/a.txt","options":{"overwrite":true}}`):                `modified a.txt ""`,
		steps(`{"kind":"delete","uri":"$/sub"}`):                                               `deleted sub/b.txt ""`,
		steps(`{"kind":"delete","uri":"$/none","options":{"ignoreIfNotExists":true}}`):         ``,

		steps(`{"kind":"rename","oldUri":"$/sub","newUri":"$/new"}`, editing("$/new/b.txt", newAt(0, 0, 1))): `moved new/b.txt "new\n"`,
	} {
		if got, err := planned(t, given, WithBOM); got != want || err != nil {
			t.Errorf("%s\ngave %s, %v\nwant %s", given, got, err, want)
		}
	}
	got, err := planned(t, changes("$/marked.txt", newAt(0, 0, 3)), WithoutBOM)
	if got != `modified marked.txt "\ufeffnew\n"` ||
		err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAServersEditCannotLeaveTheProjectOrEnterGit(t *testing.T) {
	for _, uri := range []string{
		"$/../outside.txt", "$/%2E%2E/outside.txt", "$/up/outside.txt", "$/.git/config",
		"$/sub/../.git/config", "jdt://contents/List.class", "untitled:1",
	} {
		for _, given := range []string{
			changes(uri, newAt(0, 0, 1)),
			steps(editing("$/a.txt", newAt(1, 0, 3)), editing(uri, newAt(0, 0, 1))),
			steps(fmt.Sprintf(`{"kind":"create","uri":%q,"options":{"overwrite":true}}`, uri)),
			steps(fmt.Sprintf(`{"kind":"delete","uri":%q}`, uri)),
			steps(fmt.Sprintf(`{"kind":"rename","oldUri":%q,"newUri":"$/taken.txt"}`, uri)),
			steps(fmt.Sprintf(`{"kind":"rename","oldUri":"$/a.txt","newUri":%q,"options":{"overwrite":true}}`, uri)),
		} {
			if got, err := planned(t, given, WithBOM); !fault.Is(err, fault.OutsideProject) {
				t.Errorf("%s gave %s, %v", given, got, err)
			}
		}
	}
}

func TestAServersEditThatWouldDamageAFileIsRefused(t *testing.T) {
	for given, want := range map[string]fault.Code{
		changes("$/a.txt", newAt(1, 0, 2), newAt(1, 1, 3)):                    fault.EngineFailed,
		changes("$/stray.txt", newAt(2, 0, 3)):                                fault.Unsupported,
		steps(`{"kind":"chmod","uri":"$/a.txt"}`):                             fault.EngineFailed,
		steps(`{"kind":"create","uri":"$/a.txt"}`):                            fault.Conflict,
		steps(`{"kind":"create","uri":"$/sub","options":{"overwrite":true}}`): fault.InvalidArgument,
		steps(`{"kind":"rename","oldUri":"$/a.txt","newUri":"$/marked.txt"}`): fault.Conflict,
	} {
		if got, err := planned(t, given, WithBOM); !fault.Is(err, want) {
			t.Errorf("%s gave %s, %v; want %s", given, got, err, want)
		}
	}
}

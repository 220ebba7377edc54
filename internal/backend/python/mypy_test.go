package python

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/text"
)

func TestMypysReportGivesErrorsWithTheirNotesAndColumnsInCharacters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b.py")
	if err := os.WriteFile(path, []byte("print(\"é\", f(1))\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	report := strings.ReplaceAll(`PATH:1:15:1:15: error: Wrong list[int]  [arg-type]
PATH:1:15: note: Pass a string
PATH:1:15: note: See https://example.test/rules
PATH:2:1: note: Revealed type is "int"
PATH: error: Unreadable
`, "PATH", path)
	want := []lang.Problem{
		{Path: path, At: text.Position{Line: 1, Column: 14}, Message: "Wrong list[int]\nPass a string", Code: "arg-type"},
		{Path: path, At: text.Position{Line: 1, Column: 1}, Message: "Unreadable"},
	}
	if got := parseMypyReport(nil, report); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

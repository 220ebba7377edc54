package prefs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func fileWith(t *testing.T, content string) File {
	t.Helper()
	f := File(filepath.Join(t.TempDir(), "settings.json"))
	write(t, string(f), content)
	return f
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func contentOf(t *testing.T, f File) string {
	t.Helper()
	data, err := os.ReadFile(string(f))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryFieldHasItsKey(t *testing.T) {
	var settings Settings
	fields, keys := reflect.ValueOf(&settings).Elem(), settings.keys()
	if fields.NumField() != len(keys) {
		t.Fatalf("%d fields, %d keys", fields.NumField(), len(keys))
	}
	for i, k := range keys {
		if tag := fields.Type().Field(i).Tag.Get("json"); tag != k.name || fields.Field(i).Addr().Interface() != k.field {
			t.Errorf("key %q does not point at the field tagged %q", k.name, tag)
		}
	}
}

func TestManualListsEveryKey(t *testing.T) {
	manual := contentOf(t, "../docs/settings.md")
	for _, k := range new(Settings).keys() {
		if !strings.Contains(manual, "`"+k.name+"`") {
			t.Errorf("docs/settings.md does not mention %q", k.name)
		}
	}
}

func TestNothingMeansDefaults(t *testing.T) {
	files := []File{File(filepath.Join(t.TempDir(), "none", "settings.json"))}
	for _, content := range []string{"", " \n", "// later", "{}", `{"toolsets": null}`} {
		files = append(files, fileWith(t, content))
	}
	for _, f := range files {
		if got, _, err := f.Load(); err != nil || !reflect.DeepEqual(got, Defaults()) {
			t.Errorf("%s: %+v, %v", f, got, err)
		}
	}
	if got := Defaults(); got.Port != 8642 || got.Enabled || got.MemoryBudgetMB < 64 {
		t.Errorf("the defaults are %+v", got)
	}
}

func TestSaveKeepsTheEncodingAndLineEnds(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		}
	}
	for name, store := range map[string]func(string) string{
		"plain":           func(text string) string { return text },
		"BOM":             func(text string) string { return "\uFEFF" + text },
		"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":              func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"UTF-16LE":        utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16 unmarked": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
	} {
		t.Run(name, func(t *testing.T) {
			f := fileWith(t, store("{\n\t// café\n\t\"port\": 9000,\n\t\"projects\": [\"~/é😀\"],\n}\n"))
			got, _, err := f.Load()
			if err != nil || got.Port != 9000 || !slices.Equal(got.Projects, []string{"~/é😀"}) {
				t.Fatalf("%+v, %v", got, err)
			}
			if err := f.Update(func(s *Settings) { s.Enabled = true }); err != nil {
				t.Fatal(err)
			}
			want := store("{\n\t// café\n\t\"port\": 9000,\n\t\"projects\": [\"~/é😀\"],\n\t\"enabled\": true,\n}\n")
			if got := contentOf(t, f); got != want {
				t.Errorf("got %q\nwant %q", got, want)
			}
		})
	}
}

const annotated = `// Mine.
{
    "port": 9000, // the firewall's choice
    "future": {"a": [1, 2.50]},
    "trustedFolders": [
        // work
        "~/a",
        "~/b", // home
        "~/c"
    ],
    "toolsets": ["code", "edit"],
    "enginePaths": {"gopls": "~/gopls" /* patched */, "jdk": "~/jdk"} // last
}
`

func TestSaveChangesOnlyWhatDiffers(t *testing.T) {
	f := fileWith(t, annotated)
	err := f.Update(func(s *Settings) {
		s.Port = 9001
		s.TrustedFolders = []string{"~/a", "~/b", "~/R&D"}
		s.Toolsets = []string{"edit", "test"}
		s.Projects = []string{"~/p", "~/q"}
		delete(s.EnginePaths, "jdk")
	})
	if err != nil {
		t.Fatal(err)
	}
	want := `// Mine.
{
    "port": 9001, // the firewall's choice
    "future": {"a": [1, 2.50]},
    "trustedFolders": [
        // work
        "~/a",
        "~/b", // home
        "~/R&D"
    ],
    "toolsets": ["edit", "test"],
    "enginePaths": {"gopls": "~/gopls" /* patched */,}, // last
    "projects": ["~/p", "~/q"]
}
`
	if got := contentOf(t, f); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnySequenceOfSavesReadsBackAndKeepsComments(t *testing.T) {
	folders := rapid.SliceOfN(rapid.SampledFrom([]string{"~/a", "~/b", "~/c", `~/"d" // é`}), 0, 4)
	rapid.Check(t, func(rt *rapid.T) {
		data := []byte(annotated)
		for range 4 {
			doc, wrong := parse(data)
			if wrong != nil {
				rt.Fatalf("%v in\n%s", wrong, data)
			}
			next := doc.settings.Clone()
			next.TrustedFolders, next.Toolsets = folders.Draw(rt, "trusted"), folders.Draw(rt, "toolsets")
			next.EnginePaths = rapid.MapOf(rapid.SampledFrom([]string{"gopls", "jdk", "x"}), rapid.Just("~/x")).Draw(rt, "paths")
			data, _ = doc.patch(next)
			saved, wrong := parse(data)
			if wrong != nil || fmt.Sprint(saved.settings) != fmt.Sprint(next) {
				rt.Fatalf("%v: wanted %+v in\n%s", wrong, next, data)
			}
		}
		for _, comment := range []string{"Mine.", "firewall", "// work", "// home", "patched", "// last", "2.50"} {
			if !strings.Contains(string(data), comment) {
				rt.Fatalf("%q is lost from\n%s", comment, data)
			}
		}
	})
}

func TestNewFileIsPlainJSON(t *testing.T) {
	f := File(filepath.Join(t.TempDir(), "new", "settings.json"))
	if err := f.Update(func(s *Settings) { s.Enabled, s.Toolsets = true, nil }); err != nil {
		t.Fatal(err)
	}
	got := contentOf(t, f)
	if got != "{\n  \"version\": 1,\n  \"enabled\": true,\n  \"toolsets\": []\n}\n" || !json.Valid([]byte(got)) {
		t.Errorf("got %q", got)
	}
}

func TestMistakeIsNamedAndTheFileLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"port\": 9000\n\"enabled\": true}": "line 3: invalid character",
		"{\n\"port\": 9000,\n":                  "line 2: the file ends before",
		"{\n\n\"port\": 80}":                    `line 3: "port" must be from 1024 to 65535, not 80`,
		`{"port": "9000"}`:                      `"port" must be a whole number, without quotes, not "9000"`,
		`{"port": 9000.5}`:                      `"port" must be a whole number`,
		`{"enabled": "yes"}`:                    `"enabled" must be true or false`,
		`{"format": "xml"}`:                     `must be "json" or "toon" or "text", not "xml"`,
		`{"projects": "~/a"}`:                   "must be a list of folders",
		`{"projects": ["src"]}`:                 "not a full path",
		`{"projects": ["C:\Users"]}`:            `write each backslash as \\`,
		`{"projects": ["C:\temp"]}`:             `write each backslash as \\`,
		`{“port”: 9000}`:                        "straight double quotes",
		`{'port': 9000}`:                        "straight double quotes",
		"{\"port\": 9000,\n\"port\": 9001}":     `line 2: "port" is given twice`,
		"{\n\"projects\": [\"~/caf\xe9\"]}":     "line 2: the text is not UTF-8",
		`{"version": 2}`:                        "reads version 1 only",
		`[]`:                                    "must be an object",
	} {
		f := fileWith(t, content)
		if _, _, err := f.Load(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), string(f)) {
			t.Errorf("%q: got %v, want %q and the path", content, err, want)
		}
		if err := f.Update(func(s *Settings) { s.Enabled = true }); err == nil || contentOf(t, f) != content {
			t.Errorf("%q was saved over: %v", content, err)
		}
	}
}

func TestWholeNumberMayHaveAPoint(t *testing.T) {
	got, _, err := fileWith(t, `{"version": 1.0, "port": 9000.00}`).Load()
	if err != nil || got.Port != 9000 {
		t.Errorf("port %d, %v", got.Port, err)
	}
}

func TestBadChangeIsNotSaved(t *testing.T) {
	f := fileWith(t, "{}")
	if err := f.Update(func(s *Settings) { s.Port = 1 }); err == nil || contentOf(t, f) != "{}" {
		t.Errorf("%v, %s", err, contentOf(t, f))
	}
}

func TestMisspeltKeyIsAWarning(t *testing.T) {
	got, warnings, err := fileWith(t, "{\n\"trusted_folder\": [\"~\"]}").Load()
	if err != nil || len(got.TrustedFolders) != 0 || len(warnings) != 1 ||
		!strings.Contains(warnings[0], "line 2") || !strings.Contains(warnings[0], `"trustedFolders"`) {
		t.Errorf("%v, %q, %v", got.TrustedFolders, warnings, err)
	}
}

func TestConcurrentSavesAllLand(t *testing.T) {
	f := fileWith(t, "")
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if err := f.Update(func(s *Settings) { s.Projects = append(s.Projects, fmt.Sprint("~/", i)) }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got, _, _ := f.Load(); len(got.Projects) != 8 {
		t.Errorf("got %q", got.Projects)
	}
}

// watchPorts returns a callback for a watcher, and a function that waits until
// that callback has read the given port from the file.
func watchPorts(t *testing.T, f File) (changed func(), await func(int)) {
	ports := make(chan int, 100)
	changed = func() {
		settings, _, _ := f.Load()
		ports <- settings.Port
	}
	return changed, func(want int) {
		t.Helper()
		for {
			select {
			case got := <-ports:
				if got == want {
					return
				}
			case <-time.After(time.Minute):
				t.Fatalf("port %d was never reported", want)
			}
		}
	}
}

func TestWatchSeesEveryKindOfSave(t *testing.T) {
	f := fileWith(t, "{}")
	changed, await := watchPorts(t, f)
	defer f.Watch(changed)()

	write(t, string(f), `{"port": 2001}`)
	await(2001)
	if err := f.Update(func(s *Settings) { s.Port = 2002 }); err != nil {
		t.Fatal(err)
	}
	await(2002)
	if err := os.Remove(string(f)); err != nil {
		t.Fatal(err)
	}
	await(8642)

	elsewhere := filepath.Join(t.TempDir(), "dotfile.json")
	write(t, elsewhere, `{"port": 2003}`)
	if err := os.Symlink(elsewhere, string(f)); err != nil {
		t.Fatal(err)
	}
	await(2003)
	write(t, elsewhere, `{"port": 2004}`)
	await(2004)
}

func TestPollingStandsInForTheWatch(t *testing.T) {
	f := fileWith(t, `{"port": 2001}`)
	changed, await := watchPorts(t, f)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go f.poll(ctx, []byte("{}"), changed)
	await(2001)
}

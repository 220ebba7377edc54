package clients

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"

	"sextant/internal/fault"
	"sextant/internal/text"
)

var (
	overHTTP  = Connection{Name: DefaultName, URL: "http://127.0.0.1:8642/mcp", Token: "secret"}
	byCommand = Connection{Name: DefaultName, Command: []string{`C:\My "Apps"\café <&>\sextant`, "stdio", "--relay"}}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func scratch(t *testing.T) Registry {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("USERPROFILE", os.Getenv("HOME"))
	return Registry{Dir: t.TempDir(), Places: Places{}}
}

func write(path, content string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o644))
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// servers reads a file as its client would.
func servers(client Client, path string) map[string]any {
	content, all := []byte(text.Decode([]byte(read(path)), "").Text+"\n"), map[string]any{}
	key, isTOML := client.format.(tomlFormat)
	if isTOML {
		must(0, toml.Unmarshal(content, &all))
	} else {
		key = tomlFormat(client.format.(jsonFormat))
		must(0, json.Unmarshal(must(hujson.Standardize(content)), &all))
	}
	found, _ := all[string(key)].(map[string]any)
	return found
}

func samples(client Client) (all []string) {
	plain := []string{
		"",
		"\n",
		"# only a comment",
		"model = 'x'",
		"# top\nmodel = 'x' # why\n\n[mcp_servers.other]\nargs = [\n  'a',\n]\n\n# the end\n",
		"[mcp_servers]\n",
	}
	if key, isJSON := client.format.(jsonFormat); isJSON {
		plain = []string{
			"",
			"\n",
			"// only a comment",
			"{}",
			"{ }\n",
			"{\n}\n",
			`{"theme":"é"}`,
			`{"KEY":{}}`,
			"{\n\t\"KEY\": {\n\t}\n}",
			`{ "KEY": { "other": {"url": "x"} } }`,
			"/* top */\n{ // here\n    \"theme\": 1,\n    \"KEY\": { // mine\n" +
				"        // about it\n        \"other\": {\"url\": \"x\"}, // after\n    },\n}\n// the end",
			"{\n  \"KEY\": { // none yet\n  }\n}\n",
		}
		for i := range plain {
			plain[i] = strings.ReplaceAll(plain[i], "KEY", string(key))
		}
	}
	for _, sample := range plain {
		crlf := strings.ReplaceAll(sample, "\n", "\r\n")
		all = append(
			all,
			sample,
			crlf,
			"\uFEFF"+crlf,
			strings.Replace(sample, "\n", "\r\n", 1),
			strings.Replace(sample, "é", "\xe9", 1),
			must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		)
	}
	return all
}

// inserts reports whether after is before with one run of bytes put in.
func inserts(before, after string) bool {
	shared := 0
	for shared < len(before) && before[shared] == after[shared] {
		shared++
	}
	return strings.HasSuffix(after[shared:], before[shared:])
}

func TestConnectingAndDisconnectingKeepEveryOtherByte(t *testing.T) {
	registry := scratch(t)
	for _, client := range []Client{must(Named("codex")), must(Named("gemini"))} {
		path := client.file(nil)
		for _, sample := range samples(client) {
			write(path, sample)
			others := strings.Count(text.Decode([]byte(sample), "").Text, "other")
			for _, connection := range []Connection{overHTTP, byCommand} {
				if _, err := registry.Connect(t.Context(), client, connection); err != nil {
					t.Fatalf("%q: %v", sample, err)
				}
				if got := read(path); !inserts(sample, got) || len(servers(client, path)) != others+1 {
					t.Errorf("connecting made %q of %q", got, sample)
				}
			}
			if got := servers(client, path)[DefaultName].(map[string]any)["command"]; got != byCommand.Command[0] {
				t.Errorf("the command reads %q", got)
			}
			removed, err := registry.Disconnect(t.Context(), client, DefaultName, true)
			if !removed || err != nil ||
				read(path) != sample {
				t.Errorf("disconnecting made %q of %q: %v", read(path), sample, err)
			}
		}
	}
}

func TestEachClientGetsItsOwnShape(t *testing.T) {
	const headers = `"headers":{"Authorization":"Bearer secret"}`
	registry := scratch(t)
	for name, want := range map[string]string{
		"codex":    `{"http_headers":{"Authorization":"Bearer secret"},"url":"U"}`,
		"cursor":   `{` + headers + `,"url":"U"}`,
		"vscode":   `{` + headers + `,"type":"http","url":"U"}`,
		"windsurf": `{` + headers + `,"serverUrl":"U"}`,
		"devin":    `{` + headers + `,"transport":"http","url":"U"}`,
		"gemini":   `{` + headers + `,"httpUrl":"U"}`,
		"copilot":  `{` + headers + `,"tools":["*"],"type":"http","url":"U"}`,
		"opencode": `{` + headers + `,"oauth":false,"type":"remote","url":"U"}`,
	} {
		client := must(Named(name))
		path := must(registry.Connect(t.Context(), client, overHTTP))
		if got := string(must(json.Marshal(servers(client, path)[DefaultName]))); strings.Replace(got, overHTTP.URL, "U", 1) != want {
			t.Errorf("%s has %s", name, got)
		}
		if status := registry.Status(client, DefaultName); !status.Found || !status.Connected || !status.HTTP {
			t.Errorf("%s is %+v", name, status)
		}
		must(registry.Disconnect(t.Context(), client, DefaultName, true))
		if _, err := os.Stat(path); err == nil || registry.Status(client, DefaultName) != (Status{Path: path}) {
			t.Errorf("%s, which was missing, is left", path)
		}
	}
	if _, err := registry.Connect(t.Context(), must(Named("claude-desktop")), overHTTP); !fault.Is(err, fault.Unsupported) {
		t.Errorf("Claude Desktop over HTTP: %v", err)
	}
}

func TestAnEntryThatTheUserMovedIsRemovedCleanly(t *testing.T) {
	registry, client := scratch(t), must(Named("cursor"))
	const ours = `"sextant": {"command": "/bin/sextant", "args": ["stdio"]}`
	for before, want := range map[string]string{
		`{"mcpServers": {"a": 1,` + ours + `}}`:                      `{"mcpServers": {"a": 1}}`,
		"{\"mcpServers\": {\"a\": 1, // of a\n  " + ours + "}}":      "{\"mcpServers\": {\"a\": 1 // of a\n  }}",
		"{\"mcpServers\": {\"a\": 1,\n  " + ours + ",\n  \"b\": 2}}": "{\"mcpServers\": {\"a\": 1,\n  \"b\": 2}}",
	} {
		write(client.file(nil), before)
		must(registry.Disconnect(t.Context(), client, DefaultName, true))
		if read(client.file(nil)) != want {
			t.Errorf("%q became %q", before, read(client.file(nil)))
		}
	}
}

func TestAFileThatCannotBeChangedSafelyIsLeftAlone(t *testing.T) {
	registry := scratch(t)
	for _, c := range []struct{ client, content, reason string }{
		{"cursor", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"cursor", "[]", "does not contain a JSON object"},
		{"cursor", `{"mcpServers": []}`, "is not an object"},
		{"cursor", `{"mcpServers": {"sextant": {"command": "stars"}}}`, "another server"},
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "mcp_servers = {other = {url = 'x'}}\n", "safely"},
	} {
		client := must(Named(c.client))
		write(client.file(nil), c.content)
		_, err := registry.Connect(t.Context(), client, overHTTP)
		if err == nil || !strings.Contains(err.Error(), c.reason) ||
			read(client.file(nil)) != c.content {
			t.Errorf("%q gave %v, and is now %q", c.content, err, read(client.file(nil)))
		}
	}
}

func TestANewTokenGoesOnlyWhereTheOldOneWasPut(t *testing.T) {
	registry := scratch(t)
	cursor, gemini, windsurf, codex := must(Named("cursor")), must(Named("gemini")), must(Named("windsurf")), must(Named("codex"))
	write(cursor.file(nil), "{}")
	path := must(registry.Connect(t.Context(), cursor, overHTTP))
	if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the file with the token has mode %o", mode)
	}
	tuned := strings.Replace(read(path), `{"url"`, `{"timeout": 5, "url"`, 1)
	write(path, tuned)
	local := read(must(registry.Connect(t.Context(), gemini, byCommand)))
	pasted := must(windsurf.Configuration(overHTTP))
	write(windsurf.file(nil), pasted)
	write(must(registry.Connect(t.Context(), codex, overHTTP)), "broken")

	err := registry.Update(t.Context(), "http://127.0.0.1:9000/mcp", "fresh")
	if err == nil || !strings.Contains(err.Error(), "Codex still has the old") || !registry.Stale("", "fresh") {
		t.Errorf("the broken file gave %v", err)
	}
	want := strings.NewReplacer("8642", "9000", "secret", "fresh").
		Replace(tuned)
	if read(path) != want || read(gemini.file(nil)) != local ||
		read(windsurf.file(nil)) != pasted {
		t.Errorf("the files are\n%s\n%s\n%s", read(path), read(gemini.file(nil)), read(windsurf.file(nil)))
	}
	if kept := read(registry.path()); strings.Contains(kept, "fresh") || strings.Contains(kept, "secret") {
		t.Errorf("the record holds a token: %s", kept)
	}
}

func TestAnotherServerOnLoopbackIsNotTakenForOurs(t *testing.T) {
	registry, client, connection := scratch(t), must(Named("cursor")), overHTTP
	const theirs = `{"mcpServers": {"eclipse": {"url": "http://127.0.0.1:9000/mcp"}}}`
	write(client.file(nil), theirs)
	connection.Name = "eclipse"
	_, err := registry.Connect(t.Context(), client, connection)
	if !fault.Is(err, fault.Conflict) || must(registry.Disconnect(t.Context(), client, "eclipse", true)) ||
		read(client.file(nil)) != theirs {
		t.Errorf("it gave %v, and left %s", err, read(client.file(nil)))
	}
}

func TestConnectingAgainKeepsWhatTheUserAdded(t *testing.T) {
	registry := scratch(t)
	for name, content := range map[string]string{
		"codex":  "[mcp_servers.sextant]\nurl = 'http://127.0.0.1:1/mcp'\noff = ['rename']\n[mcp_servers.sextant.env]\nA = 'b'\n",
		"cursor": `{"mcpServers": {"sextant": {"off": ["rename"], "url": "http://127.0.0.1:1/mcp", "env": {"A": "b"}}}}`,
	} {
		client := must(Named(name))
		write(client.file(nil), content)
		path := must(registry.Connect(t.Context(), client, Connection{Name: DefaultName, Command: []string{"sextant", "stdio"}}))
		got := string(must(json.Marshal(servers(client, path)[DefaultName])))
		if got != `{"args":["stdio"],"command":"sextant","env":{"A":"b"},"off":["rename"]}` {
			t.Errorf("%s has %s", name, got)
		}
	}
}

func TestTheTokenStaysOutOfARepositoryOfDotfiles(t *testing.T) {
	registry, client := scratch(t), must(Named("cursor"))
	target := filepath.Join(os.Getenv("HOME"), "dotfiles", "mcp.json")
	write(target, "{}")
	// A file that we made, and that has become a link since, is emptied and not removed.
	made := must(registry.Connect(t.Context(), client, overHTTP))
	must(0, os.Rename(made, made+".moved"))
	must(0, os.Symlink(made+".moved", made))
	must(registry.Disconnect(t.Context(), client, DefaultName, true))
	if read(made) != "" {
		t.Errorf("the entry is left: %s", read(made))
	}
	must(0, os.Remove(made))
	write(filepath.Join(target, "../.git/HEAD"), "")
	must(0, os.MkdirAll(filepath.Dir(client.file(nil)), 0o700))
	must(0, os.Symlink(target, client.file(nil)))
	if _, err := registry.Connect(t.Context(), client, overHTTP); err == nil || read(target) != "{}" {
		t.Errorf("it gave %v, and wrote %s", err, read(target))
	}
	must(registry.Connect(t.Context(), client, byCommand))
	if !strings.Contains(read(target), "--relay") {
		t.Error("the link was replaced")
	}
}

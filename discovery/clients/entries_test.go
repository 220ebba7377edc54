package clients

import (
	"strings"
	"testing"
)

func TestAnEntryIsRecognisedAndRepairedHoweverItGotThere(t *testing.T) {
	old, fresh := strings.Repeat("a", 64), strings.Repeat("b", 64)
	current := Connection{URL: "http://127.0.0.1:9000/mcp", Token: fresh}
	for _, c := range []struct{ client, content, fault string }{
		{"cursor", `{"mcpServers": {"ide": {"url": "http://localhost:9000/mcp", "headers": {"Authorization": "Bearer OLD"}}}}`, "an old token"},
		{"gemini", "{\r\n// mine\r\n" + `"mcpServers": {"Sextant": {"url": "http://127.0.0.1:8642/sse", "headers": {"Authorization": "$T"}}}}`,
			"the old port 8642"},
		{"windsurf", `{"mcpServers": {"sextant": {"command": "npx", "args": ["mcp-remote", "http://127.0.0.1:8642/mcp", ` +
			`"--header", "Authorization: Bearer OLD"]}}}`, "an old token and the old port"},
		{"codex", "[mcp_servers.sextant] # mine\nurl = 'http://127.0.0.1:8642/mcp'\nhttp_headers.Authorization = 'Bearer OLD'\n", "an old token"},
	} {
		r, client := scratch(t), must(Named(c.client))
		path := client.file(r.Places)
		write(path, strings.ReplaceAll(c.content, "OLD", old))
		entries := r.Entries(client, current)
		if len(entries) != 1 || !strings.Contains(r.Fault(entries[0], current), c.fault) {
			t.Errorf("%s has the entries %+v", c.client, entries)
			continue
		}
		must(0, r.Repair(t.Context(), client, entries[0], current))
		if want := strings.NewReplacer("OLD", fresh, "8642", "9000").Replace(c.content); read(path) != want {
			t.Errorf("%s is left with\n%s", c.client, read(path))
		}
	}
}

func TestOtherServersAreNotTakenForOurs(t *testing.T) {
	r, client := scratch(t), must(Named("cursor"))
	write(client.file(r.Places), `{"mcpServers": {"figma": {"url": "http://127.0.0.1:3845/mcp"}, "git": {"command": "git-mcp"}, "odd": 3,
		"sextant": {"url": "http://127.0.0.1:3000/mcp", "headers": {"Authorization": "Bearer sk-theirs"}}}}`)
	if entries := r.Entries(client, overHTTP); len(entries) > 0 {
		t.Errorf("got %+v", entries)
	}
}

func TestAnEntryWhoseProgramHasMovedIsRepaired(t *testing.T) {
	r, client := scratch(t), must(Named("cursor"))
	path := client.file(r.Places)
	write(path, `{"mcpServers": {"ide": {"command": "/gone/sextant", "args": ["stdio", "--format", "toon"]}}}`)
	entry := r.Entries(client, overHTTP)[0]
	if fault := r.Fault(entry, overHTTP); !strings.Contains(fault, "/gone/sextant, which is no longer there") {
		t.Errorf("it %s", fault)
	}
	must(0, r.Repair(t.Context(), client, entry, Connection{Command: []string{"/new/sextant", "stdio", "--relay"}}))
	if !strings.Contains(read(path), `"/new/sextant", "args": ["stdio", "--format", "toon"]`) {
		t.Errorf("it is left as %s", read(path))
	}
}

func TestAnEntryThatCannotBeVouchedForSaysWhy(t *testing.T) {
	for entry, want := range map[string]string{
		`{"url": "http://127.0.0.1:8642/mcp"}`:                                                    "has no token",
		`{"url": "http://127.0.0.1:8642/mcp", "headers": {"Authorization": "Bearer ${input:t}"}}`: "neither check nor update",
		`{"command": "$HOME/sextant", "args": ["stdio", "--relay", "--home", "/other"]}`:          "another Sextant",
		`{"command": "$HOME/sextant", "args": ["stdio"], "disabled": true}`:                       "switched off",
	} {
		r, client := scratch(t), must(Named("cursor"))
		write(client.file(r.Places), `{"mcpServers": {"sextant": `+entry+`}}`)
		found := r.Entries(client, overHTTP)[0]
		if said := r.Fault(found, overHTTP) + found.Doubt(""); !strings.Contains(said, want) {
			t.Errorf("of %s it says %q", entry, said)
		}
	}
}

func TestAnAddressKeepsItsFormatThroughANewTokenAndPort(t *testing.T) {
	r := scratch(t)
	client := must(Named("cursor"))
	path := must(r.Connect(t.Context(), client, Connection{Name: DefaultName, URL: "http://127.0.0.1:1/mcp", Token: "old", Format: "text"}))
	must(0, r.Update(t.Context(), "http://127.0.0.1:2/mcp", "new"))
	current := Connection{URL: "http://127.0.0.1:2/mcp", Token: "new"}
	entries := r.Entries(client, current)
	if !strings.Contains(read(path), `"http://127.0.0.1:2/mcp?format=text"`) || len(entries) != 1 || r.Fault(entries[0], current) != "" {
		t.Errorf("the entries are %+v in %s", entries, read(path))
	}
}

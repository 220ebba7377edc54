package clients

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"sextant/internal/fault"
	"sextant/internal/proc"
)

// Entry is a server in a client's file that leads to Sextant, whoever wrote it.
type Entry struct {
	Connection
	Path string
	// Project is the folder to which Claude Code limits it, if any.
	Project string
	// Managed is set if Sextant wrote its address, and so keeps that current.
	Managed bool
	// Tokenless is set if it has an address, and no token or way to get one.
	Tokenless bool
	// SwitchedOff is set if the client is told not to use it.
	SwitchedOff bool
}

var (
	// credentials matches any client's field for a header or a token.
	credentials = regexp.MustCompile(`(?i)authorization|bearer|token|helper`)
	tokenShaped = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// A serverTable has the entries of one file by their names.
type serverTable = map[string]map[string]any

func (f jsonFormat) decode(content string) (top serverTable, byProject map[string]serverTable) {
	standard, err := hujson.Standardize([]byte(content + "\n"))
	var file map[string]json.RawMessage
	if err != nil || json.Unmarshal(standard, &file) != nil {
		return nil, nil
	}
	// What has another shape is not a server.
	_ = json.Unmarshal(file[string(f)], &top)
	var projects map[string]struct{ MCPServers serverTable }
	_ = json.Unmarshal(file["projects"], &projects)
	byProject = map[string]serverTable{}
	for dir, project := range projects {
		byProject[dir] = project.MCPServers
	}
	return top, byProject
}

func (f tomlFormat) decode(content string) (top serverTable, byProject map[string]serverTable) {
	var file map[string]any
	_ = toml.Unmarshal([]byte(content), &file) // Status reports a file that does not parse.
	encoded, _ := json.Marshal(file[string(f)])
	_ = json.Unmarshal(encoded, &top)
	return top, nil
}

// connectionOf reads any client's spelling of an entry.
func connectionOf(name string, fields map[string]any) Connection {
	c := Connection{Name: name}
	for _, key := range []string{"command", "args"} {
		words, isList := fields[key].([]any)
		if !isList && fields[key] != nil {
			words = []any{fields[key]}
		}
		for _, word := range words {
			c.Command = append(c.Command, fmt.Sprint(word))
		}
	}
	// An address may also be among the arguments of a proxy.
	whole := fmt.Sprint(fields)
	c.URL = ourAddress.FindString(whole)
	c.Format = formatIn(whole)
	c.Token = strings.TrimPrefix(ourToken.FindString(whole), "Bearer ")
	return c
}

// formatIn returns the format that the address in an entry's text asks for, or "".
func formatIn(written string) string {
	if found := ourFormat.FindStringSubmatch(written); found != nil {
		return found[1]
	}
	return ""
}

// leadsTo reports whether an entry is for the server that is now reached by current. Other servers listen on loopback too.
func (c Connection) leadsTo(current Connection) bool {
	if c.URL == "" {
		return ourCommand.MatchString(spell(c.Command, ""))
	}
	hasAnotherToken := c.Token != "" && !tokenShaped.MatchString(c.Token)
	return strings.Contains(strings.ToLower(c.Name), DefaultName) && !hasAnotherToken || portOf(c.URL) == portOf(current.URL) ||
		c.Token != "" && c.Token == current.Token
}

func portOf(url string) string {
	port, _, _ := strings.Cut(url[strings.LastIndexByte(url, ':')+1:], "/")
	return port
}

// Entries returns a client's entries that lead to Sextant. What is not known of current is empty.
func (r Registry) Entries(client Client, current Connection) (found []Entry) {
	records, _ := r.records() // Connect says what is wrong with them.
	paths := []string{client.file(r.Places)}
	for _, old := range records {
		if old.Client == client.Name && !client.hasOneFile && !slices.Contains(paths, old.Path) {
			paths = append(paths, old.Path)
		}
	}
	for _, path := range paths {
		file, err := client.read(path)
		if err != nil {
			continue
		}
		top, byProject := file.decode(file.content)
		scopes := map[string]serverTable{"": top}
		if client.Name == claude {
			maps.Copy(scopes, byProject)
		}
		for _, project := range slices.Sorted(maps.Keys(scopes)) {
			for _, name := range slices.Sorted(maps.Keys(scopes[project])) {
				fields := scopes[project][name]
				entry := Entry{Connection: connectionOf(name, fields), Path: path, Project: project}
				entry.Tokenless = entry.URL != "" && !credentials.MatchString(fmt.Sprint(fields))
				entry.SwitchedOff = fields["enabled"] == false || fields["disabled"] == true
				at := slices.IndexFunc(records, func(old record) bool { return old.Path == path && old.Name == name && project == "" })
				entry.Managed = at >= 0 && records[at].URL != "" && entry.URL != ""
				if entry.leadsTo(current) || entry.Managed || at >= 0 && slices.Contains(entry.Command, "--relay") {
					found = append(found, entry)
				}
			}
		}
	}
	return found
}

// Fault completes "It …" for an entry that cannot work, and is "" for the others.
func (r Registry) Fault(e Entry, current Connection) string {
	if e.URL == "" {
		// An agent may expand a variable there.
		if _, err := proc.LookPath(e.Command[0], r.Places); err != nil && !strings.ContainsAny(e.Command[0], "$%~") {
			return "runs " + e.Command[0] + ", which is no longer there"
		}
		return ""
	}
	oldPort := current.URL != "" && portOf(e.URL) != portOf(current.URL)
	oldToken := current.Token != "" && e.Token != "" && e.Token != current.Token
	switch {
	case e.Tokenless:
		return "has no token"
	case oldPort && oldToken:
		return "has an old token and the old port " + portOf(e.URL)
	case oldPort:
		return "has the old port " + portOf(e.URL)
	case oldToken:
		return "has an old token"
	}
	return ""
}

// Doubt says in a sentence why an entry may not work, though there is nothing to repair. home is that of --home, or "".
func (e Entry) Doubt(home string) string {
	switch at := slices.Index(e.Command, "--home") + 1; {
	case e.SwitchedOff:
		return "Its entry " + e.Name + " is switched off."
	case at > 0 && at < len(e.Command) && e.Command[at] != home:
		return "Its entry " + e.Name + " leads to another Sextant, that of " + e.Command[at] + "."
	case e.URL != "" && e.Token == "" && !e.Tokenless:
		return "Its entry " + e.Name + " gets its token from a place that Sextant can neither check nor update."
	}
	return ""
}

// Repair gives an entry the current address and token, or the current program. It keeps the entry's name and transport.
func (r Registry) Repair(ctx context.Context, client Client, e Entry, current Connection) error {
	fresh := e.Connection
	if e.URL == "" {
		fresh.Command = slices.Concat(current.Command[:1], e.Command[1:])
	} else {
		fresh.URL = withPort(e.URL, portOf(cmp.Or(current.URL, e.URL)))
		fresh.Token = current.Token
	}
	if e.Tokenless {
		url := cmp.Or(current.URL, fresh.URL)
		return r.replace(ctx, client, e, Connection{Name: e.Name, URL: url, Token: fresh.Token, Format: e.Format})
	}
	return r.change(ctx, func(*[]record) error {
		file, err := client.read(e.Path)
		if err == nil && fresh.URL != "" {
			err = checkPrivate(e.Path, r.Places)
		}
		if err != nil {
			return err
		}
		if client.Name == claude {
			return r.repairInClaude(ctx, file, e, fresh)
		}
		start, end, err := file.find(file.content, e.Name)
		if err != nil {
			return file.refusal(err)
		}
		written := e.replacedIn(file.content[start:end], fresh)
		if written == file.content[start:end] && !e.equal(fresh) {
			return fault.New(fault.Unsupported, "the entry %s in %s cannot be updated in place", e.Name, e.Path).
				WithHint("Disconnect the agent, and connect it again.")
		}
		return file.write(file.content[:start]+written+file.content[end:], fresh.URL != "")
	})
}

// replace writes an entry anew, for the user. One for a single project would hide that.
func (r Registry) replace(ctx context.Context, client Client, e Entry, fresh Connection) error {
	if _, err := r.Connect(ctx, client, fresh); err != nil || e.Project == "" {
		return err
	}
	return r.Remove(ctx, client, e)
}

func withPort(url, port string) string {
	return strings.Replace(url, ":"+portOf(url)+"/", ":"+port+"/", 1)
}

func (c Connection) equal(other Connection) bool {
	return c.URL == other.URL && c.Token == other.Token && slices.Equal(c.Command, other.Command)
}

// replacedIn returns the text of an entry with the values of fresh in place of this connection's.
func (c Connection) replacedIn(written string, fresh Connection) string {
	if c.URL == "" {
		return strings.Replace(written, spell(c.Command[0], ""), spell(fresh.Command[0], ""), 1)
	}
	return ourToken.ReplaceAllLiteralString(strings.ReplaceAll(written, c.URL, fresh.URL), "Bearer "+fresh.Token)
}

// repairInClaude keeps the entry's other fields, and its scope.
func (r Registry) repairInClaude(ctx context.Context, file configuration, e Entry, fresh Connection) error {
	scope, dir := "user", r.Places.home()
	entries, byProject := file.decode(file.content)
	if e.Project != "" {
		scope, dir, entries = "local", e.Project, byProject[e.Project]
	}
	written := e.replacedIn(spell(entries[e.Name], ""), fresh)
	if err := runClaudeIn(ctx, r.Places, dir, []string{"mcp", "remove", "--scope", scope, e.Name}); err != nil {
		return err
	}
	return runClaudeIn(ctx, r.Places, dir, []string{"mcp", "add-json", "--scope", scope, e.Name, written})
}

// Remove takes out an entry that Disconnect does not know of.
func (r Registry) Remove(ctx context.Context, client Client, e Entry) error {
	if e.Project != "" {
		return runClaudeIn(ctx, r.Places, e.Project, []string{"mcp", "remove", "--scope", "local", e.Name})
	}
	return r.change(ctx, func(*[]record) error {
		_, err := r.withdraw(ctx, client, record{Client: client.Name, Name: e.Name, Path: e.Path})
		return err
	})
}

// Package clients knows how each coding agent is told about the server.
package clients

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/proc"
)

// DefaultName is what the server is called in an agent's configuration.
const DefaultName = "sextant"

// Connection is how an agent reaches the server: over HTTP if there is a URL, and else by running Command.
type Connection struct {
	Name, URL, Token string
	Command          []string
	// Format is what the agent's address asks for. It may be empty.
	Format string
}

// address is the URL as the agent gets it.
func (c Connection) address() string {
	if c.Format == "" {
		return c.URL
	}
	return c.URL + "?format=" + c.Format
}

// Client is a coding agent.
type Client struct {
	// Name is how commands spell it, and Title how prose does.
	Name, Title string
	// Caveat is what to tell the user who has just connected it.
	Caveat string
	// program is its command, if it has one.
	program string
	file    func(Places) string
	// hasOneFile is set if no variable moves the file, so that an entry in any other is not read.
	hasOneFile bool
	format     format
	// local and remote give its entry for a command and for HTTP. remote is nil if it has none.
	local, remote func(Connection) entry
}

// An entry is a server's fields, in the order in which they are written.
type entry []field

type field struct {
	name  string
	value any
}

// All lists the supported clients.
var All = []Client{
	{
		Name:    "claude",
		Title:   "Claude Code",
		program: "claude",
		file:    func(p Places) string { return p.under("CLAUDE_CONFIG_DIR", "", ".claude.json") },
		format:  jsonFormat("mcpServers"),
		local:   command(),
		remote:  http("url"),
	},
	{
		Name:    "codex",
		Title:   "Codex",
		program: "codex",
		file:    func(p Places) string { return p.under("CODEX_HOME", ".codex", "config.toml") },
		format:  tomlFormat("mcp_servers"),
		local:   command(),
		remote:  func(c Connection) entry { return entry{{"url", c.address()}, {"http_headers", authorization(c)}} },
	},
	{
		Name:    "cursor",
		Title:   "Cursor",
		program: "cursor",
		file:    inHome(".cursor/mcp.json"),
		format:  jsonFormat("mcpServers"),
		local:   command(),
		remote:  http("url"),
	},
	{
		Name:    "vscode",
		Title:   "VS Code",
		program: "code",
		file:    func(p Places) string { return p.inApplicationData(runtime.GOOS, "Code/User/mcp.json") },
		format:  jsonFormat("servers"),
		local:   command(field{"type", "stdio"}),
		remote:  http("url", field{"type", "http"}),
	},
	{
		Name:    "windsurf",
		Title:   "Windsurf",
		program: "windsurf",
		file:    inHome(".codeium/windsurf/mcp_config.json"),
		format:  jsonFormat("mcpServers"),
		local:   command(),
		remote:  http("serverUrl"),
		Caveat:  "This reaches only its Cascade agent. For Devin Local, the default in Devin Desktop, connect Devin too.",
	},
	{
		Name:    "devin",
		Title:   "Devin",
		program: "devin",
		file:    func(p Places) string { return p.devinFile(runtime.GOOS) },
		format:  jsonFormat("mcpServers"),
		local:   command(),
		remote:  http("url", field{"transport", "http"}),
	},
	{
		Name:    "gemini",
		Title:   "Gemini CLI",
		program: "gemini",
		file:    func(p Places) string { return p.under("GEMINI_CLI_HOME", "", ".gemini/settings.json") },
		format:  jsonFormat("mcpServers"),
		local:   command(),
		remote:  http("httpUrl"),
	},
	{
		Name:    "copilot",
		Title:   "GitHub Copilot CLI",
		program: "copilot",
		file:    func(p Places) string { return p.under("COPILOT_HOME", ".copilot", "mcp-config.json") },
		format:  jsonFormat("mcpServers"),
		local:   command(field{"type", "local"}, allTools),
		remote:  http("url", field{"type", "http"}, allTools),
	},
	{Name: "opencode", Title: "OpenCode", program: "opencode", file: opencodeFile, format: jsonFormat("mcp"),
		local:  func(c Connection) entry { return entry{{"type", "local"}, {"command", c.Command}} },
		remote: http("url", field{"type", "remote"}, field{"oauth", false})},
	{
		Name:       "claude-desktop",
		Title:      "Claude Desktop",
		file:       func(p Places) string { return p.claudeDesktopFile(runtime.GOOS) },
		hasOneFile: true,
		format:     jsonFormat("mcpServers"),
		local:      command(),
	},
}

// transportFields say how a server is reached. Any other field of an entry is the user's.
var transportFields = []string{
	"type", "transport", "command", "args", "url", "serverUrl", "httpUrl", "headers", "http_headers", "oauth",
}

var allTools = field{"tools", []string{"*"}}

func command(first ...field) func(Connection) entry {
	return func(c Connection) entry {
		return append(append(entry{}, first...), field{"command", c.Command[0]}, field{"args", c.Command[1:]})
	}
}

func http(key string, first ...field) func(Connection) entry {
	return func(c Connection) entry {
		return append(append(entry{}, first...), field{key, c.address()}, field{"headers", authorization(c)})
	}
}

func authorization(c Connection) entry { return entry{{"Authorization", "Bearer " + c.Token}} }

// Names lists what commands call the clients.
func Names() (names []string) {
	for _, client := range All {
		names = append(names, client.Name)
	}
	return names
}

// Named returns the client that a command names.
func Named(name string) (Client, error) {
	for _, client := range All {
		if client.Name == name {
			return client, nil
		}
	}
	return Client{}, fault.New(fault.NotFound, "there is no client %q", name).
		WithHint("Choose from %s. Any other can run `sextant stdio --relay`.", strings.Join(Names(), ", "))
}

// TakesHTTP reports whether the client can be connected over HTTP.
func (c Client) TakesHTTP() bool { return c.remote != nil }

func (c Client) entry(connection Connection) (entry, error) {
	switch err := CheckName(connection.Name); {
	case err != nil:
		return nil, err
	case connection.URL == "":
		return c.local(connection), nil
	case !c.TakesHTTP():
		return nil, fault.New(fault.Unsupported, "%s launches its own servers and does not accept a URL", c.Title).
			WithHint("Connect it without --http.")
	}
	return c.remote(connection), nil
}

// Configuration returns what to paste into the client's file, or for Claude Code into a shell.
func (c Client) Configuration(connection Connection) (string, error) {
	if c.Name == claude {
		return claudeCommand(connection, runtime.GOOS)
	}
	fields, err := c.entry(connection)
	if err != nil {
		return "", err
	}
	content, _, err := c.format.put("", connection.Name, fields)
	return strings.TrimSpace(content), err
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// CheckName refuses a name under which an agent could not register the server.
func CheckName(name string) error {
	if !plainName.MatchString(name) {
		return fault.New(fault.InvalidArgument, "%q is not a valid server name", name).
			WithHint("Use letters, digits, - and _, starting with a letter or a digit.")
	}
	return nil
}

// Found reports whether the client is on this machine. It runs nothing.
func (c Client) Found(places Places) bool {
	sign := c.file(places)
	if c.Name != claude {
		sign = filepath.Dir(sign)
	}
	_, err := os.Stat(sign)
	return err == nil || c.program != "" && proc.LookPathAll(c.program, places) != nil
}

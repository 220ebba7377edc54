package clients

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/proc"
)

// claude is set up through its own command, since it rewrites its file all the time.
const claude = "claude"

// plainWord matches what is plain text in every shell.
var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:=+-]+$`)

func claudeRemoval(name string) []string { return []string{"mcp", "remove", "--scope", "user", name} }

func claudeAddition(c Connection) []string {
	if c.URL == "" {
		return append([]string{"mcp", "add", "--scope", "user", c.Name, "--"}, c.Command...)
	}
	return []string{
		"mcp",
		"add",
		"--transport",
		"http",
		"--scope",
		"user",
		c.Name,
		c.address(),
		"--header",
		"Authorization: Bearer " + c.Token,
	}
}

// claudeCommand returns one line that registers the server, for PowerShell on Windows and for a Unix shell elsewhere.
func claudeCommand(c Connection, system string) (string, error) {
	if err := CheckName(c.Name); err != nil {
		return "", err
	}
	if c.URL != "" && (!plainWord.MatchString(c.URL) || !plainWord.MatchString(c.Token)) {
		return "", fault.New(fault.InvalidArgument, "the URL or the token contains shell metacharacters").
			WithHint("Run `sextant token regenerate`.")
	}
	nowhere := "/dev/null"
	quote := strings.NewReplacer("'", `'\''`)
	if system == "windows" {
		nowhere = "$null"
		quote = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’")
	}
	words := claudeAddition(c)
	for i, word := range words {
		switch {
		case c.URL != "" && i == len(words)-1:
			words[i] = `"` + word + `"`
		case !plainWord.MatchString(word) || word == "--" && system == "windows":
			words[i] = "'" + quote.Replace(word) + "'"
		}
	}
	// Claude Code refuses a name that it already has, so any old entry goes
	// first, and its complaint when there is none is hidden.
	return fmt.Sprintf("claude %s 2>%s; claude %s", strings.Join(claudeRemoval(c.Name), " "), nowhere, strings.Join(words, " ")), nil
}

func runClaude(ctx context.Context, places Places, arguments []string) error {
	return runClaudeIn(ctx, places, places.home(), arguments)
}

func runClaudeIn(ctx context.Context, places Places, dir string, arguments []string) error {
	// On Windows, LookPath adds .exe or .cmd to each of these.
	for _, name := range []string{
		claude, filepath.Join(places.home(), ".local/bin/claude"), filepath.Join(places.home(), ".claude/local/claude"),
	} {
		if path, err := proc.LookPath(name, places); err == nil {
			if _, err = proc.Output(ctx, proc.Spec{Path: path, Args: arguments, Dir: dir, Env: places}); err != nil {
				return fault.New(fault.Unsupported, "`claude mcp %s` failed: %v", arguments[1], err).
					WithHint("Check that `claude mcp list` works.")
			}
			return nil
		}
	}
	return fault.New(fault.NotFound, "the command claude is not on the PATH").
		WithHint("Install Claude Code. If it is installed, copy the claude command from Sextant's tray menu and paste it in your terminal.")
}

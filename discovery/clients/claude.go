// Package clients knows how each coding agent is told about the server.
package clients

import (
	"fmt"
	"regexp"
	"runtime"

	"sextant/internal/fault"
)

// DefaultName is what the server is called in an agent's configuration.
const DefaultName = "sextant"

// Connection is what an agent needs to reach the server over HTTP.
type Connection struct {
	Name, URL, Token string
}

// The user pastes the command into a shell that we do not know, and shells
// disagree on quoting. So every part is held to characters that are plain text
// in all of them.
var (
	plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:=+~-]+$`)
)

// CheckName refuses a name under which an agent could not register the server.
func CheckName(name string) error {
	if !plainName.MatchString(name) {
		return fault.New(fault.InvalidArgument, "%q cannot name a server", name).
			WithHint("Use letters, digits, - and _, starting with a letter or a digit.")
	}
	return nil
}

// ClaudeCommand returns one line that registers the server with Claude Code,
// for PowerShell on Windows and for a Unix shell elsewhere.
func ClaudeCommand(connection Connection) (string, error) {
	return claudeCommand(connection, runtime.GOOS)
}

func claudeCommand(c Connection, system string) (string, error) {
	if err := CheckName(c.Name); err != nil {
		return "", err
	}
	if !plainWord.MatchString(c.URL) || !plainWord.MatchString(c.Token) {
		return "", fault.New(fault.InvalidArgument, "the URL or the token has characters that a shell would act on").
			WithHint("Run `sextant token regenerate`.")
	}
	nowhere := "/dev/null"
	if system == "windows" {
		nowhere = "$null"
	}
	// Claude Code refuses a name that it already has, so any old entry goes
	// first, and its complaint when there is none is hidden.
	return fmt.Sprintf(`claude mcp remove --scope user %[1]s 2>%[4]s; `+
		`claude mcp add --transport http --scope user %[1]s %[2]s --header "Authorization: Bearer %[3]s"`,
		c.Name, c.URL, c.Token, nowhere), nil
}

package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sextant/internal/atomicfile"
	"sextant/server"
)

// NewErrors answers Claude Code's PostToolUse hook: it returns the compile errors that the session has not been shown.
// It returns none where the server is off or cannot tell, since a hook runs in every folder and must not get in the way.
func NewErrors(ctx context.Context, options Options, input io.Reader) (string, error) {
	var event struct {
		Session string `json:"session_id"`
		Folder  string `json:"cwd"`
		Tool    struct {
			File string `json:"file_path"`
		} `json:"tool_input"`
	}
	if err := json.NewDecoder(input).Decode(&event); err != nil {
		return "", fmt.Errorf("the input is not a hook's JSON: %w", err)
	}
	endpoint, unread := options.Folders.Endpoint().Read()
	if unread != nil {
		return "", nil //nolint:nilerr // The server is off.
	}
	markFile := filepath.Join(options.Folders.Cache, "hook", fmt.Sprintf("%.8x", sha256.Sum256([]byte(event.Session+event.Folder))))
	mark, _ := os.ReadFile(markFile) // A session's first call has none.
	var answer struct {
		Mark     string
		Problems []struct {
			Path, Message string
			Line          int
		}
	}
	// A mark expires with the server.
	for _, since := range []string{string(mark), ""} {
		arguments, _ := json.Marshal(map[string]string{"since": since, "project": cmp.Or(event.Tool.File, event.Folder)})
		call := server.RemoteCall{URL: endpoint.URL, Token: endpoint.Token, Tool: "get_problems", Arguments: arguments, Format: "json"}
		if result, err := call.Do(ctx); err == nil && !result.IsError && json.Unmarshal([]byte(result.Text), &answer) == nil {
			break
		}
		if since == "" {
			return "", nil
		}
	}
	var lines strings.Builder
	for _, problem := range answer.Problems {
		fmt.Fprintf(&lines, "%s:%d: %s\n", problem.Path, problem.Line, problem.Message)
	}
	return lines.String(), atomicfile.WritePrivate(markFile, []byte(answer.Mark))
}

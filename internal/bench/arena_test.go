//go:build peers

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/engines"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// An arena is a copy of the repository, with a home folder in which every contender starts alike.
type arena struct {
	*testing.T
	root, home string
	engines    *engines.Manager
	env        []string
}

func newArena(t *testing.T, repository string) *arena {
	scratch := text.Canonical(t.TempDir())
	a := &arena{
		T:       t,
		root:    filepath.Join(scratch, "repository"),
		home:    filepath.Join(scratch, "home"),
		engines: engines.NewManager(engines.Options{}),
	}
	must(exec.Command("cp", "-R", repository+"/.", a.root).Output())
	a.env = append(
		slices.Clone(a.engines.Environ(t.Context())),
		"HOME="+a.home,
		"XDG_CACHE_HOME="+a.home,
		"XDG_CONFIG_HOME="+a.home,
		"SEXTANT_ENGINES="+a.engines.Dir(),
	)
	return a
}

// apart runs a part of the measurement, whose programs end with it.
func (a *arena) apart(name string, part func(*arena)) {
	a.Run(name, func(t *testing.T) {
		own := *a
		own.T = t
		part(&own)
	})
}

func (a *arena) path(relative string) string { return filepath.Join(a.root, relative) }

func (a *arena) write(path, content string) string {
	must(0, os.MkdirAll(filepath.Dir(path), 0o750))
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (a *arena) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(a.Context(), program, args...)
	command.Dir, command.Env = a.root, a.env
	return command
}

type caller func(tool string, arguments lsp.Object) (answer string)

// serve starts an MCP server on stdio.
func (a *arena) serve(env []string, program string, args ...string) caller {
	command := exec.Command(program, args...)
	command.Dir, command.Env = a.root, slices.Concat(a.env, env)
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	session := must(
		client.Connect(a.Context(), &mcp.CommandTransport{Command: command}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-06-18"}),
	)
	a.Cleanup(func() { _ = session.Close() })
	return func(tool string, arguments lsp.Object) (answer string) {
		result, err := session.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			return err.Error()
		}
		for _, content := range result.Content {
			if block, isText := content.(*mcp.TextContent); isText {
				answer += block.Text
			}
		}
		return answer
	}
}

// places reads the matches of a pattern with a path and a line, the first of which has the number base.
func (a *arena) places(answer, pattern string, base int) (places []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(answer, -1) {
		places = append(places, fmt.Sprint(text.Relative(a.root, match[1]), ":", must(strconv.Atoi(match[2]))+1-base))
	}
	return places
}

// megabytes adds up the proportional set sizes of a process and its descendants, leaving out our own. It is 0 where there is no /proc.
func megabytes(pid string) (total float64) {
	summary, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	if size := regexp.MustCompile(`Pss: +(\d+)`).FindSubmatch(summary); size != nil && pid != "self" {
		total = float64(must(strconv.Atoi(string(size[1])))) * 1024 / 1e6
	}
	for _, child := range childrenOf(pid) {
		total += megabytes(child)
	}
	return total
}

func childrenOf(pid string) (children []string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		content, _ := os.ReadFile(list)
		children = append(children, strings.Fields(string(content))...)
	}
	return children
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

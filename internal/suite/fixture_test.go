package suite

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"

	"sextant/internal/backend/builtin"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
	"sextant/internal/workspace"
	"sextant/server"
	"sextant/tools"
)

const (
	token = "the-token"
	// patience is the time for a call. It is long, so that a busy machine fails no test.
	patience = 10 * time.Minute
)

// A fixture is a server with one added project and one client. Its engines end
// with the test.
type fixture struct {
	t testing.TB
	// work is the test's folder, and root is the project's, inside it.
	work, root string
	workspace  *workspace.Workspace
	server     *server.Server
	url        string
	client     *mcp.ClientSession
}

// newFixture serves an empty project in the folder name. The languages default to all.
func newFixture(t testing.TB, name string, languages ...lang.Language) *fixture {
	t.Helper()
	return newWatchedFixture(t, detection{}, name, languages...)
}

// newWatchedFixture is newFixture with a method of change detection. SEXTANT_WATCH replaces Auto.
func newWatchedFixture(t testing.TB, d detection, name string, languages ...lang.Language) *fixture {
	t.Helper()
	method, err := watch.ParseMethod(cmp.Or(string(d.method), os.Getenv(watch.Variable)))
	if err != nil {
		t.Fatal(err)
	}
	if languages == nil {
		languages = builtin.Languages()
	}
	// The name of a test's own temporary folder is long, and can hold any character.
	scratch, err := os.MkdirTemp("", "sextant-")
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, work: filepath.Join(text.Canonical(scratch), "work")}
	t.Cleanup(func() { f.check(os.RemoveAll(scratch)) })
	f.root = filepath.Join(f.work, name)
	f.check(os.MkdirAll(f.root, 0o750))
	if method == watch.Watchman {
		f.check(os.Mkdir(f.path(".hg"), 0o750)) // With no folder for the cookies, the project would be scanned.
	}
	log := slog.New(slog.DiscardHandler)
	if _, isTest := t.(*testing.T); isTest {
		log = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	f.workspace = workspace.New(workspace.Options{
		Languages:  languages,
		Engines:    sharedEngines,
		CacheDir:   filepath.Join(scratch, "cache"),
		JournalDir: filepath.Join(scratch, "journal"),
		Log:        log,
		HeadStart:  d.headStart,
		Watch:      method,
	})
	t.Cleanup(f.workspace.Close)
	f.workspace.Configure(workspace.Config{Projects: []string{f.root}})
	f.server = server.New(server.Options{Version: "test", Workspace: f.workspace})
	f.limitCalls(patience)
	listener, err := f.server.Listen(0, token)
	f.check(err)
	t.Cleanup(func() { _ = listener.Close() })
	f.url = listener.URL()
	f.client = f.connect()
	return f
}

// sample serves the language's sample project from the folder name.
func (s *testLanguage) sample(t testing.TB, name string, languages ...lang.Language) *fixture {
	t.Helper()
	s.skipUnlessSelected(t)
	skipUnlessAvailable(t, s.detection.method)
	f := newWatchedFixture(t, s.detection, name, languages...)
	archive, err := txtar.ParseFile(filepath.Join("testdata", s.name, "sample.txt"))
	f.check(err)
	f.extract(archive)
	if s.prepare != nil {
		s.prepare(f)
	}
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) limitCalls(limit time.Duration) {
	f.server.Configure(server.Config{Tools: tools.Catalogue(), CallTimeout: limit})
}

type bearer struct{ http.Transport }

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	return b.Transport.RoundTrip(request)
}

// connect returns one more client, which has the given roots.
func (f *fixture) connect(roots ...string) *mcp.ClientSession {
	f.t.Helper()
	return f.connectTo(f.url, roots...)
}

func (f *fixture) connectTo(url string, roots ...string) *mcp.ClientSession {
	f.t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "suite", Version: "1"}, nil)
	for _, root := range roots {
		client.AddRoots(&mcp.Root{URI: text.URI(f.path(root))}) //nolint:staticcheck // Most clients speak a revision that has roots.
	}
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: &bearer{}}, MaxRetries: -1}
	session, err := client.Connect(f.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	f.check(err)
	f.t.Cleanup(func() { _ = session.Close() })
	return session
}

type arguments = map[string]any

// An answer is a tool's text, with the fields that tests in Go look at.
type answer struct {
	text               string
	Error              *fault.Error
	Root               string
	Total              int
	Complete, UpToDate bool
	Truncated          bool
	Mark, NextCursor   string
	UndoID, Diff       string
	Changed            bool

	Problems, Matches, Symbols, Definitions, Elements, Gaps, Files, NewProblems []item
}

type item struct {
	Symbol, EnclosingElement, Path, Source string
	Line, Column                           int
}

// callAs may be used from any goroutine. The answer may be an error.
func (f *fixture) callAs(client *mcp.ClientSession, tool string, given any) answer {
	f.t.Helper()
	result, err := client.CallTool(f.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: given})
	if err != nil || len(result.Content) != 1 || result.StructuredContent != nil {
		f.t.Errorf("%s gave %+v, %v; want one text block", tool, result, err)
		return answer{}
	}
	a := answer{text: result.Content[0].(*mcp.TextContent).Text}
	err = json.Unmarshal([]byte(a.text), &a)
	if err != nil || result.IsError != (a.Error != nil) ||
		a.Error != nil && a.Error.Hint == "" {
		f.t.Errorf("%s gave a malformed answer (%v, isError %v):\n%s", tool, err, result.IsError, a.text)
	}
	return a
}

// textOf returns an answer in whatever format the client has.
func (f *fixture) textOf(client *mcp.ClientSession, tool string, given arguments) string {
	f.t.Helper()
	result, err := client.CallTool(f.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: given})
	f.check(err)
	return result.Content[0].(*mcp.TextContent).Text
}

// call ends the test if the answer is an error.
func (f *fixture) call(tool string, given arguments) answer {
	f.t.Helper()
	a := f.callAs(f.client, tool, given)
	if a.Error != nil {
		f.t.Fatalf("%s %v failed: %s", tool, given, a.text)
	}
	return a
}

func (f *fixture) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.root, name)
}

func (f *fixture) extract(archive *txtar.Archive) {
	f.t.Helper()
	for _, file := range archive.Files {
		if !strings.HasPrefix(file.Name, "@") {
			f.write(file.Name, string(file.Data))
		}
	}
}

func (f *fixture) read(name string) string {
	f.t.Helper()
	content, err := os.ReadFile(f.path(name))
	f.check(err)
	return string(content)
}

func (f *fixture) write(name, content string) {
	f.t.Helper()
	f.check(os.MkdirAll(filepath.Dir(f.path(name)), 0o750))
	f.check(os.WriteFile(f.path(name), []byte(content), 0o600))
}

func (f *fixture) replace(name, from, to string) {
	f.t.Helper()
	content := f.read(name)
	if !strings.Contains(content, from) {
		f.t.Fatalf("%s does not hold %q", name, from)
	}
	f.write(name, strings.Replace(content, from, to, 1))
}

// sneak replaces text as a tool that keeps modification times does.
func (f *fixture) sneak(name, from, to string) {
	f.t.Helper()
	before, err := os.Stat(f.path(name))
	f.check(err)
	f.replace(name, from, to)
	f.check(os.Chtimes(f.path(name), time.Time{}, before.ModTime()))
}

// run returns what a program prints in the project's folder.
func (f *fixture) run(program string, args ...string) string {
	f.t.Helper()
	output, err := proc.Output(f.t.Context(), proc.Spec{
		Path: program, Args: args, Dir: f.root, Env: sharedEngines.Environ(f.t.Context()),
	})
	if err != nil {
		f.t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

// commit records the whole project in git, making the repository if need be.
func (f *fixture) commit() {
	f.t.Helper()
	f.run("git", "init", "-q")
	f.run("git", "add", "-A")
	f.run("git", "commit", "-qm", "A state")
}

// age gives a file a modification time that is long ago, and always the same.
func (f *fixture) age(name string) {
	f.t.Helper()
	f.check(os.Chtimes(f.path(name), time.Time{}, time.Unix(1_700_000_000, 0)))
}

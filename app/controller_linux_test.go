package app

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"sextant/app/folders"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/server"
	"sextant/server/token"
	"sextant/tools"
)

func TestMain(m *testing.M) {
	// The log library has no way to stop the goroutine that rotates its files.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("gopkg.in/natefinch/lumberjack%2ev2.(*Logger).millRun"))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// start returns a tray's controller that has no keyring, and is set to a free port.
func start(t *testing.T) *Controller {
	scratch := t.TempDir()
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(scratch, "no-bus"))
	home, err := folders.Under(filepath.Join(scratch, "home"))
	if err != nil {
		t.Fatal(err)
	}
	c, err := Start(Options{Folders: home, Tools: tools.Catalogue()}, Tray)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	check(t, listener.Close())
	check(t, c.SetPort(listener.Addr().(*net.TCPAddr).Port))
	return c
}

// settled waits for the server to be past starting.
func settled(c *Controller) ServerState {
	states := make(chan ServerState, 1)
	c.Watch(func(state State) {
		if state.Server.Phase != Starting {
			select {
			case states <- state.Server:
			default:
			}
		}
	})
	return <-states
}

func TestChangesAtOnceLeaveServerFileAndStoreInAgreement(t *testing.T) {
	c := start(t)
	remote := Remote(c.options.Folders.State)
	c.Watch(func(State) {})
	var group sync.WaitGroup
	for _, change := range []func() error{
		c.Enable,
		c.Disable,
		func() error { return c.Regenerate(t.Context(), token.Nowhere) },
		func() error { return remote.Regenerate(t.Context(), token.Nowhere) },
		func() error {
			_, err := remote.AgentConfiguration(t.Context(), Joining{Client: "claude", Name: "sextant", HTTP: true})
			return err
		},
	} {
		group.Go(func() {
			for range 10 {
				check(t, change())
			}
		})
	}
	group.Wait()
	check(t, c.Enable())
	if server := settled(c); server.Phase != Listening {
		t.Fatalf("the server is %+v", server)
	}
	stored, err := c.tokens.Load(t.Context(), nil)
	check(t, err)
	endpoint, err := c.options.Folders.Endpoint().Read()
	if err != nil || endpoint.Token != stored {
		t.Errorf("endpoint.json has %q and the store %q: %v", endpoint.Token, stored, err)
	}
	if result, err := Call(t.Context(), c.options, "list_projects", nil, t.TempDir()); err != nil || result.IsError {
		t.Errorf("a call gave %+v, %v", result, err)
	}
}

func TestServerStaysDownIfItCannotBeDiscovered(t *testing.T) {
	c := start(t)
	check(t, os.MkdirAll(filepath.Join(string(c.options.Folders.Endpoint()), "in the way"), 0o700))
	check(t, c.Enable())
	server := settled(c)
	if server.Phase != Failed || !strings.Contains(server.Summary(), "discovery file") {
		t.Errorf("the server is %+v", server)
	}
	if connection, err := net.Dial("tcp", server.Address()); err == nil {
		check(t, connection.Close())
		t.Error("the port is open")
	}
}

func TestOffersToTrustAreBoundedAndGoWhenTaken(t *testing.T) {
	c := start(t)
	parent := canonical(t.TempDir())
	for _, name := range strings.Split("a b c d e f g g", " ") {
		c.noteRefusal(filepath.Join(parent, name))
		c.noteCall(server.Call{})
	}
	if refused := c.State().Refused; len(refused) != maxTrustOffers || filepath.Base(refused[0]) != "c" {
		t.Errorf("the offers are %q", refused)
	}
	link := filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(parent, link))
	check(t, c.Trust(t.Context(), link))
	check(t, c.Trust(t.Context(), parent+"/"))
	if state := c.State(); len(state.Refused) > 0 || !slices.Equal(state.Settings.TrustedFolders, []string{parent}) {
		t.Errorf("the offers are %q, and %q is trusted", state.Refused, state.Settings.TrustedFolders)
	}
}

func TestMisspeltNamesInTheSettingsAreWarnings(t *testing.T) {
	c := start(t)
	content := `{"toolsets": ["cod"], "tools": {"get_problem": false}, "enginePaths": {"gopl": "/x"}}`
	check(t, os.WriteFile(string(c.options.Folders.Settings()), []byte(content), 0o600))
	c.Reload()
	warnings := strings.Join(c.State().SettingsWarnings, "\n")
	for _, name := range []string{`"cod"`, `"get_problem"`, `"gopl"`} {
		if !strings.Contains(warnings, name) {
			t.Errorf("%s is not in:\n%s", name, warnings)
		}
	}
}

func TestOptionalProgramsAreInstalledOnlyWhenAskedFor(t *testing.T) {
	options := Options{Languages: []lang.Language{
		{Programs: []engines.Program{{Name: "jdk", Language: "java"}, {Name: "gradle", Language: "java", Optional: true}}},
		{Programs: []engines.Program{{Name: "go", Language: "go"}, {Name: "gopls", Language: "go"}}},
	}}
	for asked, want := range map[string]string{"": "jdk go gopls", "java": "jdk", "go": "go gopls", "gopls gradle": "gradle gopls"} {
		programs, err := options.ProgramsFor(strings.Fields(asked), false)
		var got []string
		for _, program := range programs {
			got = append(got, program.Name)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q stands for %q, want %q: %v", asked, got, want, err)
		}
	}
}

func TestDisconnectingAnAgentEndsTheComplaintAboutIt(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CODEX_HOME", dir)
	t.Setenv("SHELL", "/bin/sh")
	c, file := start(t), filepath.Join(dir, "config.toml")
	_, err := c.ConnectAgent(t.Context(), Joining{Client: "codex", HTTP: true})
	check(t, err)
	check(t, os.WriteFile(file, []byte("["), 0o600))
	if err := c.Regenerate(t.Context(), token.Nowhere); err == nil || c.State().AgentsProblem == nil {
		t.Fatalf("a file that cannot take the new token gave %v", err)
	}
	check(t, os.Remove(file))
	_, err = c.DisconnectAgent(t.Context(), Joining{Client: "codex"})
	check(t, err)
	if problem := c.State().AgentsProblem; problem != nil {
		t.Errorf("the state still says: %v", problem)
	}
}

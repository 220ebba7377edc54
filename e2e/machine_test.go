//go:build linux

package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"sextant/app"
	"sextant/discovery"
	"sextant/internal/engines"
)

// patience only turns a hang into a failure. No test depends on its length.
var patience = must(time.ParseDuration(cmp.Or(os.Getenv("SEXTANT_TEST_PATIENCE"), "4m")))

var binaries string

func TestMain(m *testing.M) {
	var err error
	binaries, err = os.MkdirTemp("", "sextant-e2e-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(binaries) }()
	m.Run()
}

// build makes a binary on first use, and gives its path.
type build func() (string, error)

var (
	full  = builder("full", "CGO_ENABLED=1", "")
	nogui = builder("nogui", "CGO_ENABLED=0", "nogui")
)

func builder(name, cgo, tags string) build {
	return sync.OnceValues(func() (string, error) {
		path := filepath.Join(binaries, name, "sextant")
		command := exec.Command("go", "build", "-tags", tags, "-o", path, "sextant/cmd/sextant")
		command.Env = append(os.Environ(), cgo)
		if output, err := command.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building: %w\n%s", err, output)
		}
		return path, nil
	})
}

var goCache = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "env", "GOCACHE").Output() })

// machine is a user's account with nothing in it: no display, no keyring, no settings.
type machine struct {
	t      testing.TB
	binary string
	home   string
	// state is SEXTANT_HOME.
	state string
	// dir is the working folder of commands.
	dir string
	env map[string]string
}

func newMachine(t testing.TB, binary build) *machine {
	t.Helper()
	// The test's own folder has too long a name for the sockets in it.
	home := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "home-"))))
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	m := &machine{t: t, binary: must(binary()), home: home, dir: home, state: filepath.Join(home, "sextant")}
	m.env = map[string]string{
		"HOME":            home,
		"PATH":            os.Getenv("PATH"),
		"SHELL":           "/bin/sh",
		"LANG":            "C.UTF-8",
		"XDG_RUNTIME_DIR": m.mkdir("run"),
		// Left unset, the real user's session bus would be found.
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=" + filepath.Join(home, "run", "bus"),
		"SEXTANT_HOME":             m.state,
		"SEXTANT_ENGINES":          engines.DefaultDir(),
		"GOCACHE":                  strings.TrimSpace(string(must(goCache()))),
		"GOPROXY":                  "off",
	}
	m.write(".config/go/telemetry/mode", "off")
	m.configure(nil)
	return m
}

// must is for set-up that fails only when the machine itself is at fault.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (m *machine) mkdir(path string) string {
	path = filepath.Join(m.home, path)
	check(os.MkdirAll(path, 0o700))
	return path
}

func (m *machine) write(path, content string) string {
	path = filepath.Join(m.mkdir(filepath.Dir(path)), filepath.Base(path))
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

type settings = map[string]any

// configure replaces the settings, with a free port and no installing unless they say otherwise.
func (m *machine) configure(given settings) (port int) {
	all := settings{"port": freePort(), "installEngines": false}
	maps.Copy(all, given)
	m.write("sextant/settings.json", string(must(json.MarshalIndent(all, "", "  "))))
	return all["port"].(int)
}

func freePort() int {
	listener, port := occupyPort()
	check(listener.Close())
	return port
}

func occupyPort() (net.Listener, int) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func (m *machine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = m.dir
	command.WaitDelay = 5 * time.Second
	for name, value := range m.env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	status         int
}

func (m *machine) exec(program string, args ...string) outcome {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	command := m.command(ctx, program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); ctx.Err() != nil || err != nil && !errors.As(err, new(*exec.ExitError)) {
		m.t.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// ok runs a sextant command that must succeed, and returns what it printed.
func (m *machine) ok(args ...string) string {
	m.t.Helper()
	result := m.exec(m.binary, args...)
	if result.status != 0 {
		m.t.Fatalf("sextant %q: exit status %d\n%s%s", args, result.status, result.stdout, result.stderr)
	}
	return strings.TrimSpace(result.stdout)
}

// fails runs a sextant command that must end with the status, and returns all that it printed.
func (m *machine) fails(status int, args ...string) string {
	m.t.Helper()
	result := m.exec(m.binary, args...)
	if result.status != status {
		m.t.Fatalf("sextant %q: exit status %d, want %d\n%s%s", args, result.status, status, result.stdout, result.stderr)
	}
	return result.stdout + result.stderr
}

func (m *machine) status() (state app.State) {
	m.t.Helper()
	check(json.Unmarshal([]byte(m.ok("status", "--json")), &state))
	return state
}

// call calls a tool, again and again while its engine is not ready.
func (m *machine) call(args ...string) string {
	m.t.Helper()
	var result outcome
	eventually(m.t, "an answer from "+args[0], func() bool {
		result = m.exec(m.binary, append([]string{"call"}, args...)...)
		return !strings.Contains(result.stdout, `"not_ready"`)
	})
	if result.status != 0 {
		m.t.Fatalf("sextant call %q:\n%s%s", args, result.stdout, result.stderr)
	}
	return result.stdout
}

func (m *machine) endpointFile() string { return filepath.Join(m.state, "endpoint.json") }

// process is a program that runs until it is stopped, at the latest with its test.
type process struct {
	t    testing.TB
	pid  int
	done chan struct{}
	// status is set before done is closed.
	status int

	mu     sync.Mutex // Guards output.
	output bytes.Buffer
}

func (m *machine) start(stdin, program string, args ...string) *process {
	m.t.Helper()
	p := &process{t: m.t, done: make(chan struct{})}
	command := m.command(context.Background(), program, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), p, p
	if err := command.Start(); err != nil {
		m.t.Fatalf("%v; `make test` installs what the tests need", err)
	}
	p.pid = command.Process.Pid
	go func() {
		_ = command.Wait()
		p.status = command.ProcessState.ExitCode()
		close(p.done)
	}()
	m.t.Cleanup(func() {
		p.stop(syscall.SIGTERM)
		if m.t.Failed() {
			m.t.Logf("%s printed:\n%s", filepath.Base(program), p.printed())
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

func (p *process) printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *process) awaitOutput(text string) {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("the output %q", text), func() bool {
		ended := p.ended()
		found := strings.Contains(p.printed(), text)
		if ended && !found {
			p.t.Fatalf("the program ended without printing %q", text)
		}
		return found
	})
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// stop sends the signal, and returns the exit status.
func (p *process) stop(signal syscall.Signal) int {
	if !p.ended() {
		_ = syscall.Kill(p.pid, signal)
	}
	select {
	case <-p.done:
	case <-time.After(patience):
		_ = syscall.Kill(p.pid, syscall.SIGKILL)
		<-p.done
		p.t.Errorf("%v did not end the process", signal)
	}
	return p.status
}

// serve starts `sextant serve`, and returns once it listens.
func (m *machine) serve(flags ...string) (*process, discovery.Endpoint) {
	m.t.Helper()
	server := m.start("", m.binary, append([]string{"serve"}, flags...)...)
	server.awaitOutput("Listening on")
	return server, m.endpoint()
}

// endpoint waits for the discovery file of a live process.
func (m *machine) endpoint() (endpoint discovery.Endpoint) {
	m.t.Helper()
	eventually(m.t, "endpoint.json", func() bool {
		var err error
		endpoint, err = discovery.File(m.endpointFile()).Read()
		return err == nil
	})
	return endpoint
}

// eventually waits for something that another process does and does not announce.
func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func requireMode(t testing.TB, path string, want os.FileMode) {
	t.Helper()
	if got := must(os.Stat(path)).Mode().Perm(); got != want {
		t.Errorf("%s has mode %o, want %o", path, got, want)
	}
}

// goProject writes a module in which main.go calls Total, and returns its folder.
func (m *machine) goProject(dir string) string {
	m.write(dir+"/total.go", "package main\n\nfunc Total(price int) int { return price }\n")
	m.write(dir+"/main.go", "package main\n\nfunc main() { println(Total(1)) }\n")
	return filepath.Dir(m.write(dir+"/go.mod", "module shop\n\ngo 1.22\n"))
}

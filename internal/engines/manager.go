package engines

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/adrg/xdg"
)

// Options are what a Manager is made with. Each may be left out.
type Options struct {
	// Dir is the folder that Sextant installs into; empty means DefaultDir.
	Dir string
	Log *slog.Logger
	// OnChange is called when a Status may have changed. It must be quick.
	OnChange func()
	// OnInstall is told, in a sentence, when an install begins and ends.
	OnInstall func(message string)
	// Env is the whole environment, in place of ours and the login shell's.
	Env []string
	// Substitute replaces each download, so that a test can serve it.
	Substitute func(p Program, original Download) Download
}

// Config is the part of the user's settings that concerns engines.
type Config struct {
	// Paths are overrides by program name: an executable, a launcher or a home.
	Paths map[string]string
	// Install lets Ensure install what is missing.
	Install bool
}

// Status is what there is to show about a program.
type Status struct {
	Program Program
	Found   Found
	// Err says why there is no usable copy: the last install's failure, or else
	// what Find said.
	Err error
	// Installable is set if there is no usable copy, and this machine has a way to install one.
	Installable bool
	Installing  bool
	Progress    string
}

// Manager finds and installs programs. It is safe for concurrent use. Its
// goroutines are one for each install, which ends when its last caller leaves,
// and one that asks the login shell, which has a time limit.
type Manager struct {
	options Options
	login   loginEnvironment
	outputs outputCache
	// unsavedVerdicts maps the file that could not be written to its verdict.
	unsavedVerdicts sync.Map
	// inSelfTest is set for the manager that a SelfTest gets.
	inSelfTest bool

	mu       sync.Mutex // guards the fields below, and the installs' listeners
	config   Config
	installs map[string]*install // those in progress, by the program's key
	failures map[string]error    // how each program's last install failed
}

// DefaultDir is SEXTANT_ENGINES, or else a folder among the user's data. It
// ignores SEXTANT_HOME, so that instances share what is large and read-only.
func DefaultDir() string {
	if dir := os.Getenv("SEXTANT_ENGINES"); dir != "" {
		return absolute(dir)
	}
	return filepath.Join(xdg.DataHome, "sextant", "engines")
}

// NewManager returns a manager that installs nothing by itself until Configure
// allows it.
func NewManager(options Options) *Manager {
	if options.Dir == "" {
		options.Dir = DefaultDir()
	}
	options.Dir = absolute(options.Dir)
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	if options.OnChange == nil {
		options.OnChange = func() {}
	}
	if options.OnInstall == nil {
		options.OnInstall = func(string) {}
	}
	return &Manager{options: options, installs: map[string]*install{}, failures: map[string]error{}}
}

// Dir is the folder that Sextant installs into.
func (m *Manager) Dir() string { return m.options.Dir }

// Configure applies the settings to later calls.
func (m *Manager) Configure(config Config) {
	config.Paths = maps.Clone(config.Paths)
	m.mu.Lock()
	changed := !maps.Equal(config.Paths, m.config.Paths)
	m.config = config
	m.mu.Unlock()
	if changed {
		m.options.OnChange()
	}
}

// Ensure finds the program, and installs it if it is missing and the settings
// allow that.
func (m *Manager) Ensure(ctx context.Context, p Program) (Found, error) {
	found, err := m.Find(ctx, p)
	// An install would not fix a wrong override, which would still win.
	if config := m.settings(); err == nil || !config.Install || config.Paths[p.Name] != "" {
		return found, err
	}
	if allows, gated := ctx.Value(gateKey{}).(func() bool); gated && !allows() {
		return found, err
	}
	return m.Install(ctx, p)
}

// Overrides returns the paths that the settings give for programs, as text.
func (m *Manager) Overrides() string { return fmt.Sprint(m.settings().Paths) }

type gateKey struct{}

// WithInstallGate returns a context in which Ensure asks allows before it installs anything.
func WithInstallGate(ctx context.Context, allows func() bool) context.Context {
	return context.WithValue(ctx, gateKey{}, allows)
}

// Status reports on the program without installing anything.
func (m *Manager) Status(ctx context.Context, p Program) Status {
	p = p.resolved(ctx, m)
	status := Status{Program: p}
	status.Found, status.Err = m.Find(ctx, p)
	status.Installable = status.Err != nil && m.newJob(ctx, p).obstacle(ctx) == nil
	m.mu.Lock()
	defer m.mu.Unlock()
	if running := m.installs[p.key()]; running != nil {
		status.Installing, status.Progress = true, running.progress
	} else if failure := m.failures[p.key()]; failure != nil && status.Err != nil && m.config.Paths[p.Name] == "" {
		status.Err = failure
	}
	return status
}

func (m *Manager) settings() Config {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.config
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

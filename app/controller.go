// Package app is the controller that the tray, the window and the commands all
// drive. It turns the settings into a running server, and describes the result
// in one [State].
package app

import (
	"context"
	"os"
	"sync"
	"time"

	"sextant/app/control"
	"sextant/app/folders"
	"sextant/app/logs"
	"sextant/internal/config"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/watch"
	"sextant/internal/workspace"
	"sextant/prefs"
	"sextant/server"
	"sextant/server/token"
	"sextant/tools"
)

// Version is the release. FyneApp.toml repeats it for the packager.
var Version = "0.1.0"

// Mode is how an instance was started.
type Mode string

// The modes. A controller that only carries out one command has none.
const (
	Tray  Mode = "tray"
	Serve Mode = "serve"
)

// Options are what a controller is made with.
type Options struct {
	Folders   folders.Folders
	Languages []lang.Language
	// AddLanguage makes a language of an entry of the setting languageServers. It may be nil.
	AddLanguage func(config.ServerConfig) (lang.Language, error)
	Tools       []tools.Tool
	Overrides   Overrides
	// Watch forces a method of change detection.
	Watch watch.Method
	// OnInstall is told, in a sentence, when an engine's install begins and ends.
	OnInstall func(message string)
	// OnAlone is told that [Call] answers in this process, and whether an instance is running all the same. It may be nil.
	OnAlone func(instanceRunning bool)
}

// Overrides replace settings for one run, and are never saved.
type Overrides struct {
	// Port may be 0, which picks a free one.
	Port *int
	// Projects are added to those in the settings.
	Projects []string
	Toolsets []string
	Profile  string
	Format   string
}

// Controller owns the workspace and, in an instance, the server. It is safe for
// concurrent use. Methods that change something may block for seconds, so a
// user interface calls them off its own thread.
//
// Its goroutines are the settings watch, the control socket, the wait for the
// keyring and one for each [Controller.Watch]. Close ends them all.
type Controller struct {
	options     Options
	mode        Mode
	watchMethod watch.Method
	log         *logs.Log
	tokens      *token.Store
	engines     *engines.Manager
	workspace   *workspace.Workspace
	server      *server.Server

	instance     *control.Instance
	stopWatching func()
	life         context.Context
	cancel       context.CancelFunc
	background   safe.Background
	closing      sync.Once
	// raise holds a second launch's request for the window.
	raise chan struct{}
	// quit holds a command's request to end.
	quit   chan struct{}
	recent *recent
	// freeMemoryTimer returns memory to the system once the app is idle.
	freeMemoryTimer *time.Timer

	// regenerating keeps the stored token, the served one and the agents' in the same order. It is taken before changing.
	regenerating sync.Mutex

	// changing makes one change wait for another. It guards the fields below,
	// and is taken before mu.
	changing sync.Mutex
	listener *server.Listener
	// askedPort is what the listener was asked for, which may be 0.
	askedPort int
	// stopFetching ends the wait for the token, if there is one.
	stopFetching context.CancelFunc

	// mu guards the fields below. It is never held during slow work.
	mu sync.Mutex
	// settings are the last that could be read, if settingsRead.
	settings        prefs.Settings
	settingsRead    bool
	settingsProblem *fault.Error
	warnings        []string
	// disabledUnsaved is set when the user turned the server off and that could not be saved.
	disabledUnsaved bool
	token           string
	status          ServerState
	refused         []string
	// refusedBy names the agent that asked for each of those, where that is known.
	refusedBy map[string]string
	// refusing are the folders whose calls have not been answered yet.
	refusing []string
	programs []Engine
	plugins  []Plugin
	agents   []Agent
	// agentsProblem says which agents could not be given a new token or port.
	agentsProblem *fault.Error
	// programsStale is set when programs must be looked at again.
	programsStale bool
	installs      map[string]context.CancelFunc
	watchers      map[chan struct{}]struct{}
}

// Open returns a controller for one command. It takes no lock and serves nothing.
func Open(options Options) *Controller {
	c := newController(options, "", logs.Commands)
	c.Reload()
	return c
}

// Start makes this process the instance of its home, or fails with a
// [*control.TakenError]. The server starts in the background if it is enabled;
// whatever keeps it down shows in the state.
func Start(options Options, mode Mode) (*Controller, error) {
	instance, err := control.Claim(options.Folders.State, string(mode))
	if err != nil {
		return nil, err
	}
	c := newController(options, mode, logs.Instance)
	c.instance = instance
	c.rememberFolders()
	safe.SetLogger(c.log.Logger)
	c.log.Info("started", "version", Version, "mode", mode)
	if err := logs.RecordCrashes(options.Folders.Logs()); err != nil {
		c.log.Warn("crashes will not be recorded", "error", err)
	}
	// Holding the lock proves that any endpoint file was left by a crash.
	c.withdrawEndpoint()
	c.server = server.New(server.Options{
		Version: Version, Workspace: c.workspace, Log: c.log.Logger, OnActivity: c.noteActivity, OnHistory: c.publish,
		OnCall: c.noteCall, OnConnect: c.workspace.Anticipate,
	})
	c.stopWatching = options.Folders.Settings().Watch(c.reloadEdited)
	c.Reload()
	instance.Serve(c.answer)
	return c, nil
}

// rememberFolders follows whatever the user would miss if another process looked elsewhere.
func (c *Controller) rememberFolders() {
	if err := c.options.Folders.Remember(); err != nil {
		c.log.Warn("a process with other XDG variables will not find this one's files", "error", err)
	}
}

func newController(options Options, mode Mode, logName string) *Controller {
	c := &Controller{
		options:         options,
		mode:            mode,
		watchMethod:     options.Watch.Expected(os.Environ()),
		log:             logs.Open(options.Folders.Logs(), logName),
		tokens:          options.Folders.Tokens(),
		raise:           make(chan struct{}, 1),
		quit:            make(chan struct{}, 1),
		recent:          loadRecent(options.Folders.State),
		refusedBy:       map[string]string{},
		freeMemoryTimer: time.AfterFunc(quietTime, releaseMemory),
		settings:        prefs.Defaults(),
		status:          ServerState{Phase: Off},
		programsStale:   true,
		installs:        map[string]context.CancelFunc{},
		watchers:        map[chan struct{}]struct{}{},
	}
	c.life, c.cancel = context.WithCancel(context.Background())
	c.engines = engines.NewManager(engines.Options{
		Dir: options.Folders.Engines(), Log: c.log.Logger, OnChange: c.RefreshEngines, OnInstall: options.OnInstall,
	})
	c.workspace = workspace.New(workspace.Options{
		Editors:     options.Folders.Editors(),
		JournalDir:  options.Folders.Journal(),
		Languages:   options.Languages,
		Engines:     c.engines,
		CacheDir:    options.Folders.Cache,
		Watch:       options.Watch,
		Log:         c.log.Logger,
		OnChange:    c.publish,
		OnUntrusted: c.noteRefusal,
	})
	return c
}

// Raised delivers a value when a second launch asks for the window.
func (c *Controller) Raised() <-chan struct{} { return c.raise }

// Close stops the server and every engine, and gives up the lock.
func (c *Controller) Close() {
	c.closing.Do(func() {
		c.cancel()
		// The endpoint goes first, as whoever stops us may not wait for the engines.
		c.changing.Lock()
		c.stopListening()
		c.changing.Unlock()
		if c.instance != nil {
			c.stopWatching()
			c.instance.StopServing()
		}
		c.workspace.Close()
		c.background.Wait()
		c.freeMemoryTimer.Stop()
		if c.instance != nil {
			c.log.Info("stopped")
			c.instance.Close()
		}
		c.log.Close()
	})
}

// withLifetime returns a context that also ends when the controller closes.
func (c *Controller) withLifetime(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(c.life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

package app

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/workspace"
	"sextant/prefs"
	"sextant/server/token"
)

// State is one snapshot of everything that the tray, the window and `status`
// show. Its JSON form is the output of `status --json`.
type State struct {
	Version string `json:"version"`
	// Mode and PID are unset when no instance is running.
	Mode      Mode        `json:"mode,omitempty"`
	PID       int         `json:"pid,omitempty"`
	Server    ServerState `json:"server"`
	Token     TokenState  `json:"token"`
	Autostart bool        `json:"autostart"`
	// Watch is the method of change detection. A project that has had to fall back to "scan" says so itself.
	Watch            string            `json:"watch"`
	Projects         []Project         `json:"projects"`
	InterruptedEdits []InterruptedEdit `json:"interruptedEdits,omitempty"`
	// Refused are the folders that agents asked for and that are not trusted.
	Refused []string `json:"refused,omitempty"`
	// RefusedBy names the agent that asked for each, where that is known.
	RefusedBy map[string]string `json:"refusedBy,omitempty"`
	// RecentProjects were open in an earlier run, and are not in Projects.
	RecentProjects []Project  `json:"recentProjects,omitempty"`
	Runs           []RunState `json:"runs,omitempty"`
	// LastChange is the latest edit that has not been undone.
	LastChange *Change  `json:"lastChange,omitempty"`
	Engines    []Engine `json:"engines"`
	Agents     []Agent  `json:"agents"`
	// AgentsProblem says which could not be given a new token or port.
	AgentsProblem *fault.Error `json:"agentsProblem,omitempty"`
	// Editors are those that are attached.
	Editors []Editor `json:"editors"`
	Plugins []Plugin `json:"plugins"`
	// Settings are the last that could be read.
	Settings         prefs.Settings `json:"settings"`
	SettingsProblem  *fault.Error   `json:"settingsProblem,omitempty"`
	SettingsWarnings []string       `json:"settingsWarnings,omitempty"`
	Files            Files          `json:"files"`
}

// Busy reports whether a call, an import, a run or an install is in progress.
func (s State) Busy() bool {
	return s.Server.Calls > 0 || s.Server.Phase == Starting ||
		slices.ContainsFunc(s.Projects, func(p Project) bool { return p.Starting() || p.Runs > 0 }) ||
		slices.ContainsFunc(s.Engines, func(e Engine) bool { return e.Installing })
}

// TokenPlace says in a sentence where the token is kept.
func (s State) TokenPlace() string {
	switch s.Token.Place {
	case token.InKeyring:
		return "Kept in the system keyring."
	case token.InFile:
		return fmt.Sprintf("Kept in %s, which only you can read, as no keyring is in use. To use a keyring, start it and run "+
			"`sextant token regenerate --store keyring`.", prefs.Abbreviate(s.Files.Token))
	}
	return "Not created yet. It is created on first use."
}

// Phase is how far the server is.
type Phase string

// The phases.
const (
	Off      Phase = "off"
	Starting Phase = "starting"
	// Waiting means that the keyring is locked or not up, and is being tried again.
	Waiting   Phase = "waiting"
	Listening Phase = "listening"
	Failed    Phase = "failed"
)

// ServerState describes the server.
type ServerState struct {
	// Enabled means that the server is meant to be up.
	Enabled bool  `json:"enabled"`
	Phase   Phase `json:"phase"`
	// Port and URL are where it listens, or would.
	Port int    `json:"port"`
	URL  string `json:"url"`
	// Calls counts the tool calls in flight.
	Calls int `json:"calls"`
	// Problem is set while the phase is Waiting or Failed.
	Problem *fault.Error `json:"problem,omitempty"`
	// PortProblem says why it stays on its port although the settings name another.
	PortProblem *fault.Error `json:"portProblem,omitempty"`
}

// Address is the host and the port.
func (s ServerState) Address() string { return fmt.Sprintf("127.0.0.1:%d", s.Port) }

// Summary is the status line.
func (s ServerState) Summary() string {
	switch s.Phase {
	case Starting:
		return "Starting…"
	case Waiting:
		return "Waiting: " + s.Problem.Message
	case Listening:
		return "Listening on " + s.Address()
	case Failed:
		return Sentence(s.Problem.Message)
	}
	return "Off"
}

// Sentence gives an error's message a capital letter.
func Sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	if word, _, _ := strings.Cut(message, " "); size == 0 || strings.ContainsAny(word, `./\`) {
		return message // It begins with a path or a file's name.
	}
	return string(unicode.ToUpper(first)) + message[size:]
}

// TokenState describes the bearer token.
type TokenState struct {
	Place token.Place `json:"place"`
	// Value is empty until the token has been needed. It is never printed with the state.
	Value string `json:"-"`
}

// Files are the paths of Sextant's own files.
type Files struct {
	Settings string `json:"settings"`
	Endpoint string `json:"endpoint"`
	// Token exists only where the token is not in the keyring.
	Token   string `json:"token"`
	Logs    string `json:"logs"`
	Engines string `json:"engines"`
}

// Project describes a project.
type Project struct {
	Name  string `json:"name"`
	Root  string `json:"root"`
	State string `json:"state"`
	// Added tells a project that the user added from one that opened by itself.
	Added  bool `json:"added"`
	Pinned bool `json:"pinned"`
	// Joined are the folders that are joined to it.
	Joined  []string        `json:"joined,omitempty"`
	Engines []ProjectEngine `json:"engines"`
	// Watch is its method of change detection, while it is open: "native", "watchman" or "scan".
	Watch string `json:"watch,omitempty"`
	// Problems is nil until they have been counted.
	Problems    *ProblemCount `json:"problems,omitempty"`
	MemoryBytes int64         `json:"memoryBytes"`
	// Runs counts the tests and builds that are in progress.
	Runs int `json:"runs,omitempty"`
	// Failures say what is wrong with the folder, an engine or the import, and what to do.
	Failures []string `json:"failures,omitempty"`
}

// ProjectEngine describes one language's engine in a project.
type ProjectEngine struct {
	Language string `json:"language"`
	Name     string `json:"name"`
	Version  string `json:"version,omitempty"`
	State    string `json:"state"`
	Progress string `json:"progress,omitempty"`
	PID      int    `json:"pid,omitempty"`
}

// ProblemCount is what the compiler reported when it was last asked.
type ProblemCount struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
}

// Starting reports whether one of the project's engines is importing it.
func (p Project) Starting() bool {
	return slices.ContainsFunc(p.Engines, func(e ProjectEngine) bool { return e.State == workspace.Starting })
}

// Facts gives the project's state, engines, problems and memory on one line.
func (p Project) Facts() string {
	facts := []string{p.State}
	if p.Pinned {
		facts = append(facts, "pinned")
	}
	for _, folder := range p.Joined {
		facts = append(facts, "joined with "+prefs.Abbreviate(folder))
	}
	for _, engine := range p.Engines {
		facts = append(facts, fmt.Sprintf("%s: %s %s", engine.Language, engine.Name, engine.State))
	}
	if p.Runs > 0 {
		facts = append(facts, text.Count(p.Runs, "run")+" in progress")
	}
	if p.Problems != nil {
		facts = append(facts, text.Count(p.Problems.Errors, "error")+", "+text.Count(p.Problems.Warnings, "warning"))
	}
	if p.MemoryBytes > 0 {
		facts = append(facts, fmt.Sprintf("%d MB", p.MemoryBytes>>20))
	}
	return strings.Join(facts, " · ")
}

// maxLoadGaps keeps a build with hundreds of broken modules readable.
const maxLoadGaps = 3

func describeProject(status workspace.ProjectStatus) Project {
	project := Project{
		Name: status.Name, Root: status.Root, State: status.State, Added: status.Added, Pinned: status.Pinned, Joined: status.Joined,
		Engines: []ProjectEngine{}, MemoryBytes: status.Memory, Runs: status.Runs, Watch: string(status.Watch),
	}
	if status.Counted {
		project.Problems = &ProblemCount{Errors: status.Errors, Warnings: status.Warnings}
	}
	if status.Error != "" {
		project.Failures = append(project.Failures, status.Error)
	}
	for _, engine := range status.Engines {
		project.Engines = append(project.Engines, ProjectEngine{
			Language: engine.Language, Name: engine.Name, Version: engine.Version,
			State: engine.State, Progress: engine.Progress, PID: engine.PID,
		})
		if engine.Error != "" {
			project.Failures = append(project.Failures, engine.Error)
		}
	}
	for i, gap := range status.LoadGaps {
		if i == maxLoadGaps {
			project.Failures = append(project.Failures,
				fmt.Sprintf("and %s. `sextant call get_problems` lists them.", text.Count(len(status.LoadGaps)-i, "more import failure")))
			break
		}
		project.Failures = append(project.Failures, fmt.Sprintf(
			"the import failed at %s: %s. Correct the build; the next call imports it again.",
			gap.Path,
			strings.TrimRight(gap.Reason, ". \n"),
		))
	}
	return project
}

// Engine describes a program that a language needs.
type Engine struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	Language string `json:"language"`
	// Optional marks a program that only some projects need.
	Optional bool `json:"optional,omitempty"`
	// Version, Path and Source describe the copy in use, if there is one.
	Version string `json:"version,omitempty"`
	Path    string `json:"path,omitempty"`
	Source  string `json:"source,omitempty"`
	// Override is the path that the user set.
	Override string `json:"override,omitempty"`
	Warning  string `json:"warning,omitempty"`
	// Problem says why there is no usable copy.
	Problem *fault.Error `json:"problem,omitempty"`
	// Installable is set if it is missing, and this machine has a way to install it.
	Installable bool   `json:"installable,omitempty"`
	Installing  bool   `json:"installing,omitempty"`
	Progress    string `json:"progress,omitempty"`
	// Cancellable tells an install that the user began from one that a project waits for.
	Cancellable bool `json:"-"`
}

func describeEngine(status engines.Status, override string) Engine {
	engine := Engine{
		Name: status.Program.Name, Title: status.Program.Title, Language: status.Program.Language, Optional: status.Program.Optional,
		Version: status.Found.Version, Path: status.Found.Path, Source: string(status.Found.Source), Warning: status.Found.Warning,
		Override: override, Installable: status.Installable, Installing: status.Installing, Progress: status.Progress,
	}
	if status.Err != nil {
		engine.Problem = fault.From(status.Err)
	}
	return engine
}

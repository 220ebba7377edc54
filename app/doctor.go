package app

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"sextant/app/logs"
	"sextant/server/token"
)

// Level is how bad a finding is.
type Level string

// The levels.
const (
	Fine    Level = "ok"
	Warning Level = "warning"
	Broken  Level = "problem"
)

// Finding is the outcome of one check. Unless all is fine, its message says what to do.
type Finding struct {
	Level   Level
	Subject string
	Message string
}

// Troubles lists what is wrong with the settings, the server and the projects.
func (s State) Troubles() []Finding {
	var found []Finding
	if s.SettingsProblem != nil {
		found = append(found, Finding{Broken, "settings", s.SettingsProblem.Error()})
	}
	for _, warning := range s.SettingsWarnings {
		found = append(found, Finding{Warning, "settings", warning})
	}
	if problem := s.Server.Problem; problem != nil && (s.SettingsProblem == nil || problem.Message != s.SettingsProblem.Message) {
		found = append(found, Finding{Broken, "server", problem.Error()})
	}
	if problem := s.Server.PortProblem; problem != nil {
		found = append(found, Finding{Warning, "server", fmt.Sprintf("it stays on port %d, because %v", s.Server.Port, problem)})
	}
	for _, agent := range s.Agents {
		if agent.OutOfDate != "" {
			advice := fmt.Sprintf("%s %s. Run `sextant repair %s`.", agent.Title, agent.OutOfDate, agent.Name)
			found = append(found, Finding{Broken, agent.Name, advice})
		}
	}
	if s.AgentsProblem != nil {
		found = append(found, Finding{Broken, "agents", s.AgentsProblem.Error()})
	}
	for _, project := range s.Projects {
		for _, failure := range project.Failures {
			found = append(found, Finding{Broken, project.Name, failure})
		}
	}
	for _, interrupted := range s.InterruptedEdits {
		found = append(found, interrupted.finding())
	}
	return found
}

// Diagnose checks everything that Sextant needs. It installs nothing, and makes no token.
func Diagnose(ctx context.Context, driver Driver) ([]Finding, error) {
	state, err := driver.Status(ctx)
	if err != nil {
		return nil, err
	}
	var found []Finding
	if state.SettingsProblem == nil {
		found = append(found, Finding{Fine, "settings", state.Files.Settings})
		if state.Server.Problem == nil {
			found = append(found, checkServer(ctx, state))
		}
	}
	// A server that is waiting has the same to say, and says it at once.
	if state.Server.Phase != Waiting {
		finding := checkToken(ctx, driver, state)
		found = append(found, finding)
		// Only now may the token be known, to compare the agents' with.
		if finding.Level != Broken && slices.ContainsFunc(state.Agents, func(agent Agent) bool { return agent.HTTP }) {
			state, err = driver.Status(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	found = append(found, checkAgents(state)...)
	for _, engine := range state.Engines {
		found = append(found, checkEngine(engine, state.Settings.InstallEngines))
	}
	const recent = 7 * 24 * time.Hour
	if when, path, crashed := logs.LastCrash(state.Files.Logs); crashed && time.Since(when) < recent {
		found = append(found, Finding{Warning, "crash",
			fmt.Sprintf("Sextant crashed on %s. Include %s when you report it.", when.Format(time.DateTime), path)})
	}
	return append(found, state.Troubles()...), nil
}

// checkAgents leaves those that are out of date to Troubles.
func checkAgents(state State) (found []Finding) {
	for _, agent := range state.Agents {
		switch {
		case agent.Problem != nil:
			found = append(found, Finding{Warning, agent.Name, agent.Problem.Error()})
		case agent.Doubt != "":
			found = append(found, Finding{Warning, agent.Name, agent.Doubt})
		case agent.Connected && agent.OutOfDate == "" && state.Server.Phase != Listening:
			found = append(found, Finding{Warning, agent.Name, "it is configured, but the server is not listening."})
		case agent.Connected && agent.OutOfDate == "":
			found = append(found, Finding{Fine, agent.Name, agent.Standing() + " (" + agent.File + ")"})
		}
	}
	if !slices.ContainsFunc(state.Agents, func(agent Agent) bool { return agent.Connected || !agent.LastSeen.IsZero() }) {
		found = append(found, Finding{Warning, "agents", "none is connected. `sextant connect --help` lists them."})
	}
	if state.Settings.ReadOnly {
		found = append(found, Finding{Warning, "agents", `they cannot edit or run anything, because "readOnly" is set.`})
	}
	return found
}

func checkServer(ctx context.Context, state State) Finding {
	if state.Server.Phase != Off {
		return Finding{Fine, "server", state.Server.Summary()}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", state.Server.Address())
	if err != nil {
		return Finding{
			Broken,
			"server",
			fmt.Sprintf(`port %d cannot be used (%v). Stop the program that holds it, or set another "port" in %s.`,
				state.Server.Port, err, state.Files.Settings),
		}
	}
	_ = listener.Close()
	if state.Mode == Tray {
		return Finding{Warning, "server", "off. Choose Enable server in the tray menu."}
	}
	return Finding{Warning, "server", "not running. Run `sextant` and choose Enable server, or run `sextant serve`."}
}

func checkToken(ctx context.Context, driver Driver, state State) Finding {
	if state.Token.Place != token.Nowhere {
		if _, err := driver.Token(ctx); err != nil {
			return Finding{Broken, "token", err.Error()}
		}
	}
	if state.Token.Place == token.InFile {
		return Finding{Warning, "token", state.TokenPlace()}
	}
	return Finding{Fine, "token", state.TokenPlace()}
}

// checkEngine counts a missing engine as a warning, as the user may never need
// its language. A project that does need it has a failure of its own.
func checkEngine(engine Engine, installsByItself bool) Finding {
	switch {
	case engine.Problem == nil && engine.Warning != "":
		return Finding{Warning, engine.Name, fmt.Sprintf("%s at %s: %s", engine.Version, engine.Path, engine.Warning)}
	case engine.Problem == nil:
		return Finding{Fine, engine.Name, strings.TrimSpace(fmt.Sprintf("%s at %s (%s)", engine.Version, engine.Path, engine.Source))}
	case engine.Override != "":
		return Finding{Broken, engine.Name, engine.Problem.Error()}
	case !engine.Optional && engine.Installable && installsByItself:
		return Finding{Fine, engine.Name, "not installed. It is installed on first use."}
	case engine.Optional && installsByItself:
		return Finding{Fine, engine.Name, "not installed. Only some projects need it, and it is installed on first use."}
	}
	return Finding{Warning, engine.Name, engine.Problem.Error()}
}

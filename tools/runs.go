package tools

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/run"
)

// These bound each stream of a console where the call does not say how much it wants.
const (
	defaultTailLines = 200
	defaultTailBytes = 10_000
)

type runList struct {
	Root string   `json:"root"`
	Runs []runRow `json:"runs"`
}

type runRow struct {
	RunID  string `json:"runId"`
	Name   string `json:"name"`
	Mode   string `json:"mode"`
	Status string `json:"status"`
}

var listRuns = New(Spec{
	Name: "list_runs", Title: "List runs", Toolset: "test", Annotations: reads,
	Description: "Lists active and recent runs.",
}, func(ctx context.Context, call *Call, args inProject) (runList, error) {
	project, err := call.project(ctx, args)
	if err != nil {
		return runList{}, err
	}
	all := run.All(project)
	rows, _ := firstRows(all, len(all), func(r *run.Run) runRow { return runRow{r.ID, r.Name, string(r.Mode), string(r.Status())} })
	return runList{project.Root, rows}, nil
})

type consoleArguments struct {
	inRun
	TailLines int `json:"tailLines" range:"1,1000000" doc:"Default 200"`
}

type console struct {
	RunID      string `json:"runId"`
	Stdout     string `json:"stdout"`
	Stderr     string `json:"stderr"`
	Truncated  bool   `json:"truncated"`
	Terminated bool   `json:"terminated"`
}

var getConsoleOutput = New(Spec{
	Name: "get_console_output", Title: "Get console output", Toolset: "test", Annotations: reads,
	Description: "Gets the end of a run's output.",
}, func(ctx context.Context, call *Call, args consoleArguments) (console, error) {
	r, err := call.run(ctx, args.inRun, "no test or build has been run", func(*run.Run) bool { return true })
	if err != nil {
		return console{}, err
	}
	result := console{RunID: r.ID, Terminated: r.Ended()}
	stdout, stderr := r.Console()
	result.Stdout = tail(stdout, args.TailLines)
	result.Stderr = tail(stderr, args.TailLines)
	result.Truncated = result.Stdout != stdout || result.Stderr != stderr
	return result, nil
})

func lastLines(content string, lines, bytes int) string {
	return tail(strings.ToValidUTF8(content[max(len(content)-bytes, 0):], ""), lines)
}

func tail(content string, lines int) string {
	if lines == 0 {
		return lastLines(content, defaultTailLines, defaultTailBytes)
	}
	start := len(strings.TrimSuffix(content, "\n"))
	for ; lines > 0 && start >= 0; lines-- {
		start = strings.LastIndexByte(content[:start], '\n')
	}
	return content[start+1:]
}

type terminateArguments struct {
	RunID string `json:"runId" doc:"If several are active"`
	inProject
}

type terminated struct {
	Terminated int `json:"terminated"`
}

var terminate = New(Spec{
	Name: "terminate", Title: "Terminate", Toolset: "test", Annotations: Annotations{Destructive: true, Idempotent: true},
	Description: "Stops a run and all its processes, or detaches.",
}, func(ctx context.Context, call *Call, args terminateArguments) (result terminated, err error) {
	var runs []*run.Run
	if args.RunID != "" {
		r, err := run.Find(call.env.Workspace, args.RunID)
		if err != nil {
			return result, err
		}
		runs = []*run.Run{r}
	} else {
		project, err := call.project(ctx, args.inProject)
		if err != nil {
			return result, err
		}
		runs = slices.DeleteFunc(run.All(project), (*run.Run).Ended)
	}
	if len(runs) > 1 {
		ids, _ := firstRows(runs, len(runs), func(r *run.Run) string { return r.ID })
		return result, fault.New(fault.Ambiguous, "%d runs are in progress", len(runs)).
			WithHint("Pass one of the candidates as `runId`; list_runs lists them.").
			WithCandidates(ids)
	}
	if len(runs) == 1 && runs[0].Terminate() {
		result.Terminated = 1
	}
	return result, nil
})

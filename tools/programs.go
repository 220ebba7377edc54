package tools

import (
	"context"

	"sextant/internal/lang"
	"sextant/internal/run"
)

// launching is what a caller adds to a process. Both are data, which no shell sees.
type launching struct {
	Args []string `json:"args" empty:"true" maxBytes:"16384" doc:"Not for a shell"`
	Env  []string `json:"env" pairs:"true" maxBytes:"16384" doc:"NAME=value"`
}

type runProgramArguments struct {
	Program string `json:"program" doc:"A main class, package, script, module, binary or launch config"`
	launching
	Cwd      string `json:"cwd" doc:"A folder"`
	Mode     string `json:"mode" enum:"run,debug" default:"run" doc:"debug stops at breakpoints"`
	Attach   string `json:"attach" doc:"Or the local port of a JVM or debugpy"`
	Language string `json:"language" doc:"If in doubt"`
	inProject
}

var runProgram = New(Spec{
	Name: "run_program", Title: "Run program", Toolset: "test", Annotations: runsCode,
	Description: "Runs or debugs a program. A server runs until terminate.",
}, func(ctx context.Context, call *Call, args runProgramArguments) (runResult, error) {
	project, err := call.projectNear(ctx, args.inProject, args.Program, args.Cwd)
	if err != nil {
		return runResult{}, err
	}
	return runResultOf(run.Program(ctx, project, run.ProgramRequest{
		Program: args.Program, Attach: args.Attach, Args: args.Args, Env: args.Env,
		Dir: args.Cwd, Language: args.Language, Mode: lang.Mode(args.Mode),
	}))
})

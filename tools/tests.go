package tools

import (
	"context"
	"time"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/run"
	"sextant/internal/text"
)

// runsCode are the annotations of a tool that runs the project's code, which can do anything.
var runsCode = Annotations{Destructive: true, OpenWorld: true}

type listTestsArguments struct {
	Paths []string `json:"paths" doc:"Globs; ! excludes"`
	inProject
	paging
}

type testList struct {
	Root    string      `json:"root"`
	Tests   []testRow   `json:"tests"`
	Configs []configRow `json:"configs"`
	page
	completeness
}

type testRow struct {
	Test string `json:"test"`
	Path string `json:"path"`
	Line int    `json:"line"`
}

func testRowIn(root string) func(lang.Test) testRow {
	return func(t lang.Test) testRow { return testRow{t.ID, text.Relative(root, t.Path), t.Line} }
}

type configRow struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

var listTests = New(Spec{
	Name: "list_tests", Title: "List tests", Toolset: "test", Annotations: reads,
	Description: "Lists the tests and launch configurations.",
}, func(ctx context.Context, call *Call, args listTestsArguments) (testList, error) {
	project, err := call.project(ctx, args.inProject, args.Paths...)
	if err != nil {
		return testList{}, err
	}
	found, err := run.List(ctx, project, code.Filter{Paths: args.Paths})
	if err != nil {
		return testList{}, err
	}
	list := testList{Root: project.Root, completeness: completenessOf(project.Root, code.Completeness{Gaps: found.Gaps})}
	list.Configs, _ = firstRows(found.Configs, len(found.Configs), func(c run.Config) configRow { return configRow{c.Name, c.Type} })
	identity := func(t lang.Test) any { return t.ID }
	list.Tests, list.page, err = paginate(args.paging, found.Tests, list, identity, testRowIn(project.Root))
	return list, err
})

type runTestsArguments struct {
	Tests          []string `json:"tests" maxBytes:"16384" doc:"Ids, classes, packages or paths. Default: all"`
	Affected       bool     `json:"affected" doc:"Only those that changes since HEAD reach"`
	Mode           string   `json:"mode" enum:"run,coverage,debug" default:"run" doc:"debug stops at breakpoints"`
	Config         string   `json:"config" doc:"A launch configuration"`
	Language       string   `json:"language" doc:"Only this one"`
	TimeoutSeconds int      `json:"timeoutSeconds" range:"1,86400" doc:"Default 1800"`
	launching
	Runner string `json:"runner" enum:"direct,build" doc:"For Java"`
	DryRun bool   `json:"dryRun" doc:"Only list them"`
	inProject
}

var runTests = New(Spec{
	Name: "run_tests", Title: "Run tests", Toolset: "test", Annotations: runsCode,
	Description: "Runs tests, and returns the failures. While `status` is running, call get_test_results.",
}, func(ctx context.Context, call *Call, args runTestsArguments) (runResult, error) {
	project, err := call.projectNear(ctx, args.inProject, args.Tests...)
	if err != nil {
		return runResult{}, err
	}
	request := run.Request{
		Affected: args.Affected,
		Language: args.Language,
		Config:   args.Config,
		Mode:     lang.Mode(args.Mode),
		Args:     args.Args,
		Env:      args.Env,
		Runner:   args.Runner,
		Limit:    time.Duration(args.TimeoutSeconds) * time.Second,
	}
	if len(args.Tests) > 0 {
		request.Tests = args.Tests
	}
	if args.DryRun {
		choice, err := run.Choose(ctx, project, request)
		return dryRunOf(project.Root, choice), err
	}
	return runResultOf(run.Tests(ctx, project, request))
})

type chosenRow struct {
	testRow
	Reason string `json:"reason,omitempty"`
}

func dryRunOf(root string, choice run.Choice) runResult {
	const maxChosen = 100
	result := runResult{Root: root, completeness: completenessOf(root, code.Completeness{Gaps: choice.Gaps})}
	result.Status = "dryRun"
	result.TestCount = new(len(choice.Tests))
	result.Tests, _ = firstRows(choice.Tests, maxChosen, func(t run.ChosenTest) chosenRow {
		return chosenRow{testRowIn(root)(t.Test), t.Reason}
	})
	if len(choice.Tests) > maxChosen {
		counts := countByFile(root, choice.Tests, func(t run.ChosenTest) string { return t.Path })
		result.TestFiles = foldCounts(counts, summaryBytes[Text])
	}
	return result
}

type getTestResultsArguments struct {
	inRun
	Wait bool   `json:"wait" default:"true" doc:"Until it ends or stops"`
	Test string `json:"test" maxBytes:"16384" doc:"Show its full trace and output"`
}

var getTestResults = New(Spec{
	Name: "get_test_results", Title: "Get test results", Toolset: "test", Annotations: reads,
	Description: "Gets a run's status and failures.",
}, func(ctx context.Context, call *Call, args getTestResultsArguments) (runResult, error) {
	r, err := call.run(ctx, args.inRun, "no test or build has been run", func(*run.Run) bool { return true })
	if err != nil {
		return runResult{}, err
	}
	look := r.Report
	if args.Wait {
		look = r.Wait
	}
	result, err := runResultOf(look(ctx))
	if err != nil || args.Test == "" {
		return result, err
	}
	one, err := r.Result(args.Test)
	result.OmittedFailures += len(result.Failures)
	result.Failures = []failureRow{}
	result.Test = testDetailOf(r.Project.Root, one)
	return result, err
})

type buildArguments struct {
	Clean    bool   `json:"clean" doc:"From scratch"`
	Language string `json:"language" doc:"Only this one"`
	inProject
}

var build = New(Spec{
	Name: "build", Title: "Build", Toolset: "test", Annotations: runsCode,
	Description: "Runs the project's build and generators. get_problems is much faster.",
}, func(ctx context.Context, call *Call, args buildArguments) (runResult, error) {
	project, err := call.project(ctx, args.inProject)
	if err != nil {
		return runResult{}, err
	}
	return runResultOf(run.Build(ctx, project, args.Language, args.Clean))
})

// inRun holds the arguments that name a run.
type inRun struct {
	RunID string `json:"runId" doc:"Default: the latest"`
	inProject
}

// run returns the run that a call names, or else the project's latest that keep accepts.
func (c *Call) run(ctx context.Context, named inRun, none string, keep func(*run.Run) bool, paths ...string) (*run.Run, error) {
	if named.RunID != "" {
		return run.Find(c.env.Workspace, named.RunID)
	}
	project, err := c.project(ctx, named.inProject, paths...)
	if err != nil {
		return nil, err
	}
	r := run.Latest(project, keep)
	if r != nil {
		return r, nil
	}
	return nil, fault.New(fault.NotFound, "%s in %s", none, project.Name()).
		WithHint("Start one with run_tests; its `mode` selects the kind of run.")
}

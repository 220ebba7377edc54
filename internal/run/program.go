package run

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

const (
	// programLimit is as good as none: a server runs until it is ended.
	programLimit = 365 * 24 * time.Hour
	// programWait is how long the call that launches a program waits for it to end or stop.
	programWait = 10 * time.Second
	// maxPrograms bounds those that run at once in a project.
	maxPrograms = 8
)

// ProgramRequest is a run of a program that a caller asks for. It has either Program or Attach.
type ProgramRequest struct {
	Program, Attach string
	Args, Env       []string
	// Dir and Language may be empty.
	Dir, Language string
	Mode          lang.Mode
}

// Program starts a program, or attaches to one. It waits until that ends or stops, or has run for a while.
func Program(ctx context.Context, project *workspace.Project, request ProgramRequest) (Report, error) {
	if (request.Program == "") == (request.Attach == "") {
		return Report{}, fault.New(fault.InvalidArgument, "exactly one of `program` and `attach` is needed").
			WithHint("Pass a main class, a package, a script, a module, a binary or a launch configuration as `program`.")
	}
	if request.Attach != "" {
		return attach(ctx, project, request)
	}
	launch, launchType, err := request.resolve(ctx, project)
	if err != nil {
		return Report{}, err
	}
	r := newProgramRun(project, request.Program, request.Mode)
	return start(ctx, r, func(ctx context.Context, view *workspace.View, r *Run) ([]step, []lang.Gap, error) {
		languages, err := languagesOfProgram(view, request.Language, launchType, launch.Path)
		if err != nil {
			return nil, nil, err
		}
		failure := fault.New(fault.NotFound, "the project has no program %q", launch.Name).
			WithHint("Pass a main class, a package, a script, a module, a binary or a launch configuration. " +
				"get_outline lists the entry points.")
		for _, language := range languages {
			job, err := planned(ctx, view, language, r.ID, func(ctx context.Context, launcher lang.Launcher) (lang.Job, error) {
				return launcher.ProgramJob(ctx, launch)
			})
			if len(languages) == 1 || !fault.Is(err, fault.NotFound, fault.Unsupported) {
				return []step{{language: language, job: job}}, nil, err
			}
			failure.Candidates = append(failure.Candidates, fault.From(err).Candidates...)
		}
		return nil, nil, failure
	})
}

func newProgramRun(project *workspace.Project, name string, mode lang.Mode) *Run {
	r := newRun(project, name, mode, programLimit)
	r.IsProgram = true
	return r
}

// resolve adds a launch configuration of the program's name, and also returns that one's type.
func (q ProgramRequest) resolve(ctx context.Context, project *workspace.Project) (lang.ProgramRequest, string, error) {
	launch := lang.ProgramRequest{Name: q.Program, Mode: q.Mode}
	config, err := configNamed(ctx, project, q.Program)
	if err != nil && config.Name != "" {
		return launch, "", err
	}
	if config.Name != "" && config.program == "" {
		return launch, "", fault.New(fault.InvalidArgument,
			"the launch configuration %q names no program, or one that only its editor knows", config.Name).
			WithHint("If it runs tests, pass it to run_tests as `config`.")
	}
	launch.Name = cmp.Or(config.program, q.Program)
	if launch.Template, err = config.templateWith(q.Args, q.Env); err != nil {
		return launch, "", err
	}
	if q.Dir != "" {
		launch.Template.Dir = project.Absolute(q.Dir)
		if info, err := os.Stat(launch.Template.Dir); err != nil || !info.IsDir() {
			return launch, "", fault.New(fault.NotFound, "`cwd` is %s, which is not a folder", launch.Template.Dir).
				WithHint("Pass a folder, relative to the project or absolute.")
		}
	}
	if path := project.Absolute(launch.Name); text.Exists(path) {
		launch.Path = text.Canonical(path)
		if !project.Contains(launch.Path) {
			return launch, "", fault.New(fault.OutsideProject, "%s is not in the project", launch.Name).
				WithHint("Name one of the project's own programs.")
		}
	}
	return launch, config.Type, nil
}

// languagesOfProgram returns those that a program may be in, so that no other engine starts.
func languagesOfProgram(view *workspace.View, name, launchType, path string) ([]*lang.Language, error) {
	if name != "" {
		language, err := view.Language(name)
		return []*lang.Language{language}, err
	}
	if language := view.Project.LanguageOf(path); path != "" && language != nil {
		return []*lang.Language{language}, nil
	}
	all := view.Languages()
	if at := slices.IndexFunc(all, func(l *lang.Language) bool { return slices.Contains(l.LaunchTypes, launchType) }); at >= 0 {
		return all[at : at+1], nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(language *lang.Language) bool { return language.TestRunner == "" }), nil
}

// planned asks an engine for a job, if it is a T.
func planned[T any](
	ctx context.Context, view *workspace.View, language *lang.Language, id string, plan func(context.Context, T) (lang.Job, error),
) (lang.Job, error) {
	snapshot, err := view.Open(ctx, language)
	if err != nil {
		return nil, err
	}
	return workspace.Query(ctx, snapshot, workspace.KeyOf("run", id), func(ctx context.Context, engine lang.Engine) (lang.Job, error) {
		if able, can := engine.(T); can {
			return plan(ctx, able)
		}
		return nil, fault.New(fault.Unsupported, "Sextant cannot do that for a program in %s", language.Title).
			WithHint("Use the project's own commands.")
	})
}

func attach(ctx context.Context, project *workspace.Project, request ProgramRequest) (Report, error) {
	address, err := loopbackAddress(request.Attach)
	if err != nil {
		return Report{}, err
	}
	if len(request.Args)+len(request.Env) > 0 || request.Dir != "" {
		return Report{}, fault.New(fault.InvalidArgument, "`args`, `env` and `cwd` cannot be combined with `attach`").
			WithHint("The process is running already. Omit them.")
	}
	r := newProgramRun(project, "attached to "+address, lang.DebugMode)
	r.isAttached = true
	return start(ctx, r, func(ctx context.Context, view *workspace.View, r *Run) ([]step, []lang.Gap, error) {
		languages, err := languagesOfProgram(view, request.Language, "", "")
		if err != nil {
			return nil, nil, err
		}
		languages = slices.DeleteFunc(languages, func(language *lang.Language) bool { return !language.Attaches })
		switch len(languages) {
		case 0:
			return nil, nil, fault.New(fault.Unsupported, "Sextant attaches only to a JVM or to debugpy, in a project with Java or Python").
				WithHint("Start the program with `mode` debug instead.")
		case 1:
		default:
			return nil, nil, fault.New(fault.Ambiguous, "the process at %s may be in several of the project's languages", address).
				WithHint("Pass one of the candidates as `language`.").
				WithCandidates([]string{languages[0].Name, languages[1].Name})
		}
		job, err := planned(ctx, view, languages[0], r.ID, func(ctx context.Context, attacher lang.Attacher) (lang.Job, error) {
			return attacher.AttachJob(ctx, address)
		})
		return []step{{language: languages[0], job: job}}, nil, err
	})
}

// loopbackAddress takes a port, or a host and a port. It looks no name up, since that could lead anywhere.
func loopbackAddress(written string) (string, error) {
	host, port, err := net.SplitHostPort(written)
	if err != nil {
		port = written
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	address, hostErr := netip.ParseAddr(host)
	number, portErr := strconv.ParseUint(port, 10, 16)
	if hostErr != nil || !address.IsLoopback() || portErr != nil || number == 0 {
		return "", fault.New(fault.InvalidArgument, "`attach` is %q, which is not a port on loopback", written).
			WithHint("Pass a port of this machine, such as 5005 or 127.0.0.1:5005.")
	}
	return netip.AddrPortFrom(address, uint16(number)).String(), nil
}

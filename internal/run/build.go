package run

import (
	"cmp"
	"context"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// Build starts the build of one language or of all, and waits until it ends or the call's deadline nears.
func Build(ctx context.Context, project *workspace.Project, languageName string, clean bool) (Report, error) {
	name := "build"
	if clean {
		name = "clean build"
	}
	return start(
		ctx,
		newRun(project, name, BuildMode, DefaultLimit),
		func(ctx context.Context, view *workspace.View, r *Run) (steps []step, gaps []lang.Gap, err error) {
			languages := view.Languages()
			if languageName == "" {
				gaps = view.UnsupportedLanguageGaps(nil, func(string) bool { return true })
			} else if only, err := view.Language(languageName); err == nil {
				languages = []*lang.Language{only}
			} else {
				return nil, nil, err
			}
			var refusal error
			for _, language := range languages {
				job, err := buildJob(ctx, view, language, r.ID, clean)
				if fault.Is(err, fault.Unsupported, fault.EngineMissing, fault.EngineFailed) {
					refusal = err
					gaps = append(gaps, lang.Gap{
						Path:   project.Root,
						Reason: language.Title + " is not covered: " + err.Error(),
					})
					continue
				}
				if err != nil {
					return nil, nil, err
				}
				steps = append(steps, step{language: language, job: job})
			}
			if steps == nil {
				err = cmp.Or(
					refusal,
					error(
						fault.New(fault.NotFound, "the project has no sources that Sextant can build").
							WithHint("Call list_projects to see its languages."),
					),
				)
			}
			return steps, gaps, err
		},
	)
}

func buildJob(ctx context.Context, view *workspace.View, language *lang.Language, id string, clean bool) (lang.Job, error) {
	if language.TestRunner == "" {
		return nil, fault.New(fault.Unsupported, "Sextant cannot run a build for %s", language.Title).
			WithHint("Call get_problems to check the sources.")
	}
	return planned(ctx, view, language, id, func(ctx context.Context, tester lang.Tester) (lang.Job, error) {
		return tester.BuildJob(ctx, clean)
	})
}

package code

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// Format formats a file with the project's settings.
func Format(ctx context.Context, project *workspace.Project, path string, options EditOptions) (Edited, error) {
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		snapshot, path, err := openWritable(ctx, view, path)
		if err != nil {
			return answer, err
		}
		answer.Edit, err = planOnly(
			ctx,
			project,
			snapshot,
			workspace.KeyOf("format", path),
			func(ctx context.Context, refactorer lang.Refactorer, plan *edit.Plan) error {
				return refactorer.Format(ctx, plan, path)
			},
		)
		return answer, err
	})
}

// OrganizeImports fixes a file's imports. An ambiguous name is an error unless guessing is allowed.
func OrganizeImports(
	ctx context.Context,
	project *workspace.Project,
	path string,
	guess bool,
	options EditOptions,
) (Edited, lang.Imports, error) {
	var imports lang.Imports
	edited, err := write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		snapshot, path, err := openWritable(ctx, view, path)
		if err != nil {
			return answer, err
		}
		answer.Edit, imports, err = planWith(
			ctx,
			project,
			snapshot,
			workspace.KeyOf("imports", path),
			func(ctx context.Context, refactorer lang.Refactorer, plan *edit.Plan) (lang.Imports, error) {
				return refactorer.OrganizeImports(ctx, plan, path)
			},
		)
		if err != nil || guess || imports.Ambiguous == nil {
			return answer, err
		}
		var names, candidates []string
		for _, ambiguity := range imports.Ambiguous {
			names = append(names, ambiguity.Name)
			candidates = append(candidates, ambiguity.Candidates...)
		}
		return answer, fault.New(fault.Ambiguous, "more than one import could provide %s", strings.Join(names, ", ")).
			WithHint("The file is untouched. " +
				"Import the right candidate yourself, or pass `resolveAmbiguous` to take the first for each name.").
			WithCandidates(candidates)
	})
	return edited, imports, err
}

// ApplyFix applies the quick fix with a title. With no title, it only returns the fixes for the line.
func ApplyFix(
	ctx context.Context,
	project *workspace.Project,
	path string,
	line int,
	title string,
	options EditOptions,
) (Edited, []lang.Fix, error) {
	var offered []lang.Fix
	options.DryRun = options.DryRun || title == ""
	edited, err := write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		snapshot, file, err := openWritable(ctx, view, path)
		if err != nil {
			return answer, err
		}
		answer.Edit, offered, err = planWith(
			ctx,
			project,
			snapshot,
			workspace.KeyOf("fix", file, line, title),
			func(ctx context.Context, refactorer lang.Refactorer, plan *edit.Plan) ([]lang.Fix, error) {
				if document, err := plan.Read(file); err != nil {
					return nil, err
				} else if line > document.LineCount() {
					return nil, noSuchLine(path, document, line)
				}
				fixes, err := refactorer.Fixes(ctx, file, line)
				if err != nil || title == "" {
					return fixes, err
				}
				chosen, err := fixByTitle(fixes, title)
				if err != nil {
					return nil, err
				}
				return nil, chosen.Plan(ctx, plan)
			},
		)
		if title == "" && len(offered) == 0 {
			answer.Hint = "No problem on that line has a quick fix. Call get_problems for the problems' line numbers."
		}
		return answer, err
	})
	return edited, offered, err
}

// fixByTitle returns the fix with exactly this title, or else the only one whose title contains it, ignoring case.
func fixByTitle(fixes []lang.Fix, title string) (lang.Fix, error) {
	at := slices.IndexFunc(fixes, func(fix lang.Fix) bool { return fix.Title == title })
	if at >= 0 {
		return fixes[at], nil
	}
	near := slices.DeleteFunc(slices.Clone(fixes), func(fix lang.Fix) bool {
		return !strings.Contains(strings.ToLower(fix.Title), strings.ToLower(title))
	})
	failure := fault.New(fault.Ambiguous, "%d fixes on that line have %q in their title", len(near), title)
	if len(near) == 1 {
		return near[0], nil
	} else if len(near) == 0 {
		failure = fault.New(fault.NotFound, "no fix on that line has the title %q", title)
		near = fixes
	}
	for _, fix := range near {
		failure.Candidates = append(failure.Candidates, fix.Title)
	}
	return lang.Fix{}, failure.WithHint("Omit `title` to list the fixes, or pass one of the candidates.")
}

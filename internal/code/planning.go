package code

import (
	"context"
	"os"
	"path/filepath"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// A plannedEdit is a finished plan, with any other result from the engine.
type plannedEdit[T any] struct {
	edit.Edit
	result T
}

// planWith asks an engine to plan an edit.
func planWith[T any](
	ctx context.Context,
	project *workspace.Project,
	snapshot *workspace.Snapshot,
	key workspace.Key,
	steps func(context.Context, lang.Refactorer, *edit.Plan) (T, error),
) (edit.Edit, T, error) {
	planned, err := workspace.Query(ctx, snapshot, key, func(ctx context.Context, engine lang.Engine) (planned plannedEdit[T], err error) {
		refactorer, can := engine.(lang.Refactorer)
		if !can {
			return planned, fault.New(fault.Unsupported, "%s does not support refactoring", snapshot.Language.EngineName).
				WithHint("Use your own file tools for this.")
		}
		plan := edit.NewPlan(project.Bounds(), snapshot.Charset)
		planned.result, err = steps(ctx, refactorer, plan)
		if err == nil {
			planned.Edit, err = plan.Finish()
		}
		return planned, err
	})
	return planned.Edit, planned.result, err
}

// planOnly is planWith for operations that return nothing but the plan.
func planOnly(
	ctx context.Context,
	project *workspace.Project,
	snapshot *workspace.Snapshot,
	key workspace.Key,
	steps func(context.Context, lang.Refactorer, *edit.Plan) error,
) (edit.Edit, error) {
	planned, _, err := planWith(
		ctx,
		project,
		snapshot,
		key,
		func(ctx context.Context, refactorer lang.Refactorer, plan *edit.Plan) (any, error) {
			return nil, steps(ctx, refactorer, plan)
		},
	)
	return planned, err
}

// planText plans an edit of files in any language, or none. It asks their engines only for the encodings.
func planText(ctx context.Context, view *workspace.View, steps func(*edit.Plan) error) (edit.Edit, error) {
	snapshots := map[*lang.Language]*workspace.Snapshot{}
	var failure error
	plan := edit.NewPlan(view.Project.Bounds(), func(path string) string {
		language := view.Project.LanguageOf(path)
		if language == nil || language.Start == nil {
			return ""
		}
		if _, tried := snapshots[language]; !tried {
			var err error
			// Even without the engine, bytes that are not valid UTF-8 are preserved.
			snapshots[language], err = view.Open(ctx, language)
			if err != nil && !fault.Is(err, fault.EngineMissing, fault.EngineFailed) {
				failure = err
			}
		}
		if snapshots[language] == nil {
			return ""
		}
		return snapshots[language].Charset(path)
	})
	err := steps(plan)
	if failure != nil {
		return edit.Edit{}, failure
	} else if err != nil {
		return edit.Edit{}, err
	}
	return plan.Finish()
}

// writable resolves the path of a file that is to be changed.
func writable(project *workspace.Project, path string) (workspace.File, error) {
	file, err := project.File(path)
	if err == nil && file.Library {
		err = inLibrary(text.Relative(project.Root, file.Path))
	}
	return file, err
}

// writableNoFollow is like writable, but does not follow a final symbolic link. Moves and deletes use it.
func writableNoFollow(project *workspace.Project, path string) (workspace.File, error) {
	spelled := project.Absolute(path)
	info, err := os.Lstat(spelled)
	if err == nil && text.FileType(spelled, info.Mode().Type()) == os.ModeSymlink && text.Canonical(spelled) != project.Root {
		folder, err := writable(project, filepath.Dir(spelled))
		return workspace.File{Path: filepath.Join(folder.Path, filepath.Base(spelled))}, err
	}
	return writable(project, path)
}

func inLibrary(what string) error {
	return fault.New(fault.OutsideProject, "%s is not a source file of the project", what).
		WithHint("Only the project's own source files can be changed.")
}

// openWritable returns the engine for one of the project's own files, and the file's path.
func openWritable(ctx context.Context, view *workspace.View, path string) (*workspace.Snapshot, string, error) {
	file, err := writable(view.Project, path)
	if err != nil {
		return nil, "", err
	}
	snapshot, err := open(ctx, view, file)
	return snapshot, file.Path, err
}

// resolveInProject is resolve for symbols that must be the project's own.
func resolveInProject(ctx context.Context, view *workspace.View, target Target, completeness *Completeness) (resolved, error) {
	resolution, err := resolve(ctx, view, target, completeness)
	for _, symbol := range resolution.symbols {
		if symbol.Library {
			return resolved{}, inLibrary(NameOf(view.Project.Root, symbol))
		}
	}
	return resolution, err
}

// one returns the only symbol, and fails if the target matches several overloads.
func (r resolved) one(root string) (lang.Symbol, error) {
	var names []string
	for _, symbol := range r.symbols {
		name := NameOf(root, symbol)
		if r.symbols[0].ID == r.symbols[len(r.symbols)-1].ID {
			name = NameOf(root, lang.Symbol{Path: symbol.Path, At: symbol.At})
		}
		names = append(names, name)
	}
	if len(names) > 1 {
		return lang.Symbol{}, fault.New(fault.Ambiguous, "%s has %d declarations", OverloadSetName(root, r.symbols[0]), len(names)).
			WithHint("Pass one of the candidates as `symbol`.").WithCandidates(names[:min(len(names), maxCandidates)])
	}
	return r.symbols[0], nil
}

package code

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Part is a module, or the files of a project that are outside all modules.
type Part struct {
	lang.Module
	// HasSources distinguishes a module with code from one that only aggregates others.
	HasSources bool
}

// Parts divide a project among the modules of one language. The first is at its root.
type Parts []Part

// PartsOf returns a project's parts without starting an engine.
func PartsOf(ctx context.Context, project *workspace.Project, languageName string) (parts Parts, err error) {
	_, err = project.Read(ctx, func(view *workspace.View) error {
		language, err := view.Language(languageName)
		if err != nil {
			return err
		}
		files := slices.DeleteFunc(view.Files(), func(path string) bool {
			return !language.Owns(path) || !text.Within(project.Root, path)
		})
		parts = nil
		for _, module := range language.Modules(project.Root, files) {
			parts = append(parts, Part{Module: module})
		}
		slices.SortFunc(parts, func(a, b Part) int { return strings.Compare(a.Path, b.Path) })
		if len(parts) == 0 || parts[0].Path != project.Root {
			parts = slices.Insert(parts, 0, Part{Module: lang.Module{Name: project.Name(), Path: project.Root}})
		}
		for _, path := range files {
			if slices.Contains(language.Extensions, filepath.Ext(path)) {
				parts[parts.IndexOf(path)].HasSources = true
			}
		}
		return nil
	})
	return parts, err
}

// IndexOf returns the index of the innermost part that contains a path, or -1.
func (parts Parts) IndexOf(path string) int {
	for i, part := range slices.Backward(parts) {
		if text.Within(part.Path, path) {
			return i
		}
	}
	return -1
}

// Visible returns a predicate that reports whether a source or library file is on a part's classpath.
func (parts Parts) Visible(
	ctx context.Context,
	project *workspace.Project,
	languageName string,
	index int,
) (reach func(path string) bool, err error) {
	owns := func(path string) bool { return parts.IndexOf(path) == index }
	_, err = project.Read(ctx, func(view *workspace.View) error {
		language, err := view.Language(languageName)
		if err != nil {
			return err
		}
		snapshot, err := view.Open(ctx, language)
		if err != nil {
			return err
		}
		reach, err = workspace.CachedQuery(
			ctx,
			snapshot,
			workspace.KeyOf("reach", parts[index].Path),
			func(_ context.Context, engine lang.Engine) (func(string) bool, error) {
				if linker, can := engine.(lang.Classpath); can {
					return linker.Visible(owns), nil
				}
				return anyPath, nil
			},
		)
		return err
	})
	return reach, err
}

package code

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Move moves a file or a folder, and has the engines mend package lines and imports.
// A destination that is a folder, or ends in a slash, receives it under its present name.
func Move(ctx context.Context, project *workspace.Project, path, destination string, manner Manner) (Edited, error) {
	return write(ctx, project, manner, func(view *workspace.View, answer *Edited) error {
		source, err := writableItself(project, path)
		if err != nil {
			return err
		}
		target, err := writable(project, destination)
		if err != nil {
			return err
		}
		from, to := source.Path, target.Path
		if info, err := os.Stat(to); from != to && (err == nil && info.IsDir() || strings.HasSuffix(filepath.ToSlash(destination), "/")) {
			to = filepath.Join(to, filepath.Base(from))
		}
		// This finds a move that cannot be made before any engine works on it.
		if err := edit.NewPlan(project.Bounds(), nil).Move(from, to); err != nil {
			return err
		}
		answer.refactoring = true
		o, err := occurrencesOf(ctx, view, stemOf(from))
		if err != nil {
			return err
		}
		plan := edit.NewPlan(project.Bounds(), nil)
		for _, language := range view.Languages() {
			if !view.HasFile(func(path string) bool { return text.Within(from, path) && project.LanguageOf(path) == language }) {
				continue
			}
			answer.language = language
			if err := mendForMove(ctx, o, plan, from, to, answer, manner); err != nil {
				return err
			}
		}
		if err := plan.Move(from, to); err != nil {
			return err
		}
		if answer.Edit, err = plan.Finish(); err != nil {
			return err
		}
		answer.Mentions = mentionsOfPath(o, answer, from, to)
		return nil
	})
}

func mendForMove(ctx context.Context, o *occurrences, plan *edit.Plan, from, to string, answer *Edited, manner Manner) error {
	project, language := o.view.Project, answer.language
	session, err := o.view.Open(ctx, language)
	if err != nil {
		return err
	}
	mended, gaps, err := planWith(ctx, project, session, fmt.Sprintf("move %q %q", from, to), func(ctx context.Context, editor lang.Editor, plan *edit.Plan) ([]lang.Gap, error) {
		return editor.Move(ctx, plan, from, to)
	})
	if err != nil {
		return err
	}
	gaps = slices.Concat(gaps, outOfSight(o.view, language, sieve{root: project.Root}))
	answer.add(gaps...)
	if drafts := mended.Drafts(); !manner.Force {
		// Imports are strings in some languages.
		err := o.refuseUncovered(language, gaps, stemOf(from), func(m occurrence) bool {
			return m.context != InComments && drafts[m.Path] == nil && !text.Within(from, m.Path)
		})
		if err != nil {
			return err
		}
	}
	return plan.Include(mended)
}

// mentionsOfPath returns the lines that still spell the end of a path, with slashes or with dots.
// to is empty for a path that is deleted.
func mentionsOfPath(o *occurrences, answer *Edited, from, to string) []TextMatch {
	parent, name := filepath.Base(filepath.Dir(from)), filepath.Base(from)
	var words []string
	if filepath.Dir(from) != answer.Root {
		words = append(words, parent+"/"+stemOf(from), parent+"."+stemOf(from))
	}
	if filepath.Ext(name) != "" && name != filepath.Base(to) || words == nil {
		words = append(words, name)
	}
	return slices.DeleteFunc(o.left(answer.Edit, answer.language, words...), func(m TextMatch) bool {
		return to != "" && slices.ContainsFunc([]string{"/", "."}, func(separator string) bool {
			return text.WordOffsets(m.Text, filepath.Base(filepath.Dir(to))+separator+stemOf(to)) != nil
		})
	})
}

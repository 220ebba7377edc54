package code

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Move moves a file or a folder, and has the engines fix package lines and imports.
// If the destination is a folder, the source moves into it and keeps its name.
func Move(ctx context.Context, project *workspace.Project, path, destination string, options EditOptions) (Edited, error) {
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		source, err := writableNoFollow(project, path)
		if err != nil {
			return answer, err
		}
		target, err := writable(project, destination)
		if err != nil {
			return answer, err
		}
		from, to := source.Path, target.Path
		if from != to && namesFolder(project, from, to, destination) {
			to = filepath.Join(to, filepath.Base(from))
		}
		if err := refuseNewExtension(project, from, to, options); err != nil {
			return answer, err
		}
		// Reject an impossible move before any engine works on it.
		if err := edit.NewPlan(project.Bounds(), nil).Move(from, to); err != nil {
			return answer, err
		}
		answer.refactoring = true
		o, err := occurrencesOf(ctx, view, stemOf(from))
		if err != nil {
			return answer, err
		}
		plan := edit.NewPlan(project.Bounds(), nil)
		answer.occurrences = o
		for _, language := range view.LanguagesIn(from) {
			answer.language = language
			if err := updateImportsForMove(ctx, o, plan, from, to, answer, options); err != nil {
				return answer, err
			}
		}
		if err := plan.Move(from, to); err != nil {
			return answer, err
		}
		answer.Edit, err = plan.Finish()
		if err != nil {
			return answer, err
		}
		answer.Mentions = mentionsOfPath(o, answer, from, to)
		return answer, nil
	})
}

// extensionOf treats names such as .config and v1.2 as having no extension.
func extensionOf(path string) string {
	extension := filepath.Ext(strings.TrimPrefix(filepath.Base(path), "."))
	if _, err := strconv.Atoi(strings.TrimPrefix(extension, ".")); err == nil {
		return ""
	}
	return extension
}

// namesFolder reports whether a destination is a folder to move into: an existing folder, a path that ends in a
// slash, or one that lacks the file's extension. Only a non-source file may drop its extension, as in README.md
// to README.
func namesFolder(project *workspace.Project, from, to, written string) bool {
	if strings.HasSuffix(filepath.ToSlash(written), "/") {
		return true
	}
	if info, err := os.Stat(to); err == nil {
		return info.IsDir()
	}
	if info, err := os.Stat(from); err == nil && info.IsDir() || extensionOf(from) == "" || extensionOf(to) != "" {
		return false
	}
	return project.LanguageOf(from) != nil || !strings.EqualFold(stemOf(from), stemOf(to))
}

// disabledExtensions are the extensions used to exclude a source file from the build on purpose.
var disabledExtensions = []string{".txt", ".md", ".bak", ".old", ".orig", ".disabled"}

// refuseNewExtension fails if a source would get an unknown extension in place of its own.
// Such a destination is more likely a folder with a dot in its name, or a slip such as user.service for user.service.ts.
func refuseNewExtension(project *workspace.Project, from, to string, options EditOptions) error {
	language := project.LanguageOf(from)
	if options.Force || language == nil || !isFile(from) || project.LanguageOf(to) != nil {
		return nil
	}
	if strings.HasPrefix(filepath.Base(to), filepath.Base(from)+".") || slices.Contains(disabledExtensions, filepath.Ext(to)) {
		return nil
	}
	destination := text.Relative(project.Root, to)
	return fault.New(fault.Conflict,
		"%s would lose its extension, and no longer be a %s source", text.Relative(project.Root, from), language.Title).
		WithHint("No files were changed. To move it into a folder, pass %s/ as `destination`. To rename it to %s, pass `force`.",
			destination, destination)
}

func updateImportsForMove(
	ctx context.Context,
	o *occurrences,
	plan *edit.Plan,
	from, to string,
	answer *proposal,
	options EditOptions,
) error {
	project := o.view.Project
	language := answer.language
	snapshot, err := o.view.Open(ctx, language)
	if err != nil {
		return err
	}
	updates, gaps, err := planWith(
		ctx,
		project,
		snapshot,
		workspace.KeyOf("move", from, to),
		func(ctx context.Context, refactorer lang.Refactorer, plan *edit.Plan) ([]lang.Gap, error) {
			return refactorer.Move(ctx, plan, from, to)
		},
	)
	if err != nil {
		return err
	}
	stem := stemOf(from)
	q := query{language: language, symbol: lang.Symbol{ID: stem, Name: stem, Kind: lang.Package}, gaps: gaps, isPath: true}
	others, gaps, err := o.account(ctx, q, compiledFilter{root: project.Root})
	if err != nil {
		return err
	}
	answer.add(gaps...)
	overlay := updates.Overlay()
	answer.addPossible(slices.DeleteFunc(others.Possible, func(use PossibleUse) bool {
		return overlay[use.Path] != nil || text.Within(from, use.Path)
	})...)
	if !options.Force {
		if err := cmp.Or(o.refuseUnreadable(language), refusePossible(project.Root, stem, answer.Possible, false)); err != nil {
			return err
		}
	}
	return plan.Include(updates)
}

// mentionsOfPath returns the lines that still contain the end of a path, written with slashes or dots. to is
// empty for a deleted path.
func mentionsOfPath(o *occurrences, answer *proposal, from, to string) []Mention {
	parent := filepath.Base(filepath.Dir(from))
	name := filepath.Base(from)
	var words []string
	if filepath.Dir(from) != answer.Root {
		words = append(words, parent+"/"+stemOf(from), parent+"."+stemOf(from))
	}
	if filepath.Ext(name) != "" && name != filepath.Base(to) || words == nil {
		words = append(words, name)
	}
	return slices.DeleteFunc(o.wordsLeft(answer.Edit, answer.language, words...), func(m Mention) bool {
		return to != "" && slices.ContainsFunc([]string{"/", "."}, func(separator string) bool {
			return text.WordOffsets(m.Text, filepath.Base(filepath.Dir(to))+separator+stemOf(to)) != nil
		})
	})
}

package code

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/editor"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// spareUnsaved refuses an edit of a file that has unsaved changes in an editor: whichever were written later would undo the other.
func spareUnsaved(ctx context.Context, project *workspace.Project, planned edit.Edit) error {
	for path, name := range project.Editors().Survey(ctx).Unsaved() {
		if _, edited := planned.Drafts()[path]; edited {
			return fault.New(fault.Conflict, "%s has unsaved changes in %s", text.Relative(project.Root, path), name).
				WithHint("Nothing was written. Have the user save or discard them, or call save_buffer.")
		}
	}
	return nil
}

// unsaved is some buffers as the files that saving them would make.
type unsaved struct {
	drafts text.Drafts
	// key tells them from any others.
	key  string
	gaps []lang.Gap
}

func (u *unsaved) add(ctx context.Context, view *workspace.View, path, content string) error {
	saving, err := planText(ctx, view, func(plan *edit.Plan) error {
		if !plan.Exists(path) {
			return plan.Create(path, content)
		}
		return plan.Rewrite(path, content)
	})
	if u.drafts == nil {
		u.drafts = text.Drafts{}
	}
	maps.Copy(u.drafts, saving.Drafts())
	u.key += saving.Digest()
	return err
}

// unsavedIn collects the project's buffers that have unsaved changes.
func unsavedIn(ctx context.Context, view *workspace.View) *unsaved {
	u, project := &unsaved{}, view.Project
	desk := project.Editors().Survey(ctx)
	for _, reason := range desk.Unheard() {
		u.gaps = append(u.gaps, lang.Gap{Path: project.Root, Reason: reason + ", so its unsaved changes are not covered"})
	}
	for _, buffer := range desk.Buffers {
		if _, err := writable(project, buffer.Path); err != nil || !buffer.Dirty || slices.Contains(desk.Silent, buffer.Editor) {
			continue
		}
		var err error
		if _, taken := u.drafts[buffer.Path]; taken {
			err = fault.New(fault.Conflict, "an editor that was focused later has other changes to the file")
		} else if held, failure := buffer.Read(ctx); failure != nil {
			err = failure
		} else {
			err = u.add(ctx, view, buffer.Path, held.Text)
		}
		if err != nil {
			u.gaps = append(u.gaps, lang.Gap{Path: buffer.Path, Reason: "its unsaved changes in " + buffer.Editor.Name() + " are not covered: " + fault.From(err).Message})
		}
	}
	return u
}

// supposing puts a question about the project with the unsaved changes. The gaps are those that the engine can take only from the disk.
func supposing[T any](ctx context.Context, session *workspace.Session, u *unsaved, key workspace.Key, question func(context.Context, lang.Engine) (T, error)) (T, []lang.Gap, error) {
	var gaps []lang.Gap
	leave := func(path string) {
		gaps = append(gaps, lang.Gap{Path: path, Reason: session.Language.EngineName + " reads this file only from the disk, so its unsaved changes are not covered"})
	}
	drafts := text.Drafts{}
	for path, content := range u.drafts {
		if slices.Contains(session.Language.Extensions, filepath.Ext(path)) {
			drafts[path] = content
		} else if session.Language.Holds(path) {
			leave(path)
		}
	}
	if len(drafts) > 0 {
		value, err := workspace.Suppose(ctx, session, workspace.KeyOf("unsaved", key, u.key), drafts, question)
		if !errors.Is(err, workspace.ErrNeedsDisk) {
			return value, gaps, err
		}
		for path := range drafts {
			leave(path)
		}
	}
	value, err := workspace.Ask(ctx, session, key, question)
	return value, gaps, err
}

func (u *unsaved) problems(ctx context.Context, session *workspace.Session, lint bool) (lang.Problems, error) {
	problems, gaps, err := supposing(ctx, session, u, workspace.KeyOf("unsaved problems", lint), func(ctx context.Context, engine lang.Engine) (lang.Problems, error) {
		return engine.Problems(ctx, lint)
	})
	problems.Gaps = slices.Concat(problems.Gaps, gaps)
	return problems, err
}

// Surroundings is the declaration that a cursor is in.
type Surroundings struct {
	Coverage
	// Element is empty if it is in none.
	Element string
}

// Enclosing finds the declaration around a buffer's cursor. It does not fail, since the rest of what an editor shows is of use without.
func Enclosing(ctx context.Context, project *workspace.Project, file workspace.File, held editor.Snapshot) Surroundings {
	if held.Cursor.Line == 0 || file.Language == nil || file.Language.Start == nil {
		return Surroundings{}
	}
	ctx, cancel := leaveAThird(ctx)
	defer cancel()
	answer, err := read(ctx, project, func(view *workspace.View, answer *Surroundings) error {
		session, err := view.Open(ctx, file.Language)
		// Even a buffer with no changes differs from the disk, until its editor reloads what an agent wrote.
		u := &unsaved{}
		if err == nil && !file.Library {
			err = u.add(ctx, view, file.Path, held.Text)
		}
		if err != nil {
			return err
		}
		outline, gaps, err := supposing(ctx, session, u, workspace.KeyOf("outline", file.Path), func(ctx context.Context, engine lang.Engine) (finding[lang.Symbol], error) {
			return found(engine.Outline(ctx, file.Path))
		})
		if answer.add(slices.Concat(gaps, outline.gaps)...); gaps == nil {
			answer.Element = Declared{Outline: outline.items}.Around(held.Cursor.Line).ID
		}
		return err
	})
	if err != nil {
		answer = Surroundings{}
		answer.add(lang.Gap{Path: file.Path, Reason: "the enclosing element is not known: " + fault.From(err).Message})
	}
	return answer
}

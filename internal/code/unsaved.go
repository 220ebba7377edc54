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

// refuseUnsaved refuses to edit a file that has unsaved changes in an editor, since the later write would
// overwrite the other.
func refuseUnsaved(ctx context.Context, editors *editor.Hub, planned edit.Edit) error {
	for path, name := range editors.Survey(ctx).Unsaved() {
		if _, edited := planned.Overlay()[path]; edited {
			return fault.New(fault.Conflict, "%s has unsaved changes in %s", text.Relative(planned.Root, path), name).
				WithHint("Nothing was written. Ask the user to save or discard them, or call save_buffer.")
		}
	}
	return nil
}

// unsaved is a set of modified buffers, as the files that saving them would produce.
type unsaved struct {
	overlay text.Overlay
	// key identifies this set of buffers and their contents.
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
	if u.overlay == nil {
		u.overlay = text.Overlay{}
	}
	maps.Copy(u.overlay, saving.Overlay())
	u.key += saving.Digest()
	return err
}

// unsavedIn collects the project's buffers that have unsaved changes.
func unsavedIn(ctx context.Context, view *workspace.View) *unsaved {
	u := &unsaved{}
	project := view.Project
	desk := project.Editors().Survey(ctx)
	for _, reason := range desk.Unheard() {
		u.gaps = append(u.gaps, lang.Gap{Path: project.Root, Reason: reason + ", so its unsaved changes are not covered"})
	}
	for _, buffer := range desk.Buffers {
		if _, err := writable(project, buffer.Path); err != nil || !buffer.Dirty || slices.Contains(desk.Silent, buffer.Editor) {
			continue
		}
		var err error
		if _, taken := u.overlay[buffer.Path]; taken {
			err = fault.New(fault.Conflict, "a more recently focused editor has different unsaved changes to the file")
		} else if held, failure := buffer.Read(ctx); failure != nil {
			err = failure
		} else {
			err = u.add(ctx, view, buffer.Path, held.Text)
		}
		if err != nil {
			u.gaps = append(u.gaps, lang.Gap{
				Path:   buffer.Path,
				Reason: "its unsaved changes in " + buffer.Editor.Name() + " are not covered: " + fault.From(err).Message,
			})
		}
	}
	return u
}

// queryUnsaved runs a query with the unsaved buffers as overlays. The gaps are the files that the engine can
// read only from disk.
func queryUnsaved[T any](
	ctx context.Context,
	snapshot *workspace.Snapshot,
	u *unsaved,
	key workspace.Key,
	question func(context.Context, lang.Engine) (T, error),
) (T, []lang.Gap, error) {
	var gaps []lang.Gap
	leave := func(path string) {
		gaps = append(gaps, lang.Gap{
			Path:   path,
			Reason: snapshot.Language.EngineName + " reads this file only from disk, so its unsaved changes are not covered",
		})
	}
	overlay := text.Overlay{}
	for path, content := range u.overlay {
		if slices.Contains(snapshot.Language.Extensions, filepath.Ext(path)) {
			overlay[path] = content
		} else if snapshot.Language.Owns(path) {
			leave(path)
		}
	}
	if len(overlay) > 0 {
		value, err := workspace.WithOverlay(ctx, snapshot, workspace.KeyOf("unsaved", key, u.key), overlay, question)
		if !errors.Is(err, workspace.ErrNeedsDisk) {
			return value, gaps, err
		}
		for path := range overlay {
			leave(path)
		}
	}
	value, err := workspace.Query(ctx, snapshot, key, question)
	return value, gaps, err
}

func (u *unsaved) problems(ctx context.Context, snapshot *workspace.Snapshot, lint bool) (lang.Problems, error) {
	problems, gaps, err := queryUnsaved(
		ctx,
		snapshot,
		u,
		workspace.KeyOf("unsaved problems", lint),
		func(ctx context.Context, engine lang.Engine) (lang.Problems, error) {
			return engine.Problems(ctx, lint)
		},
	)
	problems.Gaps = slices.Concat(problems.Gaps, gaps)
	return problems, err
}

// EnclosingElement is the declaration that a cursor is in.
type EnclosingElement struct {
	Completeness
	// Element is empty if it is in none.
	Element string
}

// Enclosing finds the declaration around a buffer's cursor. It never fails, since the rest of the editor's
// state is useful without it.
func Enclosing(ctx context.Context, project *workspace.Project, file workspace.File, held editor.BufferState) EnclosingElement {
	if held.Cursor.Line == 0 || file.Language == nil || file.Language.Start == nil {
		return EnclosingElement{}
	}
	ctx, cancel := reserveThirdOfDeadline(ctx)
	defer cancel()
	answer, err := read(ctx, project, func(ctx context.Context, view *workspace.View, answer *EnclosingElement) error {
		snapshot, err := view.Open(ctx, file.Language)
		// Even an unmodified buffer differs from the disk until the editor reloads what an agent wrote.
		u := &unsaved{}
		if err == nil && !file.Library {
			err = u.add(ctx, view, file.Path, held.Text)
		}
		if err != nil {
			return err
		}
		outline, gaps, err := queryUnsaved(
			ctx,
			snapshot,
			u,
			workspace.KeyOf("outline", file.Path),
			func(ctx context.Context, engine lang.Engine) (partialList[lang.Symbol], error) {
				return withGaps(engine.Outline(ctx, file.Path))
			},
		)
		answer.add(slices.Concat(gaps, outline.gaps)...)
		if gaps == nil {
			answer.Element = Declared{Outline: outline.items}.Around(held.Cursor.Line).ID
		}
		return err
	})
	if err != nil {
		answer = EnclosingElement{}
		answer.add(lang.Gap{Path: file.Path, Reason: "the enclosing element is not known: " + fault.From(err).Message})
	}
	return answer
}

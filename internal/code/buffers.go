package code

import (
	"cmp"
	"context"
	"strings"

	"sextant/internal/editor"
	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// ResolveViewable resolves the path of a buffer to read or open. An editor can have any file open, but agents may see
// only project and library files.
func ResolveViewable(ctx context.Context, project *workspace.Project, path string) (workspace.File, error) {
	file, err := project.File(path)
	if err == nil && file.Library {
		_, err = Lines(ctx, project, file.Path, 1, 1) // The engine decides whether it may be read.
	}
	return file, err
}

// BufferEdit replaces OldText in a buffer, or the entire text if Whole is set.
type BufferEdit struct {
	OldText, NewText string
	All, Whole       bool
	// Version is the buffer version that the edit expects. With Whole, it defaults to the one that Client last read.
	Version, Client string
}

// EditBuffer edits a buffer without writing to disk. It reports whether the text changed.
func EditBuffer(
	ctx context.Context,
	project *workspace.Project,
	buffer editor.Buffer,
	change BufferEdit,
) (after editor.BufferState, changed bool, err error) {
	if _, err := writable(project, buffer.Path); err != nil {
		return after, false, err
	}
	before, err := buffer.Read(ctx)
	if err != nil {
		return after, false, err
	}
	name := text.Relative(project.Root, buffer.Path)
	shown := buffer.LastShown(change.Client)
	expected := cmp.Or(change.Version, shown)
	switch {
	case !change.Whole && change.Version == "":
	case expected == "":
		return after, false, fault.New(fault.Conflict,
			"the buffer of %s has not been read, so replacing it could lose what the user typed", name).
			WithHint("Call read_buffer first.")
	case expected != before.Version():
		return after, false, fault.New(fault.Conflict, "the buffer of %s changed since it was read", name).
			WithHint("Nothing was changed. Call read_buffer, then repeat the edit.")
	}
	content := change.NewText
	if !change.Whole {
		content, err = replaced(before.Document, "the buffer of "+name, "read_buffer", change.OldText, change.NewText, change.All)
		if err != nil {
			return after, false, err
		}
	}
	after, err = buffer.Rewrite(ctx, before, content)
	if err != nil {
		return after, false, err
	}
	if change.Whole || shown == before.Version() {
		buffer.Shown(change.Client, after)
	}
	return after, after.Text != before.Text, nil
}

// SaveBuffer asks the editor to save a project file.
func SaveBuffer(ctx context.Context, project *workspace.Project, buffer editor.Buffer) error {
	if _, err := writable(project, buffer.Path); err != nil {
		return err
	}
	return buffer.Save(ctx)
}

// OpenInEditor shows a file in the editor that was focused last, and returns its absolute path.
func OpenInEditor(
	ctx context.Context,
	project *workspace.Project,
	path string,
	at text.Position,
) (*editor.Editor, string, error) {
	file, err := ResolveViewable(ctx, project, path)
	if err != nil {
		return nil, "", err
	}
	editors := project.Editors().Survey(ctx)
	front, err := editors.Front()
	if err != nil {
		return nil, "", err
	}
	document, err := text.ReadFile(file.Path, "")
	if buffer, absent := editors.Holding(file.Path); absent == nil && buffer.Editor == front {
		var state editor.BufferState
		state, err = buffer.Read(ctx)
		document = state.Document
	}
	if err != nil && strings.Contains(file.Path, "!") && file.Library {
		err = fault.New(fault.Unsupported, "%s is inside an archive", path).WithHint("Use get_source to read it.")
	}
	if err != nil {
		return nil, "", err
	}
	if at.Line > document.LineCount() {
		return nil, "", noSuchLine(path, document, at.Line)
	}
	return front, file.Path, front.Open(ctx, file.Path, document, at)
}

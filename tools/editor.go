package tools

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sextant/internal/code"
	"sextant/internal/editor"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

const maxSelection = 2000

type editorContext struct {
	HasActiveEditor bool `json:"hasActiveEditor"`
	*activeEditor
	*gapped
	Hint string `json:"hint,omitempty"`
}

// gapped is like coverage, for a result that has its own hint field.
type gapped struct {
	Complete bool  `json:"complete"`
	Gaps     []gap `json:"gaps,omitempty"`
}

type activeEditor struct {
	Root    string `json:"root"`
	Editor  string `json:"editor"`
	Title   string `json:"title"`
	Path    string `json:"path"`
	Project string `json:"project"`
	Dirty   bool   `json:"dirty"`
	*cursor
	EnclosingElement string `json:"enclosingElement,omitempty"`
}

type cursor struct {
	CursorLine            int    `json:"cursorLine"`
	CursorColumn          int    `json:"cursorColumn"`
	CursorOffset          int    `json:"cursorOffset"`
	SelectionLength       int    `json:"selectionLength"`
	SelectedText          string `json:"selectedText"`
	SelectedTextTruncated bool   `json:"selectedTextTruncated"`
}

func cursorOf(held editor.BufferState) *cursor {
	if held.Cursor.Line == 0 {
		return nil
	}
	selected := []rune(held.Selection)
	return &cursor{
		held.Cursor.Line, held.Cursor.Column, utf8.RuneCountInString(held.Text[:held.ByteOffset(held.Cursor)]),
		len(selected), string(selected[:min(len(selected), maxSelection)]), len(selected) > maxSelection,
	}
}

// A visibleBuffer is a buffer that an agent may see.
type visibleBuffer struct {
	editor.Buffer
	project *workspace.Project
	file    workspace.File
}

// buffer returns the buffer for a path, or else the active one.
func (c *Call) buffer(ctx context.Context, in inProject, path string, writes bool) (s visibleBuffer, err error) {
	editors := c.env.Workspace.Editors().Survey(ctx)
	active := path == ""
	if active {
		s.Buffer, err = editors.Active()
		if err != nil {
			return s, err
		}
		path = s.Path
	}
	s.project, err = c.resolve(ctx, workspace.Selector{Project: in.Project, NewPaths: []string{path}, Writes: writes})
	if err != nil {
		return s, err
	}
	s.file, err = code.ResolveViewable(ctx, s.project, path)
	if err == nil && !active {
		s.Buffer, err = editors.Holding(s.file.Path)
	}
	return s, err
}

// look returns what the user is looking at. Where there is no file, it gives a hint instead.
func (c *Call) look(ctx context.Context, in inProject) (s visibleBuffer, held editor.BufferState, hint string, err error) {
	s, err = c.buffer(ctx, in, "", false)
	if fault.Is(err, fault.NotFound) && s.Editor == nil {
		return s, held, capitalised(err.Error()), nil
	} else if err == nil {
		held, err = s.Read(ctx)
	}
	return s, held, "", err
}

func capitalised(sentence string) string { return strings.ToUpper(sentence[:1]) + sentence[1:] }

var getEditorContext = New(Spec{
	Name: "get_editor_context", Title: "Get editor context", Toolset: "code", Annotations: reads,
	Description: "Gets the file, cursor and selection in the user's editor, for 'this' or 'here'.",
}, func(ctx context.Context, call *Call, args inProject) (editorContext, error) {
	s, held, hint, err := call.look(ctx, args)
	if err != nil || hint != "" {
		return editorContext{Hint: hint}, err
	}
	root := s.project.Root
	around := code.Enclosing(ctx, s.project, s.file, held)
	result := editorContext{HasActiveEditor: true, activeEditor: &activeEditor{
		root,
		s.Editor.Name(),
		filepath.Base(s.Path),
		text.Relative(root, s.Path),
		s.project.Name(),
		held.Dirty,
		cursorOf(held),
		around.Element,
	}}
	if result.cursor == nil {
		around.Gaps = append(around.Gaps, lang.Gap{
			Path:   s.Path,
			Reason: "the cursor position needs the Sextant editor plugin; this is the most recently opened or changed file",
		})
	}
	result.gapped = (&gapped{len(around.Gaps) == 0, gapRows(root, around.Gaps)})
	if held.Dirty {
		result.Hint = "The buffer has unsaved changes, so its lines may differ from the disk's."
	}
	return result, nil
})

type listOpenFilesArguments struct {
	inProject
	paging
}

type openFileList struct {
	Root  string        `json:"root,omitempty"`
	Files []openFileRow `json:"files"`
	page
	// Hidden counts the files that are in no trusted project.
	Hidden int `json:"hidden,omitempty"`
	completeness
}

type openFileRow struct {
	Path    string `json:"path"`
	Dirty   bool   `json:"dirty"`
	Active  bool   `json:"active"`
	Visible bool   `json:"visible"`
	Editor  string `json:"editor"`
}

var listOpenFiles = New(Spec{
	Name:        "list_open_files",
	Title:       "List open files",
	Toolset:     "editor",
	Annotations: reads,
	Description: "Lists the files open in the user's editors, and which have unsaved changes. `hidden` counts those " +
		"outside the trusted projects.",
}, func(ctx context.Context, call *Call, args listOpenFilesArguments) (list openFileList, err error) {
	if project, err := call.project(ctx, args.inProject); err == nil {
		list.Root = project.Root
	} else if args.Project != "" || !fault.Is(err, fault.Ambiguous) {
		return list, err
	}
	editors := call.env.Workspace.Editors().Survey(ctx)
	var covered code.Completeness
	if _, err := editors.Front(); fault.Is(err, fault.NotFound) {
		covered.Hint = capitalised(err.Error())
	} else if len(editors.Silent) == len(editors.Editors) {
		return list, err
	}
	for _, reason := range editors.Unheard() {
		covered.Gaps = append(covered.Gaps, lang.Gap{
			Path:   list.Root,
			Reason: reason + ", so its open files may be out of date",
		})
	}
	var rows []openFileRow
	for _, b := range editors.Buffers {
		trusted := call.env.Workspace.OpenAround(b.Path)
		row := openFileRow{b.Path, b.Dirty, b.Active, b.Visible, b.Editor.Name()}
		switch {
		case trusted == nil:
			list.Hidden++
		case trusted.Root == list.Root:
			row.Path = text.Relative(list.Root, b.Path)
			fallthrough
		case args.Project == "":
			rows = append(rows, row)
		}
	}
	at := slices.IndexFunc(rows, func(row openFileRow) bool { return row.Active })
	if at > 0 {
		active := rows[at]
		rows = slices.Insert(slices.Delete(rows, at, at+1), 0, active)
	}
	list.completeness = completenessOf(list.Root, covered)
	list.Files, list.page, err = paginate(
		args.paging, rows, list, func(row openFileRow) any { return row }, func(row openFileRow) openFileRow { return row },
	)
	return list, err
})

type openFileArguments struct {
	inFile
	Line   int `json:"line" range:"1,10000000" doc:"Where to put the cursor"`
	Column int `json:"column" range:"1,10000000" doc:"With line; in characters, from 1"`
	inProject
}

type openedFile struct {
	inEditor
	Opened bool `json:"opened"`
}

var openFile = New(Spec{
	Name: "open_file", Title: "Open file", Toolset: "editor", Annotations: Annotations{Idempotent: true},
	Description: "Opens a file in the user's last focused editor.",
}, func(ctx context.Context, call *Call, args openFileArguments) (openedFile, error) {
	if args.Column != 0 && args.Line == 0 {
		return openedFile{}, fault.New(fault.InvalidArgument, "`column` needs a `line`").WithHint("Pass both, or neither.")
	}
	project, err := call.project(ctx, args.inProject, args.Path)
	if err != nil {
		return openedFile{}, err
	}
	front, path, err := code.OpenInEditor(ctx, project, args.Path, text.Position{Line: args.Line, Column: max(args.Column, 1)})
	if err != nil {
		return openedFile{}, err
	}
	return openedFile{inEditor{project.Root, text.Relative(project.Root, path), front.Name()}, true}, nil
})

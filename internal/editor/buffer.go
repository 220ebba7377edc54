package editor

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// Buffer is a file in an editor. Its path is free of symbolic links.
type Buffer struct {
	Tab
	Editor *Editor
	// spelled is the path as the editor knows it.
	spelled string
	hub     *Hub
}

// BufferState is a buffer at one moment.
type BufferState struct {
	*text.Document
	Dirty bool
	// Cursor is zero where the editor does not report it.
	Cursor    text.Position
	Selection string
	version   int
}

func snapshotOf(content Content) BufferState {
	s := BufferState{
		Document:  text.NewDocument(content.Text),
		Dirty:     content.Dirty,
		Selection: content.Selection,
		version:   content.Version,
	}
	if at := content.Cursor; at != nil {
		s.Cursor = s.FromProtocol(at.Line, at.Character, text.UTF16)
	}
	return s
}

// Read returns the buffer as it is now.
func (b Buffer) Read(ctx context.Context) (BufferState, error) {
	var content Content
	err := b.Editor.ask(ctx, responseTimeout, MethodRead, Request{Path: b.spelled}, &content)
	if len(content.Text) > text.MaxFileSize {
		return BufferState{}, fault.New(fault.Unsupported, "%s is over the limit of 8 MiB for a source file", b.Path).
			WithHint("Read it with another tool.")
	}
	return snapshotOf(content), err
}

// Rewrite gives the buffer a new text as one step of its undo history, unless it has changed since before. Its line ends are kept.
func (b Buffer) Rewrite(ctx context.Context, before BufferState, content string) (BufferState, error) {
	content = edit.WithLineEndsOf(before.Text, content)
	request := Request{Path: b.spelled, Version: before.version, Edits: lineEdits(before.Document, content)}
	if request.Edits == nil {
		return before, nil
	}
	var after Content
	if err := b.Editor.ask(ctx, responseTimeout, MethodEdit, request, &after); err != nil {
		return BufferState{}, err
	}
	if !alike(after.Text, content) {
		return BufferState{}, fault.New(fault.Conflict, "%s accepted the edit, but the buffer does not have the expected text", b.Editor.Name()).
			WithHint("The user may have typed at the same moment. Check it with read_buffer.")
	}
	return snapshotOf(after), nil
}

// lineEdits replaces only the lines that differ, so that the editor keeps its marks and folds in the others.
func lineEdits(document *text.Document, content string) (edits []lsp.TextEdit) {
	before := slices.Collect(strings.Lines(document.Text))
	after := slices.Collect(strings.Lines(content))
	starts := []int{0}
	for i, line := range before {
		starts = append(starts, starts[i]+len(line))
	}
	position := func(index int) (at lsp.Position) {
		at.Line, at.Character = document.ToProtocol(document.AtByte(starts[index]), text.UTF16)
		return at
	}
	for _, diff := range lcs.DiffLines(before, after) {
		edits = append(edits, lsp.TextEdit{
			Range: lsp.Range{
				Start: position(diff.Start),
				End:   position(diff.End),
			},
			NewText: strings.Join(after[diff.ReplStart:diff.ReplEnd], ""),
		})
	}
	return edits
}

// Save returns once the buffer is on disk.
func (b Buffer) Save(ctx context.Context) error {
	var saved Content
	err := b.Editor.ask(ctx, 0, MethodSave, Request{Path: b.spelled}, &saved)
	if fault.Is(err, fault.Timeout) {
		return fault.New(fault.Timeout, "%s has not finished saving", b.Editor.Name()).
			WithHint("It may be waiting for the user. Call list_open_files to see whether the file is still dirty.")
	} else if err != nil {
		return err
	}
	// Only the editor knows which encoding it wrote, if that is not UTF-8.
	raw, err := os.ReadFile(b.Path)
	if err != nil || saved.Dirty || utf8.Valid(raw) && !alike(text.Decode(raw, "").Text, saved.Text) {
		return fault.New(fault.Conflict, "%s reported no error, but %s does not contain the buffer's text", b.Editor.Name(), b.Path).
			WithHint("Another program may have changed the file, or the user is typing. Compare it with read_buffer.")
	}
	return nil
}

// alike compares texts ignoring what editors add by themselves: a byte order mark, their own line ends, and one at the
// end.
func alike(a, b string) bool { return Plain(a) == Plain(b) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Plain returns a text without what differs between an editor and the disk.
func Plain(content string) string {
	return strings.TrimSuffix(lineEnds.Replace(strings.TrimPrefix(content, "\uFEFF")), "\n")
}

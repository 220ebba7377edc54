package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/text"
)

type inBuffer struct {
	Path string `json:"path" doc:"An open file; by default the active one"`
	inProject
}

// inEditor begins each result about a buffer.
type inEditor struct {
	Root   string `json:"root"`
	Path   string `json:"path"`
	Editor string `json:"editor"`
}

func (s visibleBuffer) named() inEditor {
	return inEditor{s.project.Root, text.Relative(s.project.Root, s.Path), s.Editor.Name()}
}

type bufferText struct {
	inEditor
	Dirty   bool   `json:"dirty"`
	Version string `json:"version"`
	Text    string `json:"text"`
}

var readBuffer = New(Spec{
	Name: "read_buffer", Title: "Read buffer", Toolset: "editor", Annotations: reads,
	Description: "Reads a file's text from the user's editor, including unsaved changes.",
}, func(ctx context.Context, call *Call, args inBuffer) (bufferText, error) {
	s, err := call.buffer(ctx, args.inProject, args.Path, false)
	if err != nil {
		return bufferText{}, err
	}
	held, err := s.Read(ctx)
	if err != nil {
		return bufferText{}, err
	}
	s.Shown(call.env.Client, held)
	return bufferText{s.named(), held.Dirty, held.Version(), held.Text}, nil
})

type editBufferArguments struct {
	OldText            string `json:"oldText" maxBytes:"none" doc:"Must occur once, unless replaceAll"`
	NewText            string `json:"newText" required:"true" empty:"true" maxBytes:"none" doc:"Replacement text"`
	ReplaceAll         bool   `json:"replaceAll" doc:"Replace every occurrence"`
	ReplaceWholeBuffer bool   `json:"replaceWholeBuffer" doc:"newText is the whole text. Refused if the buffer changed since read_buffer."`
	Version            string `json:"version" doc:"From read_buffer: refuses the edit if the buffer has changed since"`
	inBuffer
}

func (a editBufferArguments) check() error {
	if (a.OldText == "") != a.ReplaceWholeBuffer {
		return fault.New(fault.InvalidArgument, "pass either a non-empty `oldText` or `replaceWholeBuffer`").
			WithHint("To insert, replace a neighbouring line with itself and the new text.")
	}
	return nil
}

type editedBuffer struct {
	inEditor
	Changed bool   `json:"changed"`
	Dirty   bool   `json:"dirty"`
	Version string `json:"version"`
}

var editBuffer = New(Spec{
	Name: "edit_buffer", Title: "Edit buffer", Toolset: "editor", Annotations: rewrites,
	Description: "Replaces text in the user's editor as one undo step. The file on disk is unchanged until save_buffer.",
}, func(ctx context.Context, call *Call, args editBufferArguments) (editedBuffer, error) {
	s, err := call.buffer(ctx, args.inProject, args.Path, true)
	if err != nil {
		return editedBuffer{}, err
	}
	after, changed, err := code.EditBuffer(ctx, s.project, s.Buffer, code.BufferEdit{
		OldText: args.OldText,
		NewText: args.NewText,
		All:     args.ReplaceAll,
		Whole:   args.ReplaceWholeBuffer,
		Version: args.Version,
		Client:  call.env.Client,
	})
	if err != nil {
		return editedBuffer{}, err
	}
	return editedBuffer{s.named(), changed, after.Dirty, after.Version()}, nil
})

type savedBuffer struct {
	inEditor
	Saved bool `json:"saved"`
}

var saveBuffer = New(Spec{
	Name: "save_buffer", Title: "Save buffer", Toolset: "editor", Annotations: tidies,
	Description: "Saves a file in the user's editor, and returns once it is on disk.",
}, func(ctx context.Context, call *Call, args inBuffer) (savedBuffer, error) {
	s, err := call.buffer(ctx, args.inProject, args.Path, true)
	if err != nil {
		return savedBuffer{}, err
	}
	return savedBuffer{s.named(), true}, code.SaveBuffer(ctx, s.project, s.Buffer)
})

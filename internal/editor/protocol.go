// Package editor is the app's end of the editor link: which editors are attached, what they
// show, and the operations on their buffers. Package relay is the other end.
package editor

import (
	"sextant/internal/fault"
	"sextant/internal/lsp"
)

// The requests of the app. A plugin answers them itself, and the relay does so for any other editor.
// Each takes a [Request]. The answer is the type named here, or a [Refusal].
const (
	// MethodState gives a State. The editor also sends it as a notification when it changes.
	MethodState = "sextant/state"
	// MethodRead, MethodEdit and MethodSave give the buffer's Content afterwards.
	MethodRead = "sextant/read"
	MethodEdit = "sextant/edit"
	MethodSave = "sextant/save"
	MethodOpen = "sextant/open"
	// MethodCommands gives Commands, and MethodExecute an Outcome.
	MethodCommands = "sextant/commands"
	MethodExecute  = "sextant/execute"
)

// MethodLink is the relay's notification to a plugin, with the field connected.
const MethodLink = "sextant/link"

// State is what an editor has open.
type State struct {
	// Name, Plugin and the relay's PID are filled in by the relay.
	Name   string `json:"name"`
	Plugin bool   `json:"plugin"`
	PID    int    `json:"pid"`
	// FocusedAt is when the user last turned to the editor, in milliseconds since 1970.
	FocusedAt int64 `json:"focusedAt"`
	Tabs      []Tab `json:"tabs"`
}

// Tab is a file that an editor has open.
type Tab struct {
	Path    string `json:"path"`
	Dirty   bool   `json:"dirty"`
	Active  bool   `json:"active"`
	Visible bool   `json:"visible"`
}

// Request holds the parameters of every method.
type Request struct {
	// Deadline is when the app stops waiting, in milliseconds since 1970. An editor that
	// gets to the request later, as one that was frozen does, must leave it undone.
	Deadline int64  `json:"deadline"`
	Path     string `json:"path,omitempty"`
	// Version is that of the Content which Edits were made for.
	Version int            `json:"version"`
	Edits   []lsp.TextEdit `json:"edits,omitempty"`
	At      *lsp.Position  `json:"at,omitempty"`
	Command string         `json:"command,omitempty"`
	// Arguments are those of Command.
	Arguments []string `json:"arguments,omitempty"`
}

// Content is a buffer. Positions count UTF-16 units.
type Content struct {
	Text    string `json:"text"`
	Version int    `json:"version"`
	Dirty   bool   `json:"dirty"`
	// Cursor is nil where the editor does not report it.
	Cursor    *lsp.Position `json:"cursor,omitempty"`
	Selection string        `json:"selection"`
}

// Commands lists what an editor can execute.
type Commands struct {
	Commands []Command `json:"commands"`
}

// Command is something that an editor can execute.
type Command struct {
	Command string `json:"command"`
	Title   string `json:"title,omitempty"`
}

// Outcome is what a command printed or returned.
type Outcome struct {
	Output string `json:"output"`
}

// Refusal is the answer to a request that was not carried out.
type Refusal struct {
	Refusal *fault.Error `json:"refusal"`
}

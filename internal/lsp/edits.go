package lsp

import (
	"context"
	"encoding/json"
	"sync"
)

// TextEdit replaces a range of a document.
type TextEdit struct {
	Range   Range  `json:"range"`
	NewText string `json:"newText"`
}

// WorkspaceEdit changes several documents, in either of the protocol's two forms.
type WorkspaceEdit struct {
	Changes         map[string][]TextEdit `json:"changes,omitempty"`
	DocumentChanges []DocumentChange      `json:"documentChanges,omitempty"`
}

// DocumentChange is the edits of one document, or with a Kind the creation, renaming or deletion of a file.
type DocumentChange struct {
	TextDocument DocumentID `json:"textDocument"`
	Edits        []TextEdit `json:"edits"`

	Kind    string `json:"kind"`
	URI     string `json:"uri"`
	OldURI  string `json:"oldUri"`
	NewURI  string `json:"newUri"`
	Options struct {
		Overwrite         bool `json:"overwrite"`
		IgnoreIfExists    bool `json:"ignoreIfExists"`
		IgnoreIfNotExists bool `json:"ignoreIfNotExists"`
	} `json:"options"`
}

// EditCapabilities are the client's for workspace edits.
var EditCapabilities = Object{"documentChanges": true, "resourceOperations": []string{"create", "rename", "delete"}}

// Proposals runs one of the server's commands, and returns the edits that it asks the
// client to apply. The server is told that they were, and learns the truth from the next changes.
func (c *Client) Proposals(ctx context.Context, command string, arguments ...any) ([]WorkspaceEdit, error) {
	c.commanding.Lock()
	defer c.commanding.Unlock()
	var mu sync.Mutex // Guards edits, which may still come after a cancellation.
	var edits []WorkspaceEdit
	c.proposed.Store(new(func(proposed WorkspaceEdit) {
		mu.Lock()
		defer mu.Unlock()
		edits = append(edits, proposed)
	}))
	defer c.proposed.Store(nil)
	err := c.Execute(ctx, command, nil, arguments...)
	mu.Lock()
	defer mu.Unlock()
	return edits, err
}

func (c *Client) takeProposal(params json.RawMessage) Object {
	var asked struct{ Edit WorkspaceEdit }
	take := c.proposed.Load()
	if take == nil || json.Unmarshal(params, &asked) != nil {
		return Object{"applied": false, "failureReason": "the client does not apply unsolicited edits"}
	}
	(*take)(asked.Edit)
	return Object{"applied": true}
}

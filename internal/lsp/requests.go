package lsp

import (
	"context"
	"encoding/json"

	"sextant/internal/text"
)

// A Request is the name of a method, typed with its parameters P and its result R.
// A back end declares its server's extensions in the same way.
type Request[P, R any] string

// A Caller sends requests. A Client is one, and a back end may wrap it to prepare the server first.
type Caller interface {
	Call(ctx context.Context, method string, params, result any) error
}

// CallerFunc adapts a function to Caller.
type CallerFunc func(ctx context.Context, method string, params, result any) error

// Call calls f.
func (f CallerFunc) Call(ctx context.Context, method string, params, result any) error {
	return f(ctx, method, params, result)
}

// Send sends the request and returns its result.
func (r Request[P, R]) Send(ctx context.Context, to Caller, params P) (R, error) {
	var result R
	err := to.Call(ctx, string(r), params, &result)
	return result, err
}

// Try is Send for a request whose refusal by the server means that there is no result.
func (r Request[P, R]) Try(ctx context.Context, to Caller, params P) (R, error) {
	result, err := r.Send(ctx, to, params)
	if IsResponseError(err) {
		return result, nil
	}
	return result, err
}

// The standard requests that Sextant sends to servers.
const (
	CodeActions          Request[CodeActionParams, []CodeAction]         = "textDocument/codeAction"
	Completion           Request[PositionParams, Completions]            = "textDocument/completion"
	Declaration          Request[PositionParams, Locations]              = "textDocument/declaration"
	Definition           Request[PositionParams, Locations]              = "textDocument/definition"
	DocumentDiagnostics  Request[DocumentParams, DiagnosticReport]       = "textDocument/diagnostic"
	DocumentHighlights   Request[PositionParams, []DocumentHighlight]    = "textDocument/documentHighlight"
	DocumentLinks        Request[DocumentParams, json.RawMessage]        = "textDocument/documentLink"
	DocumentSymbols      Request[DocumentParams, []DocumentSymbol]       = "textDocument/documentSymbol"
	Formatting           Request[FormattingParams, []TextEdit]           = "textDocument/formatting"
	Hover                Request[PositionParams, HoverResult]            = "textDocument/hover"
	Implementation       Request[PositionParams, Locations]              = "textDocument/implementation"
	PrepareTypeHierarchy Request[PositionParams, []json.RawMessage]      = "textDocument/prepareTypeHierarchy"
	References           Request[ReferenceParams, Locations]             = "textDocument/references"
	Rename               Request[RenameParams, WorkspaceEdit]            = "textDocument/rename"
	OutgoingCalls        Request[ItemParams[CallHierarchyItem], []Call]  = "callHierarchy/outgoingCalls"
	Subtypes             Request[ItemParams[json.RawMessage], Locations] = "typeHierarchy/subtypes"
	Supertypes           Request[ItemParams[json.RawMessage], Locations] = "typeHierarchy/supertypes"
	WillRenameFiles      Request[RenameFilesParams, WorkspaceEdit]       = "workspace/willRenameFiles"
)

// DocumentParams are the parameters of a request about a whole file.
type DocumentParams struct {
	TextDocument DocumentID `json:"textDocument"`
}

// InFile returns the parameters of a request about a whole file.
func InFile(path string) DocumentParams {
	return DocumentParams{TextDocument: DocumentID{URI: text.URI(path)}}
}

// PositionParams are the parameters of a request about one position.
type PositionParams struct {
	DocumentParams
	Position Position `json:"position"`
}

// At returns the parameters of a request about a position in a file that has the given text.
func At(path string, document *text.Document, at text.Position) PositionParams {
	return PositionParams{DocumentParams: InFile(path), Position: PositionOf(document, at)}
}

// ReferenceParams ask for the references to the symbol at a position.
type ReferenceParams struct {
	PositionParams
	Context struct {
		IncludeDeclaration bool `json:"includeDeclaration"`
	} `json:"context"`
}

// RenameParams ask for the edits that rename the symbol at a position.
type RenameParams struct {
	PositionParams
	NewName string `json:"newName"`
}

// FormattingParams ask for the edits that format a file.
type FormattingParams struct {
	DocumentParams
	Options FormattingOptions `json:"options"`
}

// FormattingOptions say how to indent.
type FormattingOptions struct {
	TabSize      int  `json:"tabSize"`
	InsertSpaces bool `json:"insertSpaces"`
}

// RenameFilesParams ask for the edits that go with moving files.
type RenameFilesParams struct {
	Files []FileRename `json:"files"`
}

// FileRename is the move of one file or folder.
type FileRename struct {
	OldURI string `json:"oldUri"`
	NewURI string `json:"newUri"`
}

// ItemParams ask for the neighbours of an item in a call or type hierarchy.
type ItemParams[Item any] struct {
	Item Item `json:"item"`
}

// CallHierarchyItem is a function in a call hierarchy.
type CallHierarchyItem struct {
	Location
	Name           string `json:"name"`
	SelectionRange Range  `json:"selectionRange"`
}

// Call is a function that another calls, with the ranges of the calls.
type Call struct {
	To         CallHierarchyItem
	FromRanges []Range
}

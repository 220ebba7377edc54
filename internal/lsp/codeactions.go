package lsp

import "encoding/json"

// CodeActionKind selects code actions.
type CodeActionKind string

// The kinds that Sextant asks for.
const (
	QuickFix        CodeActionKind = "quickfix"
	OrganizeImports CodeActionKind = "source.organizeImports"
)

// CodeActionParams ask for the code actions in a range.
type CodeActionParams struct {
	DocumentParams
	Range   Range `json:"range"`
	Context struct {
		Only        []CodeActionKind `json:"only"`
		Diagnostics []Diagnostic     `json:"diagnostics"`
	} `json:"context"`
}

// ActionsFor returns the parameters that ask for one kind of action, at the first diagnostic if there is one.
func ActionsFor(path string, kind CodeActionKind, diagnostics ...Diagnostic) CodeActionParams {
	params := CodeActionParams{DocumentParams: InFile(path)}
	params.Context.Only = []CodeActionKind{kind}
	params.Context.Diagnostics = append([]Diagnostic{}, diagnostics...) // Servers reject null.
	if len(diagnostics) > 0 {
		params.Range = diagnostics[0].Range
	}
	return params
}

// CodeAction is a fix or a refactoring that a server offers. One without an Edit is a
// command, which might write files itself.
type CodeAction struct {
	Title   string
	Edit    *WorkspaceEdit
	Command *Command
}

// Command is something that a server can execute.
type Command struct {
	Command   string
	Arguments []json.RawMessage
}

// UnmarshalJSON also accepts a bare name, which is how a Command reads where a CodeAction may stand.
func (c *Command) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.Command) == nil {
		return nil
	}
	type plain Command
	return json.Unmarshal(data, (*plain)(c))
}

// Package generic serves a language through any language server. A Server value
// says what is particular to one.
//
// It trusts a server with little: to outline a file, to say what a name refers to,
// and to check a file. Measured servers silently leave aliases, sibling projects
// and hidden folders out of their searches, so each occurrence of a name that a
// search did not return is resolved by itself. Hierarchies are derived from the
// headers of classes in the same way.
package generic

import (
	"context"
	"encoding/json"
	"regexp"
	"time"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/refactor"
	"sextant/internal/syntax"
	"sextant/internal/testfiles"
)

// ServerSpec is a language with the server for it. Only Language and Prepare are needed.
type ServerSpec struct {
	// Language needs no Start.
	Language lang.Language
	// Prepare finds the server's program and says how to run it for a project.
	Prepare func(ctx context.Context, startOptions lang.StartOptions) (Setup, error)
	// LanguageID returns the protocol's name for a file's language. The default is the language's name.
	LanguageID func(path string) string

	// MaxOpenFiles is how many files stay open besides those in use. The default is all of the
	// project's, which makes answers independent of what was asked before.
	MaxOpenFiles int
	// CloseOnChange closes a changed file that need not stay open, where its new text would be sent.
	CloseOnChange bool
	// RequestBudget is the processor time after which a request about a file is given up, and the file is a gap.
	// It is for a server that may never finish one, and that drops its work when a file changes.
	RequestBudget time.Duration
	// WatchesFolders is set for a server that sees a file in a new folder only once it has heard of the folder.
	WatchesFolders bool
	// PullDiagnostics is set for a server that answers textDocument/diagnostic without declaring so.
	PullDiagnostics bool
	// Diagnose replaces the checking of each file.
	Diagnose func(ctx context.Context, engine *Engine, paths []string) (DiagnosticsResult, error)
	// Untyped returns the sources of which the server checks only the syntax.
	Untyped func(engine *Engine) []string
	// IsSyntaxError tells the diagnostics after which a file's outline may lack something.
	IsSyntaxError func(lsp.Diagnostic) bool
	// GapFor says what a diagnostic shows that the server cannot see in its file, or "" if nothing.
	GapFor func(lsp.Diagnostic) string
	// GapInFile replaces GapFor where the reason depends on the file.
	GapInFile func(engine *Engine, path string, diagnostic lsp.Diagnostic) string

	// Qualifiers returns what may begin the qualified names of a file's declarations,
	// the best first. The first that no other file wants is used, and the last must
	// be the file's alone. The default is the path without and with its extension.
	Qualifiers func(root, path string) []string
	// QualifiedName returns a qualified name. The default is "qualifier#Outer.inner".
	QualifiedName func(qualifier string, names []string, member bool) string
	// Identify replaces the two above where names do not follow from files. It gets
	// each declaration after the one around it.
	Identify func(ctx context.Context, engine *Engine, declaration *Declaration) error
	// ExtraSymbols returns the declarations of a file that the server leaves out of its outline.
	ExtraSymbols func(code MaskedDocument) []lsp.DocumentSymbol
	// CorrectSymbols rearranges the server's outline of a file, where that misplaces declarations.
	CorrectSymbols func(path string, code MaskedDocument, given []lsp.DocumentSymbol) []lsp.DocumentSymbol
	// UnlistedKind returns the kind of a declaration that no outline has. The default is a variable, which is
	// looked for only in its own file.
	UnlistedKind func(declaration Use) lang.Kind
	// Definition replaces textDocument/definition, and then the server's own searches are not used.
	Definition func(ctx context.Context, engine *Engine, path string, at lsp.PositionParams) (lsp.Locations, error)
	// MayBeShared reports whether other files may use a declaration that no outline names. If it is set, the server's
	// own search is not used.
	MayBeShared func(declaration Use) bool
	// Bind corrects the server's definitions of a name where the language or a framework binds by name, as with a
	// fixture or a keyword argument. It returns found if it knows no better. Every tool sees its result.
	Bind func(ctx context.Context, engine *Engine, use Use, found lsp.Locations) (lsp.Locations, error)
	// Aliases returns the other names that a reference gives to its symbol, besides those that the grammar knows.
	// Their occurrences are resolved too, so a wrong one costs only time.
	Aliases func(engine *Engine, reference Use) []string
	// MayLink says why an occurrence that does not resolve to a symbol may still use it at run time, or returns "".
	// meant is what it resolves to, if anything. It is also asked about comments and strings.
	MayLink func(ctx context.Context, engine *Engine, symbol lang.Symbol, use Use, meant []lang.Symbol) (reason string, err error)
	// HasUncheckedReceiver reports whether a name is selected from a value whose type the server only infers, so that
	// a value of another type can get there with no error.
	HasUncheckedReceiver func(ctx context.Context, engine *Engine, use Use) (bool, error)
	// TypeHierarchy returns the direct supertypes or subtypes of a type, and Overrides the
	// same for a member. They replace what is derived from the headers of types.
	TypeHierarchy, Overrides HierarchyFunc
	// LibraryFiles returns the library files that may declare a name.
	LibraryFiles func(engine *Engine, name lang.Name) []string
	// LookupSnippets returns sources that end by using what a name may stand for, so that
	// the server finds it in the libraries.
	LookupSnippets func(name lang.Name) []string

	// Constructor is the name of the method that a call of its class runs.
	Constructor string
	// ImplicitMethods matches the names of methods that the language calls without naming them.
	ImplicitMethods *regexp.Regexp
	// StructuralBase is the name of a supertype that makes a type match without being inherited.
	StructuralBase string

	// TestVerdicts returns what the test runner's configuration says of each file, where package testfiles does not read it.
	// The function that it returns serves one state of the disk, and must be safe for concurrent use.
	TestVerdicts func(engine *Engine) func(path string) testfiles.Verdict

	Editing
}

// A Use is an occurrence of a name, for hooks.
type Use struct {
	Path string
	Code MaskedDocument
	// Syntax is the scan of the file, and Offset is where the name starts in it.
	Syntax *syntax.File
	Offset int

	reader *reader
}

// HierarchyFunc returns the symbols directly above or below one.
type HierarchyFunc func(context.Context, *Engine, lang.Symbol, lang.Direction) ([]lang.Symbol, []lang.Gap, error)

// Editing is what is particular to a language's edits. The engine's method of the same name calls each function.
type Editing struct {
	// InMemory is set for a server that checks the text of open files, and never their copies on disk.
	InMemory bool
	// PlainNames is set where a name has no shorthand forms, so that a use is renamed by replacing it.
	PlainNames bool
	// RepeatedName matches, just after a name, a value that must repeat it in a string: the first group.
	RepeatedName *regexp.Regexp
	// Respell corrects the text that the server's rename gives for a reference, such as a shorthand that it spells out.
	Respell func(reference Use, symbol lang.Symbol, newName, given string) string

	Format          func(ctx context.Context, engine *Engine, plan *edit.Plan, path string) error
	OrganizeImports func(ctx context.Context, engine *Engine, plan *edit.Plan, path string) (lang.Imports, error)
	Move            func(ctx context.Context, engine *Engine, plan *edit.Plan, from, to string) ([]lang.Gap, error)
	Fixes           func(ctx context.Context, engine *Engine, path string, line int) ([]lang.Fix, error)
	// Delete gets the symbols of one file, which parses.
	Delete func(engine *Engine, plan *edit.Plan, path string, symbols []lang.Symbol) error

	// Dialect and Modules let package refactor inline, move declarations and change signatures.
	Dialect *refactor.Dialect
	Modules func(engine *Engine, plan *edit.Plan) refactor.ModuleSystem
}

// Setup is how a server runs for one project.
type Setup struct {
	Process  proc.Spec
	Version  string
	Settings lsp.Sections
	// Workspace is the folder that the server is given, if that is not the project's root.
	Workspace string
	// Options are the initializationOptions, and Experimental the capabilities of that name.
	Options, Experimental any
	// OnNotification gets all of the server's, in order. It must not block.
	OnNotification func(method string, params json.RawMessage)
	// Tools is the folder of the programs that are installed for the project, if it has one.
	Tools string
	// Libraries are the folders outside the project whose files may be read.
	Libraries []string
	// LibraryIndex lets libraries be searched by name.
	LibraryIndex *LibraryIndex
	// Fingerprint sums up what the server reads once and the tracker does not see,
	// such as installed packages. The engine restarts when it changes.
	Fingerprint func() string
	// Generated returns the folder of the sources from which a file of the project
	// was built, or "" for a source. A generated file counts as a library's.
	Generated func(path string) string
	// Unreadable says why the server cannot be given a source, which is then a gap, or returns "".
	Unreadable func(path string) string
	// Overlays are texts that the server sees in place of some files that are not sources, by path.
	Overlays map[string]string
	// BuildProblems are the problems of build files. Each is also a gap of every answer.
	BuildProblems []lang.Problem
	// Check returns more problems of build files. It runs once, when first needed.
	Check func(ctx context.Context) ([]lang.Problem, error)
	// Checkers name what decides the errors. The default is the server, at Version.
	Checkers []lang.Checker
	// Linters are those that the project configures. Their settings must be build files, so that a change is seen.
	Linters []Linter
	// Gaps are those of every answer.
	Gaps []lang.Gap
}

// DiagnosticsResult are a server's findings, by path.
type DiagnosticsResult struct {
	Found map[string][]lsp.Diagnostic
	// Unchecked are the files for which there may be more, or those found may be old.
	Unchecked []lang.Gap
	// Skipped are the files that the server cannot check, however often it is asked.
	Skipped []lang.Gap
}

// Entry returns the server's entry for the table of languages.
func (s *ServerSpec) Entry() lang.Language {
	return Entry(s.Language, func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
		engine, err := Start(ctx, s, options)
		if err != nil {
			return nil, err
		}
		return engine, nil
	})
}

// Entry returns a table entry for a back end that has an engine of its own around the one that Start returns.
func Entry(language lang.Language, start func(context.Context, lang.StartOptions) (lang.Engine, error)) lang.Language {
	language.Start = start
	if language.Modules == nil {
		language.Modules = (&ServerSpec{Language: language}).modules
	}
	return language
}

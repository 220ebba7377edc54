// Package lang says what a language must provide, in Sextant's own types. The packages
// under backend implement it, and no code outside them asks which language it has.
package lang

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"

	"sextant/internal/engines"
	"sextant/internal/proc"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// Language is one entry of the table of languages.
type Language struct {
	// Name is how arguments and results spell the language: "go".
	Name string
	// Title is how prose spells it: "Go".
	Title string
	// Extensions are those of its source files, with the dot.
	Extensions []string
	// Markers are the file names that mark the root of a project.
	Markers []string
	// ReferencedFrom names the other languages whose code can refer to this one's symbols.
	ReferencedFrom []string
	// Grammar distinguishes comments and strings from code. It is nil for a language that is only detected.
	Grammar *syntax.Grammar
	// Grammars replace Grammar for some extensions.
	Grammars map[string]*syntax.Grammar
	// Overloads is set if the language has function overloading.
	Overloads bool
	// Constructor is the name of the method that a call of its class runs, if all classes use one name.
	Constructor string
	// FunctionValues is set if a function is often declared as the value or the type of a variable or a property.
	FunctionValues bool
	// TreeSitterNames maps each extension to the name under which ast-grep knows its syntax.
	TreeSitterNames map[string]string
	// WrapPattern wraps a pattern that ast-grep cannot parse on its own, and returns the wrapper and the kind of the
	// pattern's node in it. It returns other patterns unchanged, with "". It may be nil.
	WrapPattern func(pattern string) (code, kind string)

	// Spellings returns the names that are derived from a symbol's. Their number and order must not depend on
	// the name itself, so that a rename can pair the old with the new. It may be nil.
	Spellings func(symbol Symbol) []Spelling
	// Link says why an occurrence that the engine never sees may still use a symbol, as one in assembly or in
	// a doctest may. It returns "" for the others, and may be nil.
	Link func(symbol Symbol, occurrence Occurrence) (reason string)
	// MayBeUsedUnnamed reports whether a runtime or a framework may use a declaration that nothing names.
	// Without it, no declaration of the language counts as unused.
	MayBeUsedUnnamed func(Unreferenced) bool
	// EntryPoints find the places where a program starts.
	EntryPoints []EntryPattern

	// The fields below are unset for a language that is only detected, so that answers can report it as a gap.

	// EngineName is the language server's name.
	EngineName string
	// AlsoServes names the other languages that the engine serves, unless the user adds a server for one.
	AlsoServes []string
	// FormerPrograms are the names of programs that the engine has replaced. In commands they stand for the language.
	FormerPrograms []string
	// Alternatives are the same language with each other engine that the settings may choose.
	Alternatives []Language
	// Programs are what the engine needs.
	Programs []engines.Program
	// IsBuildFile reports whether a non-source file affects the engine's answers.
	IsBuildFile func(path string) bool
	// Claims returns the extensions of the files in a folder that its build compiles although they are in another
	// language, as Go does with C. Their problems are this language's. It may be nil.
	Claims func(dir string) (extensions []string)
	// IsOutputDir reports whether a folder holds only compiled output.
	IsOutputDir func(path string) bool
	// IsBuildOutput reports whether a file is in a folder that a build writes, such as a generated source. It may be nil.
	IsBuildOutput func(root, path string) bool
	// IsLibraryPath reports whether a path has the form of a library file's. It
	// only routes a call; the engine decides what may be read.
	IsLibraryPath func(path string) bool
	// Modules lists the modules that a project's build files declare.
	Modules func(root string, files []string) []Module
	// SupportsMultiRoot is set if the engine supports StartOptions.Joined.
	SupportsMultiRoot bool
	// MaxOverlays, if set, is the number of files above which an edit that is no dry run is written first, and rolled
	// back if its check fails. It suits an engine whose cost for an overlay grows with their number.
	MaxOverlays int
	// TestRunner is the display name of the test runner. If it is set, the engine is a Tester.
	TestRunner string
	// Attaches is set if the engine is an Attacher.
	Attaches bool
	// LaunchTypes are the types of its launch configurations, as editors spell them.
	LaunchTypes []string
	// Start runs an engine, and returns when it can give complete answers. The
	// engine lives until Close, or until ctx ends. Progress is reported to ctx.
	Start func(ctx context.Context, options StartOptions) (Engine, error)
}

// Owns reports whether a file is a source or build file of the language.
func (l *Language) Owns(path string) bool {
	return slices.Contains(l.Extensions, filepath.Ext(path)) || l.IsBuildFile != nil && l.IsBuildFile(path)
}

// GrammarOf returns the grammar of one of its sources.
func (l *Language) GrammarOf(path string) *syntax.Grammar {
	return cmp.Or(l.Grammars[filepath.Ext(path)], l.Grammar)
}

// IsSingleRoot reports whether its engine sees only the root of a project that has joined folders.
func (l *Language) IsSingleRoot() bool { return l.Start != nil && !l.SupportsMultiRoot }

// Module is a unit of a project's build.
type Module struct {
	Name string
	// Path is the module's folder.
	Path string
	// Nature is the kind of build: "maven", "go", …
	Nature string
}

// Classpath is an engine that knows what each part of a build is compiled against.
type Classpath interface {
	// Visible returns a predicate that reports whether a source or library file is visible from the sources
	// that owns accepts.
	Visible(owns func(path string) bool) func(path string) bool
}

// LambdaFinder is an engine whose lambdas can implement an interface.
type LambdaFinder interface {
	// LambdaGaps returns the gaps for the lambdas that may implement a type, which has the given subtypes.
	LambdaGaps(ctx context.Context, root Symbol, subtypes []Symbol) ([]Gap, error)
}

// StartOptions is what an engine starts from.
type StartOptions struct {
	Root string
	// Joined are the project's other folders, if the language has SupportsMultiRoot.
	Joined []string
	// DataDir is private to the engine, and is kept between runs.
	DataDir string
	// Reload is set if the build is to be read again, whatever was kept of it.
	Reload bool
	// SavedOutline returns the outline that was saved under a Saver's OutlineKey, if there is one. It may be nil.
	SavedOutline func(path, key string) (symbols []Symbol, gaps []Gap, found bool)
	// Files are the language's sources and build files, each as a creation event.
	Files   []watch.Change
	Tracker *watch.Tracker
	// Disk is what an OverlayEngine reads its sources through.
	Disk     *text.Disk
	Programs *engines.Manager
	Log      *slog.Logger
	// HasPendingChanges reports whether the disk has changes that Sync has not received yet.
	HasPendingChanges func() bool
	// OnProcess is called as soon as the language server's process starts.
	OnProcess func(process *proc.Process, version string)
	// OnHelper is called for each other process that the engine keeps running, so that its memory counts.
	OnHelper func(process *proc.Process)
}

// Folders returns the root and the joined folders.
func (o StartOptions) Folders() text.Folders { return append(text.Folders{o.Root}, o.Joined...) }

// ErrRestart is returned by Sync when the changes require a new engine.
var ErrRestart = errors.New("the engine must be restarted")

// Engine answers questions about one language in one project. Paths are absolute.
//
// Sync is never called concurrently with itself. The other methods may run at any
// time, but an answer that overlaps a change is thrown away, so it need only be safe.
type Engine interface {
	// Sync returns once every later answer will reflect the changes. It is called before each query, even with
	// no changes, since the engine may depend on files outside the project. It reports whether answers may
	// differ from before.
	Sync(ctx context.Context, changes []watch.Change) (changed bool, err error)
	// LoadGaps lists the parts of the build that could not be loaded. It
	// never waits.
	LoadGaps() []Gap

	// Problems returns what the compiler reports for the whole project. With lint
	// it adds the checks that are too slow for every call.
	Problems(ctx context.Context, lint bool) (Problems, error)

	// Source returns the text of a project or library file.
	Source(ctx context.Context, path string) (Source, error)
	// Outline returns a file's declarations in the order of the text.
	Outline(ctx context.Context, path string) ([]Symbol, []Gap, error)
	// Names lists the simple names that the project declares, and if asked those
	// that its libraries do.
	Names(ctx context.Context, libraries bool) ([]string, error)
	// Declarations returns the declarations with these simple names. The gaps say where there might be more.
	Declarations(ctx context.Context, names []string, libraries bool) ([]Symbol, []Gap, error)
	// LibrarySymbols returns the library declarations that name may refer to, and possibly others. whole means
	// that the name is fully qualified, not a suffix.
	LibrarySymbols(ctx context.Context, name Name, whole bool) ([]Symbol, error)
	// SymbolsAt returns what the identifier that starts at a position refers to.
	SymbolsAt(ctx context.Context, path string, at text.Position) ([]Symbol, error)
	// Describe fills in the symbols' positions and, if requested, their documentation.
	Describe(ctx context.Context, symbols []Symbol, documentation bool) ([]Symbol, error)

	// References returns the uses and the declarations of a symbol, in the project
	// and if asked in its libraries.
	References(ctx context.Context, symbol Symbol, libraries bool) ([]Reference, []Gap, error)
	// Hierarchy returns all the supertypes or all the subtypes of a type, breadth first.
	Hierarchy(ctx context.Context, symbol Symbol, direction Direction) ([]Relative, []Gap, error)
	// Implementations returns the members that override or implement a member, or
	// with Supertypes those that it overrides or implements.
	Implementations(ctx context.Context, symbol Symbol, direction Direction) ([]Symbol, []Gap, error)
	// Completions returns the completions at a position, best first.
	Completions(ctx context.Context, path string, at text.Position) ([]Completion, []Gap, error)

	// Done is closed when the engine has ended, and Err then says why.
	Done() <-chan struct{}
	Err() error
	// Close stops the engine, and returns when its processes are dead.
	Close()
}

// ActualFinder is an engine for a language in which a declaration can have its body in another, as Kotlin's expect has in actual.
type ActualFinder interface {
	// Actuals returns those in the project's sources, described. It returns nothing for any other symbol.
	Actuals(ctx context.Context, symbol Symbol) ([]Symbol, error)
}

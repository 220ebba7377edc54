package refactor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/structure"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

const (
	maxDoubts = 30
	// maxLineCost bounds the sum of the squares of a file's line lengths. See structure.Nodes.
	maxLineCost = 200_000_000
)

// A Host is what a language knows beyond one syntax tree. It reports failures to the Editor.
type Host interface {
	// Annotate adds what the compiler knows to a new tree.
	Annotate(ctx context.Context, file *File) error
	// Spell returns how code at a site names what a Name from the top level means, and imports it if need be.
	Spell(ctx context.Context, name, site *Node) string
	// Convert makes a value keep its declared type, which may be nil, when it replaces a use.
	Convert(ctx context.Context, value Code, declared, use, site *Node) Code
	// Unimport removes an import of a symbol that goes. It returns false if the name is in none.
	Unimport(name *Node) bool
	// Commit adds the Editor's spans to its plan, with the imports that come and go.
	Commit(ctx context.Context) error
}

// Options are what an Editor works with.
type Options struct {
	Root     string
	Programs *engines.Manager
	Plan     *edit.Plan
	Engine   lang.Engine
	Dialect  *Dialect
	// Grammars returns the scanner's and ast-grep's grammar for a file. The second is empty if there is none.
	Grammars func(path string) (*syntax.Grammar, string)
	Force    bool
}

// An Editor gathers the changes of one refactoring, all against the files as they were. It keeps the first failure, so
// that a step need not check those before it.
type Editor struct {
	Options
	Host  Host
	Spans edit.Spans

	files map[string]*File
	// removed are the statements that go, with the lines that they leave empty.
	removed map[*File][]*Node
	// placed has the code that replaces a node.
	placed map[*Node]Code
	doubts []fault.Place
	err    error
}

// NewEditor returns an Editor whose Host must still be set.
func NewEditor(options Options) *Editor {
	return &Editor{Options: options, Spans: edit.Spans{}, files: map[string]*File{}, removed: map[*File][]*Node{}, placed: map[*Node]Code{}}
}

// Relative returns a path as messages show it.
func (e *Editor) Relative(path string) string { return text.Relative(e.Root, path) }

// Read parses a file. It returns nil after a failure.
func (e *Editor) Read(ctx context.Context, path string) *File {
	if e.files[path] != nil || e.err != nil {
		return e.files[path]
	}
	document, err := e.Plan.Read(path)
	if e.Fail(err) {
		return nil
	}
	grammar, name := e.Grammars(path)
	cost := 0
	for line := range strings.Lines(document.Text) {
		cost += len(line) * len(line)
	}
	if name == "" || cost > maxLineCost {
		e.Fail(fault.New(fault.Unsupported, "%s would have to change, and is a component or has very long lines", e.Relative(path)).
			WithHint("No files were changed. Make this change by hand."))
		return nil
	}
	nodes, err := structure.Nodes(ctx, e.Programs, name, e.Dialect.kinds(name), document.Text)
	if e.Fail(err) {
		return nil
	}
	file := &File{Document: document, Path: path, Scan: grammar.Scan(document.Text), dialect: e.Dialect}
	file.build(nodes)
	if e.Fail(e.Host.Annotate(ctx, file)) {
		return nil
	}
	e.files[path] = file
	return file
}

// NodeAt returns the node at a place. It returns nil after a failure, or if the code around it does not parse.
func (e *Editor) NodeAt(ctx context.Context, path string, at text.Position) *Node {
	file := e.Read(ctx, path)
	if file == nil {
		return nil
	}
	node := file.At(file.ByteOffset(at))
	around := node.Top()
	for function := node.Around(Function); function != nil; function = function.Around(Function) {
		around = function
	}
	for _, broken := range file.errors {
		if broken.Start <= around.End && around.Start <= broken.End {
			e.Unsupported(file.At(broken.Start), "the code has a syntax error, or syntax that is too new")
			return nil
		}
	}
	return node
}

// Fail keeps an error if it is the first, and reports whether the Editor has one.
func (e *Editor) Fail(err error) bool {
	e.err = cmp.Or(e.err, err)
	return e.err != nil
}

func (e *Editor) placeOf(node *Node) fault.Place {
	at := node.File.AtByte(node.Start)
	return fault.Place{Path: e.Relative(node.File.Path), Line: at.Line, Column: at.Column, Text: node.File.Excerpt(at)}
}

// Unsupported fails the edit because of a node.
func (e *Editor) Unsupported(node *Node, format string, args ...any) {
	place := e.placeOf(node)
	failure := fault.New(fault.Unsupported, "%s:%d: %s", place.Path, place.Line, fmt.Sprintf(format, args...)).
		WithHint("No files were changed. Change that place first, or make this change by hand.")
	failure.Usages = []fault.Place{place}
	e.Fail(failure)
}

// Invalid fails the edit because of what was asked.
func (e *Editor) Invalid(hint, format string, args ...any) {
	e.Fail(fault.New(fault.InvalidArgument, format, args...).WithHint("%s", hint))
}

// Doubt makes the edit a conflict, unless it is forced.
func (e *Editor) Doubt(node *Node, format string, args ...any) {
	place := e.placeOf(node)
	place.Message = fmt.Sprintf(format, args...)
	if !e.Force && !slices.Contains(e.doubts, place) {
		e.doubts = append(e.doubts, place)
	}
}

// Finish adds the changes to the plan, or returns the reason not to.
func (e *Editor) Finish(ctx context.Context) error {
	if e.err == nil {
		for file, nodes := range e.removed {
			e.Add(file, file.removals(nodes)...)
		}
		clear(e.removed)
		e.Fail(e.Host.Commit(ctx))
	}
	if e.err != nil || e.doubts == nil {
		return e.err
	}
	first := e.doubts[0]
	refusal := fault.New(fault.Conflict, "%s:%d: %s", first.Path, first.Line, first.Message).
		WithHint("No files were changed. Fix the cause, or pass `force` to apply the edit anyway.")
	for _, place := range e.doubts[:min(len(e.doubts), maxDoubts)] {
		if place.Message == first.Message {
			place.Message = ""
		}
		refusal.Usages = append(refusal.Usages, place)
	}
	return refusal
}

// Add adds replacements in a file.
func (e *Editor) Add(file *File, spans ...edit.Span) {
	e.Spans[file.Path] = append(e.Spans[file.Path], spans...)
}

// Insert adds text at an offset.
func (e *Editor) Insert(file *File, offset int, content string) {
	e.Add(file, edit.Span{Start: offset, End: offset, Text: content})
}

// Replace replaces a node, and with it the changes inside it.
func (e *Editor) Replace(node *Node, content string) {
	e.take(node.File, node.Start, node.End)
	e.Add(node.File, node.Span(content))
}

// Remove removes a statement or a member with its comments.
func (e *Editor) Remove(node *Node) {
	e.take(node.File, node.Start, node.End)
	e.removed[node.File] = append(e.removed[node.File], node)
}

// take returns a part of a file with the changes inside it made, and forgets those.
func (e *Editor) take(file *File, start, end int) string {
	var inside []edit.Span
	e.Spans[file.Path] = slices.DeleteFunc(e.Spans[file.Path], func(span edit.Span) bool {
		isInside := start <= span.Start && span.End <= end && span.End > start && span.Start < end
		if isInside {
			inside = append(inside, span)
		}
		return isInside
	})
	return splice(file.Text, start, end, inside)
}

// splice returns a part of a text with replacements made. Of two that overlap, the first wins.
func splice(source string, start, end int, spans []edit.Span) string {
	var out strings.Builder
	for _, span := range slices.SortedStableFunc(slices.Values(spans), func(a, b edit.Span) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End)
	}) {
		if span.Start >= start {
			out.WriteString(source[start:span.Start] + span.Text)
			start = span.End
		}
	}
	return out.String() + source[start:end]
}

// Orphans returns a test for the names that a file used before the changes so far, and now has only in its imports.
func (e *Editor) Orphans(file *File) func(name string) bool {
	var imports []edit.Span
	file.Root.Walk(func(node *Node) bool {
		if node.Role == Directive && !node.HasToken("export") {
			imports = append(imports, node.Span(""))
		}
		return node.Role != Directive
	})
	grammar, _ := e.Grammars(file.Path)
	uses := func(source string) func(string) bool {
		scan := grammar.Scan(source)
		return func(name string) bool {
			return slices.ContainsFunc(text.WordOffsets(source, name), func(offset int) bool {
				before := source[strings.LastIndexByte(source[:offset], '\n')+1 : offset]
				switch scan.KindAt(offset) {
				case syntax.Code:
					return !strings.HasSuffix(before, ".") || strings.HasSuffix(before, "...")
				case syntax.Comment:
					return strings.Contains(before, "@") // A doc comment may link to it.
				default:
					return e.Dialect.Indented && strings.ContainsAny(before, `"'`) // It may be a type, or in __all__.
				}
			})
		}
	}
	was := uses(splice(file.Text, 0, len(file.Text), imports))
	is := uses(splice(file.Text, 0, len(file.Text), slices.Concat(imports, e.Spans[file.Path])))
	return func(name string) bool { return was(name) && !is(name) }
}

// Files returns the files that have been read, in order.
func (e *Editor) Files() []*File {
	var files []*File
	for _, file := range e.files {
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// Meaning returns the declaration that the engine finds for a name, or the zero symbol.
func (e *Editor) Meaning(ctx context.Context, name *Node) lang.Symbol {
	if name.Role == Member {
		name = name.Last()
	}
	if !name.Has(Name, Label) {
		return lang.Symbol{}
	}
	symbols, err := e.Engine.SymbolsAt(ctx, name.File.Path, name.File.AtByte(name.Start))
	if e.Fail(err) || len(symbols) == 0 {
		return lang.Symbol{}
	}
	return symbols[0]
}

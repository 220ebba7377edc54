package code

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// maxFollowed limits the functions whose callers or callees one request looks up.
const maxFollowed = 150

// CallSearch is a request for the incoming or outgoing calls of a function.
type CallSearch struct {
	Target
	Filter
	Callees bool
	Depth   int
}

// Call is one place where a function is called.
type Call struct {
	// Symbol is the caller or the callee. It is zero for code that is in no declaration.
	Symbol lang.Symbol
	// Parent is the other end of the call, one step nearer to the target.
	Parent lang.Symbol
	Depth  int
	// Path, At and Text describe the call site.
	Path string
	At   text.Position
	Text string
	// Indirect is set if the function is referenced but not called, as when it is passed as a value.
	Indirect bool
	// library and test say where the caller or the callee is declared.
	library, test bool
	// leaf is set if the search does not continue from Symbol.
	leaf bool
}

// Calls is a call hierarchy, breadth first.
type Calls struct {
	Completeness
	Symbols []lang.Symbol
	List    []Call
}

// CallHierarchy follows the calls from the target. The filter chooses what is
// listed; the search also passes through what it leaves out.
func CallHierarchy(ctx context.Context, project *workspace.Project, search CallSearch) (Calls, error) {
	selection, err := search.compile(project)
	if err != nil {
		return Calls{}, err
	}
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Calls) error {
		resolution, err := resolve(ctx, view, search.Target, &answer.Completeness)
		if err != nil {
			return err
		}
		first := resolution.symbols[0]
		if first.Kind == lang.Package || first.Kind == lang.Label {
			return fault.New(fault.InvalidArgument,
				"%s is a %s, which is not callable", NameOf(project.Root, first), first.Kind).
				WithHint("Name a function, a method or a class. For other symbols, use find_references.")
		}
		key := workspace.KeyOf("calls", search.Callees, search.Depth, selection.scope, keyOf(resolution.symbols...))
		graph, err := workspace.CachedQuery(
			ctx,
			resolution.snapshot,
			key,
			func(ctx context.Context, engine lang.Engine) (callGraph, error) {
				w := &callWalk{
					engine:   engine,
					language: resolution.snapshot.Language,
					root:     project.Root,
					scope:    selection.scope,
					files:    map[string]*callFile{},
				}
				return w.walk(ctx, resolution.symbols, search)
			},
		)
		if err != nil {
			return err
		}
		answer.Symbols = resolution.symbols
		answer.add(slices.Concat(graph.innerGaps, selection.relevant(graph.outerGaps))...)
		o := newOccurrences(view)
		for _, searched := range graph.searches {
			within := selection
			if searched.isInner {
				within = compiledFilter{root: project.Root} // A call outside the filter may lead to one inside it.
			}
			if _, err := answer.accountFor(ctx, o, searched.query, within); err != nil {
				return err
			}
		}
		for _, call := range graph.calls {
			dependOn(view, call.Symbol)
			if selection.keeps(call.Path, call.library, call.test) {
				answer.List = append(answer.List, call)
			} else if call.library && !selection.libraries() {
				answer.Hint = "Calls to library functions are omitted. Use scope `libraries` to list them."
			}
		}
		answer.Hint = cmp.Or(selection.hint(view), answer.Hint)
		return nil
	})
}

type callGraph struct {
	calls []Call
	// outerGaps come from the last level, so they cannot hide calls in other files.
	innerGaps, outerGaps []lang.Gap
	// searches are those for callers, with their gaps.
	searches []callerSearch
}

type callerSearch struct {
	query
	isInner bool
}

// A callWalk is the state of one call hierarchy search in one engine.
type callWalk struct {
	engine      lang.Engine
	language    *lang.Language
	root, scope string
	files       map[string]*callFile
	// declared is the set of names declared in the project, and functions the subset that names functions. Both
	// are filled on the first search for callees.
	declared, functions map[string]bool
	// searches are those made for callers at the current depth.
	searches []query
	// resolved counts the names that were looked up.
	resolved int
}

// A callFile caches what a search has read from a file.
type callFile struct {
	path string
	// document and code are nil for a library file with no text.
	document *text.Document
	code     *syntax.File
	outline  partialList[lang.Symbol]
	imported map[string]bool
}

func (w *callWalk) file(ctx context.Context, path string) (*callFile, error) {
	if w.files[path] != nil {
		return w.files[path], nil
	}
	source, err := w.engine.Source(ctx, path)
	if err != nil {
		return nil, err
	}
	f := &callFile{path: path, document: source.Document, imported: map[string]bool{}}
	if f.document != nil {
		f.code = w.language.GrammarOf(path).Scan(f.document.Text)
		f.outline, err = withGaps(w.engine.Outline(ctx, path))
		if err != nil {
			return nil, err
		}
	}
	w.files[path] = f
	return f, nil
}

// declarationKey returns a key that identifies a declaration, whichever query returned it.
func declarationKey(symbol lang.Symbol) string { return fmt.Sprint(symbol.ID, symbol.Path, symbol.At) }

// walk follows each function once, which cuts the cycles.
func (w *callWalk) walk(ctx context.Context, targets []lang.Symbol, search CallSearch) (graph callGraph, err error) {
	step := w.callers
	if search.Callees {
		step = w.calleesWithActuals
	}
	level, err := w.engine.Describe(ctx, targets, false)
	if err != nil {
		return graph, err
	}
	seen := map[string]bool{}
	for _, symbol := range level {
		seen[declarationKey(symbol)] = true
	}
	for depth, followed := 1, 0; depth <= search.Depth && len(level) > 0; depth++ {
		gaps := &graph.innerGaps
		if depth == search.Depth {
			gaps = &graph.outerGaps
		}
		var calls []Call
		for i, symbol := range level {
			followed++
			if depth > 1 && (followed > maxFollowed || w.resolved > maxResolved) {
				graph.innerGaps = append(graph.innerGaps, lang.Gap{Path: w.root, Reason: fmt.Sprintf(
					"the search stopped at depth %d with %d functions not followed, such as %s; query those directly, or lower `depth`",
					depth,
					len(level)-i,
					NameOf(w.root, symbol),
				)})
				break
			}
			more, err := step(ctx, symbol)
			if fault.Is(err, fault.Unsupported, fault.OutsideProject) && (depth > 1 || len(level) > 1) {
				reason := NameOf(w.root, symbol) + " was not followed: " + fault.From(err).Message
				more.gaps = []lang.Gap{{Path: symbol.Path, Reason: reason}}
			} else if err != nil {
				return graph, err
			}
			for _, call := range more.items {
				call.Parent = symbol
				call.Depth = depth
				calls = append(calls, call)
			}
			*gaps = append(*gaps, more.gaps...)
		}
		for _, searched := range w.searches {
			graph.searches = append(graph.searches, callerSearch{searched, depth < search.Depth})
		}
		w.searches = nil
		calls = sortCalls(calls)
		level = nil
		for _, call := range calls {
			if !call.leaf && !call.library && (!call.test || w.scope != ScopeProduction) && !seen[declarationKey(call.Symbol)] {
				seen[declarationKey(call.Symbol)] = true
				level = append(level, call.Symbol)
			}
		}
		graph.calls = append(graph.calls, calls...)
	}
	return graph, nil
}

// sortCalls sorts the calls at one depth, and removes those that would look identical in a result.
func sortCalls(calls []Call) []Call {
	slices.SortStableFunc(calls, func(a, b Call) int {
		return cmp.Or(rank(a.library, a.test)-rank(b.library, b.test), cmp.Compare(a.Path, b.Path), a.At.Compare(b.At))
	})
	listed := map[string]bool{}
	return slices.DeleteFunc(calls, func(call Call) bool {
		// A function may have several declarations, all with the same name in results.
		key := fmt.Sprint(call.Path, call.At.Line, call.Indirect, NameOf("", call.Symbol), " ", NameOf("", call.Parent))
		known := listed[key]
		listed[key] = true
		return known
	})
}

// isCall reports whether a mention of the symbol in this form can invoke it.
func isCall(symbol lang.Symbol, form syntax.Form) bool {
	switch symbol.Kind {
	case lang.Function, lang.Method, lang.Constructor:
		return true
	case lang.Class, lang.Record, lang.Struct, lang.Enum:
		return form >= syntax.Instantiated
	default:
		// Other types are converted to, not called.
		return symbol.Kind.HoldsValue() && form == syntax.Called
	}
}

// callers returns the uses of a symbol that are calls, each with the declaration around it.
func (w *callWalk) callers(ctx context.Context, symbol lang.Symbol) (partialList[Call], error) {
	references, gaps, err := w.engine.References(ctx, symbol, w.scope == ScopeLibraries)
	if err != nil {
		return partialList[Call]{}, err
	}
	var calls []Call
	for _, reference := range references {
		if reference.Declares || reference.Access == lang.Doc || reference.Access == lang.Declaration {
			continue
		}
		f, err := w.file(ctx, reference.Path)
		if err != nil {
			return partialList[Call]{}, err
		}
		form := syntax.Called
		if f.code != nil {
			offset := f.document.ByteOffset(reference.At)
			form = f.code.FormAt(offset)
			constructs := symbol.Kind.IsType() && form == syntax.Selected &&
				strings.HasPrefix(f.document.Text[offset:], symbol.Name+"::new")
			if !isCall(symbol, form) && !constructs || form < syntax.Instantiated && f.code.IsImportOrExport(offset) {
				continue
			}
		}
		call := Call{
			Symbol: lang.Symbol{ID: reference.Enclosing}, Path: reference.Path, At: reference.At, Text: reference.Text,
			Indirect: form < syntax.Instantiated, library: reference.Library, test: reference.Test, leaf: true,
		}
		for _, declaration := range f.outline.items {
			// Among declarations with the same name, choose the one that contains the call.
			sameName := declaration.ID != "" && declaration.ID == reference.Enclosing
			if sameName && (call.Symbol.Path == "" || declaration.Extent.Contains(reference.At)) {
				// Code in a type's body runs when the type is loaded, so it has no callers.
				call.Symbol = declaration
				call.leaf = declaration.Kind.IsType()
			}
		}
		calls = append(calls, call)
	}
	w.searches = append(w.searches, query{language: w.language, symbol: symbol, uses: references, gaps: gaps})
	return withGaps(calls, nil, nil)
}

package code

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

const (
	// maxResolved bounds the names that one search for callees looks up.
	maxResolved = 5000
	// concurrentLookups is the number of concurrent lookups, which lets an engine share work between them.
	concurrentLookups = 8
)

// callees resolves the names in a declaration, and returns those that are called.
func (w *callWalk) callees(ctx context.Context, symbol lang.Symbol) (partialList[Call], error) {
	f, err := w.file(ctx, symbol.Path)
	if err != nil {
		return partialList[Call]{}, err
	}
	if f.document == nil || symbol.Extent.End.Line == 0 {
		return partialList[Call]{}, fault.New(fault.Unsupported, "%s has no source to search for calls", NameOf(w.root, symbol)).
			WithHint("Call get_source to see how to get a library's source.")
	}
	mentions, err := w.mentions(ctx, f, symbol)
	if err != nil {
		return partialList[Call]{}, err
	}
	gaps := slices.Concat(w.engine.LoadGaps(), f.outline.gaps)
	unclosed := f.code.Err
	if unclosed != nil && len(f.outline.gaps) == 0 {
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: unclosed.Error(), Local: true})
	}
	if len(mentions) > maxResolved {
		line := f.document.AtByte(mentions[maxResolved].Offset).Line
		gaps = append(gaps, lang.Gap{
			Path:   symbol.Path,
			Reason: fmt.Sprintf("%s is too long, and was read only up to line %d", symbol.Name, line),
			Local:  true,
		})
		mentions = mentions[:maxResolved]
	}
	w.resolved += len(mentions)
	definitions, err := w.resolve(ctx, f, mentions)
	if err != nil {
		return partialList[Call]{}, err
	}
	var calls []Call
	var unknown []string
	for i, mention := range mentions {
		at := f.document.AtByte(mention.Offset)
		unresolvedCall := len(definitions[i]) == 0 && mention.Form == syntax.Called && !mention.Keyword
		if unresolvedCall && (w.declared[mention.Name] || w.scope == ScopeLibraries || f.imports(mention.Name)) {
			unknown = append(unknown, fmt.Sprintf("%s on line %d", mention.Name, at.Line))
		}
		for _, definition := range definitions[i] {
			if !isCallOf(mention, definition) || definition.Path == symbol.Path && f.declares(mention, definition) {
				continue
			}
			constructor, err := w.constructorOf(ctx, definition)
			if err != nil {
				return partialList[Call]{}, err
			}
			callees := []lang.Symbol{constructor}
			inherited := constructor.Path != definition.Path || !definition.Extent.Contains(constructor.At)
			if constructor.Kind != definition.Kind && inherited {
				callees = []lang.Symbol{definition, constructor} // An inherited constructor does not identify the class.
			}
			for _, callee := range callees {
				// The calls of a nested declaration are already included.
				inside := callee.Path == symbol.Path && symbol.Extent.Contains(callee.At)
				calls = append(calls, Call{
					Symbol:   callee,
					Path:     symbol.Path,
					At:       at,
					Text:     f.document.Excerpt(at),
					Indirect: mention.Form < syntax.Instantiated,
					library:  callee.Library,
					test:     callee.Test,
					leaf:     inside || callee.Kind.IsType() || callee.ID == "" && !callee.Kind.IsCallable(),
				})
			}
		}
	}
	if unknown != nil {
		gaps = append(gaps, lang.Gap{
			Path:   symbol.Path,
			Local:  true,
			Reason: "these calls do not resolve: " + text.Cut(strings.Join(unknown, ", "), 200),
		})
	}
	return withGaps(calls, gaps, nil)
}

// calleesWithActuals adds the calls in the declarations that have the body for an expected one.
func (w *callWalk) calleesWithActuals(ctx context.Context, symbol lang.Symbol) (partialList[Call], error) {
	calls, err := w.callees(ctx, symbol)
	finder, hasActuals := w.engine.(lang.ActualFinder)
	if err != nil || !hasActuals {
		return calls, err
	}
	actuals, err := finder.Actuals(ctx, symbol)
	for _, actual := range actuals {
		more, err := w.callees(ctx, actual)
		if err != nil {
			return calls, err
		}
		calls.items = append(calls.items, more.items...)
		calls.gaps = append(calls.gaps, more.gaps...)
	}
	return calls, err
}

// resolve returns what each of the mentions refers to.
func (w *callWalk) resolve(ctx context.Context, f *callFile, mentions []syntax.Mention) ([][]lang.Symbol, error) {
	positions := make([]text.Position, len(mentions))
	for i, mention := range mentions {
		positions[i] = f.document.AtByte(mention.Offset)
	}
	if batcher, batches := w.engine.(lang.BatchResolver); batches {
		return batcher.SymbolsAtEach(ctx, f.path, positions)
	}
	definitions := make([][]lang.Symbol, len(mentions))
	group, ctx := safe.WithContext(ctx)
	group.SetLimit(concurrentLookups)
	for i, at := range positions {
		group.Go(func() (err error) {
			definitions[i], err = w.engine.SymbolsAt(ctx, f.path, at)
			return err
		})
	}
	return definitions, group.Wait()
}

// mentions returns the names in a declaration that could be those of callees.
func (w *callWalk) mentions(ctx context.Context, f *callFile, symbol lang.Symbol) ([]syntax.Mention, error) {
	if w.declared == nil {
		names, err := w.engine.Names(ctx, false)
		if err != nil {
			return nil, err
		}
		declarations, _, err := w.engine.Declarations(ctx, names, false)
		if err != nil {
			return nil, err
		}
		w.declared = map[string]bool{}
		w.functions = map[string]bool{}
		for _, declaration := range declarations {
			name := strings.TrimPrefix(declaration.Name, "#")
			w.declared[name] = true
			w.functions[name] = w.functions[name] || declaration.Kind.IsCallable() && declaration.Kind != lang.Constructor
		}
	}
	mentions := f.code.Mentions(f.document.ByteOffset(symbol.At), f.document.ByteOffset(symbol.Extent.End))
	return slices.DeleteFunc(mentions, func(mention syntax.Mention) bool {
		if f.declares(mention, symbol) {
			return true
		}
		// A function can be passed as a value by its bare name, but most such names are variables.
		qualifies := strings.HasPrefix(f.document.Text[mention.Offset+len(mention.Name):], ".")
		if mention.Form == syntax.Mentioned && !w.functions[mention.Name] {
			if qualifies || w.scope != ScopeLibraries && (w.declared[mention.Name] || !f.imports(mention.Name)) {
				return true
			}
		}
		return mention.Form < syntax.Instantiated && f.code.IsImportOrExport(mention.Offset)
	}), nil
}

// declares reports whether a mention is the name in the declaration of a symbol of the file.
func (f *callFile) declares(mention syntax.Mention, symbol lang.Symbol) bool {
	start := f.document.ByteOffset(symbol.At)
	return mention.Offset == start || mention.Offset == start+1 && f.document.Text[start] == '#'
}

// imports reports whether the file imports a name, possibly as an alias.
func (f *callFile) imports(name string) bool {
	imported, known := f.imported[name]
	if !known {
		const tried = 5 // An import comes before the uses, and few comments come before it.
		offsets := text.WordOffsets(f.document.Text, name)
		imported = slices.ContainsFunc(offsets[:min(len(offsets), tried)], f.code.IsImportOrExport)
		f.imported[name] = imported
	}
	return imported
}

// isCallOf reports whether a mention calls what the engine resolved it to.
func isCallOf(mention syntax.Mention, definition lang.Symbol) bool {
	if mention.Name == "new" && mention.Form == syntax.Selected {
		return isCall(definition, syntax.Called)
	}
	// Some engines resolve a keyword to the enclosing function.
	constructs := mention.Form == syntax.Called && (mention.Name == "this" || mention.Name == "super")
	return isCall(definition, mention.Form) && (!mention.Keyword || constructs || definition.Name == mention.Name)
}

// constructorOf returns the constructor that a class of the project declares or
// inherits, if there is just one. Anything else is returned as it is.
func (w *callWalk) constructorOf(ctx context.Context, class lang.Symbol) (lang.Symbol, error) {
	if class.Kind != lang.Class || class.Library {
		return class, nil
	}
	constructors, err := w.constructorsIn(ctx, class)
	if len(constructors) == 0 && err == nil {
		var above []lang.Relative
		above, _, err = w.engine.Hierarchy(ctx, class, lang.Supertypes)
		if fault.Is(err, fault.Unsupported) {
			return class, nil
		}
		for i := 0; i < len(above) && len(constructors) == 0 && err == nil; i++ {
			if !above[i].Symbol.Library {
				constructors, err = w.constructorsIn(ctx, above[i].Symbol)
			}
		}
	}
	// Declarations with the same ID are overload signatures. The last one has the body.
	differs := func(other lang.Symbol) bool { return other.ID != constructors[0].ID }
	if len(constructors) == 0 || slices.ContainsFunc(constructors, differs) {
		return class, err
	}
	return constructors[len(constructors)-1], err
}

func (w *callWalk) constructorsIn(ctx context.Context, class lang.Symbol) ([]lang.Symbol, error) {
	f, err := w.file(ctx, class.Path)
	if err != nil {
		return nil, err
	}
	// Only the outline has the class's nesting depth.
	at := slices.IndexFunc(f.outline.items, func(declared lang.Symbol) bool { return declared.At == class.At })
	return slices.DeleteFunc(slices.Clone(f.outline.items), func(member lang.Symbol) bool {
		return at < 0 || !member.Constructs() || member.Depth != f.outline.items[at].Depth+1 ||
			!f.outline.items[at].Extent.Contains(member.At)
	}), nil
}

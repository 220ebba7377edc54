package code

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

const (
	// maxResolved bounds the names that one search for callees looks up.
	maxResolved = 5000
	// resolvedAtOnce lets an engine share its work between lookups.
	resolvedAtOnce = 8
)

// callees resolves the names in a declaration, and returns those that are called.
func (w *callWalk) callees(ctx context.Context, symbol lang.Symbol) (finding[Call], error) {
	f, err := w.file(ctx, symbol.Path)
	if err != nil {
		return finding[Call]{}, err
	}
	if f.document == nil || symbol.Extent.End.Line == 0 {
		return finding[Call]{}, fault.New(fault.Unsupported, "%s has no text in which to find calls", NameOf(w.root, symbol)).
			WithHint("get_source says how to get a library's source.")
	}
	mentions, err := w.mentions(ctx, f, symbol)
	if err != nil {
		return finding[Call]{}, err
	}
	gaps := slices.Concat(w.engine.ImportFailures(), f.outline.gaps)
	if len(mentions) > maxResolved {
		line := f.document.AtByte(mentions[maxResolved].Offset).Line
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: fmt.Sprintf("%s is too long, and was read only up to line %d", symbol.Name, line), Local: true})
		mentions = mentions[:maxResolved]
	}
	w.resolved += len(mentions)
	meanings := make([][]lang.Symbol, len(mentions))
	group, lookups := errgroup.WithContext(ctx)
	group.SetLimit(resolvedAtOnce)
	for i, mention := range mentions {
		group.Go(func() (err error) {
			meanings[i], err = w.engine.SymbolsAt(lookups, symbol.Path, f.document.AtByte(mention.Offset))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return finding[Call]{}, err
	}
	var calls []Call
	var unknown []string
	for i, mention := range mentions {
		at := f.document.AtByte(mention.Offset)
		if len(meanings[i]) == 0 && mention.Form == lang.Called && !mention.Doubtful && (w.declared[mention.Name] || w.scope == ScopeLibraries) {
			unknown = append(unknown, fmt.Sprintf("%s on line %d", mention.Name, at.Line))
		}
		for _, meant := range meanings[i] {
			if !means(mention, meant) || meant.Path == symbol.Path && meant.At == at {
				continue
			}
			if meant, err = w.constructorOf(ctx, meant); err != nil {
				return finding[Call]{}, err
			}
			// What is declared inside has been read with the rest.
			inside := meant.Path == symbol.Path && symbol.Extent.Contains(meant.At)
			calls = append(calls, Call{
				Symbol: meant, Path: symbol.Path, At: at, Text: f.document.Excerpt(at), Indirect: mention.Form < lang.Instantiated,
				library: meant.Library, test: meant.Test, leaf: inside || meant.Kind.IsType() || meant.ID == "" && !meant.Kind.IsCallable(),
			})
		}
	}
	if unknown != nil {
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Local: true, Reason: "these calls do not resolve: " + text.Cut(strings.Join(unknown, ", "), 200)})
	}
	return found(calls, gaps, nil)
}

// mentions returns the names in a declaration that could be those of callees.
func (w *callWalk) mentions(ctx context.Context, f *callFile, symbol lang.Symbol) ([]lang.Mention, error) {
	if w.declared == nil {
		names, err := w.engine.Names(ctx, false)
		if err != nil {
			return nil, err
		}
		w.declared = map[string]bool{}
		for _, name := range names {
			w.declared[strings.TrimPrefix(name, "#")] = true
		}
	}
	mentions := f.code.Mentions(f.document.ByteOffset(symbol.At), f.document.ByteOffset(symbol.Extent.End))
	return slices.DeleteFunc(mentions, func(mention lang.Mention) bool {
		if f.document.AtByte(mention.Offset) == symbol.At {
			return true
		}
		// A function can be passed on by its bare name, but most such names are variables.
		return mention.Form < lang.Instantiated && f.code.Imports(mention.Offset) ||
			mention.Form == lang.Mentioned && !w.declared[mention.Name] && w.scope != ScopeLibraries
	}), nil
}

// means reports whether a mention calls what the engine resolved it to.
func means(mention lang.Mention, meant lang.Symbol) bool {
	if mention.Name == "new" && mention.Form == lang.Selected {
		return isCall(meant, lang.Called)
	}
	// Some engines lead from a keyword to the function around it.
	constructs := mention.Form == lang.Called && (mention.Name == "this" || mention.Name == "super")
	return isCall(meant, mention.Form) && (!mention.Doubtful || constructs || meant.Name == mention.Name)
}

// constructorOf returns the constructor of a class of the project that declares just one, or else the symbol.
func (w *callWalk) constructorOf(ctx context.Context, symbol lang.Symbol) (lang.Symbol, error) {
	if !symbol.Kind.IsType() || symbol.Library || symbol.Kind == lang.Enum {
		return symbol, nil
	}
	f, err := w.file(ctx, symbol.Path)
	if err != nil {
		return symbol, err
	}
	constructor := symbol
	for _, member := range f.outline.items {
		if member.Kind != lang.Constructor || member.Depth != symbol.Depth+1 || !symbol.Extent.Contains(member.At) {
			continue
		}
		if constructor.Kind == lang.Constructor && constructor.ID != member.ID {
			return symbol, nil
		}
		constructor = member
	}
	return constructor, nil
}

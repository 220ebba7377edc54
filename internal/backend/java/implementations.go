package java

import (
	"context"
	"fmt"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// maxLambdaFiles bounds the files that are compiled to look for lambdas. Any file can
// hold one, as a lambda names neither its interface nor its method.
const maxLambdaFiles = 2000

func (e *engine) Implementations(
	ctx context.Context,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Symbol, []lang.Gap, error) {
	r := e.newReader()
	reply, targets, err := r.ownerOf(ctx, symbol)
	if err != nil || !reply.Overridable {
		return nil, nil, err
	}
	if reply.Type == nil {
		return nil, []lang.Gap{{Path: symbol.Path, Reason: "the compiler cannot bind the declaration"}}, nil
	}
	owner, err := r.symbol(ctx, *reply.Type)
	if err != nil {
		return nil, nil, err
	}
	down := direction == lang.Subtypes
	relatives, gaps, err := e.Hierarchy(ctx, owner, direction)
	if !down {
		// A subclass can make the method implement an interface of its own.
		relatives = nil
		if err == nil && !owner.Library {
			var more []lang.Gap
			relatives, more, err = e.Hierarchy(ctx, owner, lang.Subtypes)
			gaps = append(gaps, more...)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	handles, files := r.handlesAndFiles(relatives)
	symbols, err := r.symbols(ctx, "overrides", lsp.Object{"targets": targets, "subtypes": down, "handles": handles, "files": files})
	if err != nil || !down || !reply.Functional {
		return symbols, gaps, err
	}
	lambdas, err := r.lambdas(ctx, symbol, targets)
	return symbols, append(gaps, lambdas...), err
}

// A methodOwner is what Overrides.java says of a method and its type.
type methodOwner struct {
	Type                    *declaration
	Overridable, Functional bool
}

func (r *reader) ownerOf(ctx context.Context, method lang.Symbol) (owner methodOwner, targets []target, err error) {
	if targets, err = r.targets(ctx, method); err == nil {
		err = r.engine.ask(ctx, "owner", lsp.Object{"targets": targets}, &owner)
	}
	return owner, targets, err
}

// handlesAndFiles returns the handles of the named types, and the files that hold the others.
func (r *reader) handlesAndFiles(relatives []lang.Relative) (handles, files []string) {
	handles, files = []string{}, []string{}
	for _, subtype := range relatives {
		if subtype.Symbol.Handle != "" {
			handles = append(handles, subtype.Symbol.Handle)
		} else if at := r.places[subtype.Symbol.Path]; at != nil {
			files = append(files, at.copies...)
		}
	}
	slices.Sort(files)
	return handles, slices.Compact(files)
}

// copies returns all the server's sources.
func (s *snapshot) copies() []string {
	files := []string{}
	for _, f := range s.sources(func(*file) bool { return true }) {
		files = append(files, s.places[f.path].copies...)
	}
	return files
}

// lambdas returns a gap for each lambda or method reference that implements a
// method or an interface. They declare nothing that a result could name.
func (r *reader) lambdas(ctx context.Context, symbol lang.Symbol, targets []target) ([]lang.Gap, error) {
	files := r.copies()
	if len(files) > maxLambdaFiles {
		return []lang.Gap{
			{
				Path:     symbol.Path,
				Reason:   "lambdas and method references may also implement it, but are not searched in a project this large",
				Nameless: true,
			},
		}, nil
	}
	var matches []match
	if err := r.engine.ask(ctx, "lambdas", lsp.Object{"targets": targets, "files": files}, &matches); err != nil {
		return nil, err
	}
	var gaps []lang.Gap
	for _, m := range matches {
		reason := unreadReason
		if m.Doubt == "" {
			source, err := r.text(ctx, m.File)
			if err != nil {
				return nil, err
			}
			reason = fmt.Sprintf("a lambda or method reference on line %d implements it too", source.Document.AtUTF16(m.Offset).Line)
		}
		gaps = append(gaps, lang.Gap{Path: r.pathOf(m.File), Reason: reason, Local: true, Nameless: m.Doubt == ""})
	}
	return gaps, nil
}

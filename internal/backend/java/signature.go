package java

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

func (e *engine) ChangeSignature(ctx context.Context, plan *edit.Plan, change lang.SignatureChange) error {
	v := e.newEditBuilder(plan)
	if first := change.Symbols[0]; first.Kind == lang.Constructor && change.NewName != first.Name {
		return fault.New(fault.InvalidArgument, "a constructor always has the name of its type").WithHint("Rename the type.")
	}
	if err := v.refuseGenerated(ctx, change.Symbols, false); err != nil {
		return err
	}
	if err := v.refuseCalledByRunner(ctx, change); err != nil {
		return err
	}
	if err := v.rename(ctx, change.Renaming); err != nil {
		return err
	}
	request := lsp.Object{"returnType": change.ReturnType, "force": change.Force, "lambdas": []target{}}
	var err error
	request["declarations"], err = v.declarations(ctx, change.Symbols)
	if err != nil {
		return err
	}
	request["uses"], err = v.calls(ctx, change.Uses)
	if err != nil {
		return err
	}
	request["edits"], err = v.replacements(ctx)
	if err != nil {
		return err
	}
	if change.Parameters != nil {
		parameters := []lsp.Object{}
		for _, p := range change.Parameters {
			parameters = append(parameters, lsp.Object{"from": p.From, "declaration": p.Declaration, "value": p.Value})
		}
		request["parameters"] = parameters
		request["lambdas"], err = v.lambdasOf(ctx, change.Symbols)
		if err != nil {
			return err
		}
	}
	var reply struct{ Changes []draft }
	if err := v.propose(ctx, "signature", lsp.Object{"change": request}, &reply); err != nil {
		if fault.Is(err, fault.Ambiguous) {
			slices.SortStableFunc(fault.From(err).Candidates, func(a, b string) int { return packageRank(a) - packageRank(b) })
		}
		return err
	}
	if err := v.take(ctx, reply.Changes); err != nil {
		return err
	}
	return v.commit()
}

var runnerAnnotation = regexp.MustCompile(`@(?:\w+\.)*(\w*Test|TestFactory|(?:Before|After)(?:Each|All|Class|Method)?)\b`)

// refuseCalledByRunner fails for new parameters of a method to which a test runner, and no code, would have to pass them.
func (v *editBuilder) refuseCalledByRunner(ctx context.Context, change lang.SignatureChange) error {
	method := change.Symbols[0]
	if change.Force || !slices.ContainsFunc(change.Parameters, func(p lang.Parameter) bool { return p.Value != "" }) {
		return nil
	}
	described, err := v.engine.Describe(ctx, []lang.Symbol{method}, false)
	if err != nil || len(described) == 0 {
		return err
	}
	document, _, err := v.read(ctx, method.Path)
	if err != nil {
		return err
	}
	header := syntax.Java.Mask(document.Slice(text.Range{Start: described[0].Extent.Start, End: method.At}))
	found := runnerAnnotation.FindStringSubmatch(header)
	if found == nil {
		return nil
	}
	return fault.New(fault.Conflict, "the test runner calls %s because of @%s, and would not pass the new value", method.Name, found[1]).
		WithHint("No files were changed. Fix the cause, or pass `force` to apply the edit anyway.")
}

func (r *reader) calls(ctx context.Context, uses []lang.Reference) ([]target, error) {
	targets := []target{}
	for _, use := range uses {
		place, err := r.targetAt(ctx, use.Path, use.At)
		if err != nil {
			return nil, err
		}
		if !use.Declares {
			targets = append(targets, place)
		}
	}
	return targets, nil
}

// replacements returns the spans so far, by the server's files. An argument that moves must take its own along.
func (v *editBuilder) replacements(ctx context.Context) (map[string][]replacement, error) {
	all := map[string][]replacement{}
	for path, spans := range v.spans {
		document, served, err := v.read(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, span := range spans {
			next := replacement{
				document.UTF16Offset(document.AtByte(span.Start)),
				document.UTF16Offset(document.AtByte(span.End)),
				span.Text,
			}
			if !slices.Contains(all[served], next) {
				all[served] = append(all[served], next)
			}
		}
	}
	return all, nil
}

// lambdasOf returns the lambdas and method references that implement one of the methods, however large the project.
func (r *reader) lambdasOf(ctx context.Context, methods []lang.Symbol) ([]target, error) {
	places := []target{}
	for _, method := range methods {
		// Only a method with no body can be implemented so.
		if _, document, err := r.placed(ctx, method); err != nil {
			return nil, err
		} else if document == nil || !strings.HasSuffix(document.Slice(method.Extent), ";") {
			continue
		}
		targets, err := r.targets(ctx, method)
		if err != nil {
			return nil, err
		}
		var reply struct{ Functional bool }
		var matches []match
		if err = r.engine.ask(ctx, "owner", lsp.Object{"targets": targets}, &reply); err == nil && reply.Functional {
			err = r.engine.ask(ctx, "lambdas", lsp.Object{"targets": targets, "files": r.copies()}, &matches)
		}
		if err != nil {
			return nil, err
		}
		for _, m := range matches {
			place := (target{File: r.places[r.pathOf(m.File)].copies[0], Offset: m.Offset})
			if m.Doubt == "" &&
				!slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	return places, nil
}

package typescript

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lsp"
)

// maxHops bounds the way from a name through the modules that pass it on, which may be a cycle.
const maxHops = 8

// A binder leads the server's definitions to the declarations that correctSymbols lists.
type binder struct {
	engine *generic.Engine
	hops   int
}

func bind(ctx context.Context, engine *generic.Engine, use generic.Use, found lsp.Locations) (lsp.Locations, error) {
	return binder{engine: engine}.bind(ctx, use, found)
}

func (b binder) bind(ctx context.Context, use generic.Use, found lsp.Locations) (lsp.Locations, error) {
	word := nameAt(use.Code.Text, use.Offset)
	if a, ok := assignmentAt(masked(use), use.Offset); ok && isJavaScript(use.Path) {
		if isMissed := len(found) == 0 || a.isExport(); isMissed && a.declares(masked(use)) {
			return declarationsOf(use, a.owner, a.name), nil
		}
	}
	var bound lsp.Locations
	isNamed := false
	for _, location := range found {
		locations := lsp.Locations{location}
		if target, ok := use.Follow(location); ok {
			better, err := b.declarationFor(ctx, target, location.Range, word)
			if err != nil {
				return nil, err
			}
			if better != nil {
				locations = better
			}
		}
		for _, location := range locations {
			target, ok := use.Follow(location)
			isNamed = isNamed || ok && nameAt(target.Code.Text, target.Offset) == word
		}
		bound = append(bound, locations...)
	}
	if isNamed || !isJavaScript(use.Path) {
		return bound, nil
	}
	// The server skips an export that is another name for something, and knows no assigned members.
	if export := requiredAs(masked(use), use.Offset); export >= 0 && len(found) > 0 {
		exports, err := b.resolve(ctx, movedTo(use, export))
		return append(exports, bound...), err
	}
	members, err := b.selectedMember(ctx, use, len(found) == 0)
	return append(members, bound...), err
}

// resolve returns the corrected definitions of the name at a use.
func (b binder) resolve(ctx context.Context, use generic.Use) (lsp.Locations, error) {
	b.hops++
	if b.hops > maxHops {
		return nil, nil
	}
	found, err := b.ask(ctx, use)
	if err != nil {
		return nil, err
	}
	return b.bind(ctx, use, found)
}

func (b binder) ask(ctx context.Context, use generic.Use) (lsp.Locations, error) {
	at := lsp.At(use.Path, use.Code.Document, use.Code.AtByte(use.Offset))
	return lsp.Definition.Try(ctx, b.engine.OnFile(use.Path), at)
}

// declarationFor returns the declarations that one of the server's definitions of a word stands for, or nil if it is right.
func (b binder) declarationFor(ctx context.Context, target generic.Use, span lsp.Range, word string) (lsp.Locations, error) {
	code := masked(target)
	end := offsetOf(target.Code, span.End)
	if isParameter(code, target.Offset, end) {
		return nil, nil
	}
	if keyword := anonymousExportAt(code, target.Offset, end); keyword >= 0 {
		return lsp.Locations{locationOf(movedTo(target, keyword))}, nil
	}
	if !isJavaScript(target.Path) {
		return nil, nil
	}
	if call := reexportAt(code, target.Offset); call >= 0 && word != "exports" && word != "module" {
		return b.valueOfModule(ctx, movedTo(target, call))
	}
	if variable := exportedVariable(code, target.Offset); variable >= 0 {
		return b.resolve(ctx, movedTo(target, variable))
	}
	if member := requiredMember(code, target.Offset); member >= 0 {
		return b.resolve(ctx, movedTo(target, member))
	}
	// The definition of a call is the function, by its own name or by the last target that it is assigned to.
	name := nameAt(code, target.Offset)
	value := valueNamedAt(code, target.Offset)
	if a, ok := assignmentAt(code, target.Offset); ok {
		value = a.value
	} else if value < 0 {
		value = target.Offset
		name = ""
	}
	targets := slices.DeleteFunc(assignmentsOf(code, value), func(a assignment) bool { return !a.declares(code) })
	for _, wanted := range []string{word, name} {
		for _, a := range targets {
			if a.name == wanted || wanted == "" && isAnonymous(code, value) {
				return declarationsOf(target, a.owner, a.name), nil
			}
		}
	}
	return nil, nil
}

// anonymousExportAt returns the offset of the keyword that names the export of which a definition is the statement
// or the value, or else -1.
func anonymousExportAt(masked string, start, end int) int {
	if start == 0 && (end == 0 || end == len(masked) && strings.HasSuffix(masked, "\n")) {
		return -1 // It is the module.
	}
	if pathAt(masked, start) == "module.exports" {
		if a, ok := assignmentAt(masked, start+len("module.")); ok && a.declares(masked) {
			return a.offset
		}
	}
	if before := codeBefore(masked, start); lastName(before) == "default" && nameAt(masked, start) != "export" {
		if !isAnonymous(masked, start) {
			return -1
		}
		start = len(strings.TrimSuffix(codeBefore(masked, len(before)-len("default")), "export"))
	}
	if d, ok := defaultExportAt(masked, start); ok {
		return d.keyword
	}
	return -1
}

// isParameter tells the x of `x => …` from the function, which starts at the same offset.
func isParameter(masked string, start, end int) bool {
	return end > start && end == start+len(nameAt(masked, start)) && strings.HasPrefix(codeAfter(masked, start), "=>")
}

// valueOfModule returns the declaration of what a required module assigns to module.exports.
func (b binder) valueOfModule(ctx context.Context, call generic.Use) (lsp.Locations, error) {
	found, err := b.ask(ctx, movedTo(call, skipSpace(masked(call), call.Offset+len("require("))))
	b.hops++
	if err != nil || len(found) == 0 || b.hops > maxHops {
		return nil, err
	}
	module, ok := call.Follow(found[0])
	if !ok {
		return nil, nil
	}
	code := masked(module)
	for _, a := range assignmentsTo(code, "exports") {
		switch name := ownName(code, a.value); {
		case !a.replacesExports():
		case a.declares(code):
			return lsp.Locations{locationOf(movedTo(module, a.offset))}, nil
		case name >= 0:
			return lsp.Locations{locationOf(movedTo(module, name))}, nil
		case reexportAt(code, a.start) >= 0:
			return b.valueOfModule(ctx, movedTo(module, a.value))
		case a.value+len(nameAt(code, a.value)) == expressionEnd(code, a.value):
			return b.resolve(ctx, movedTo(module, a.value))
		}
	}
	return nil, nil
}

// declarationsOf returns the assignments in a file that declare a member of an owner.
func declarationsOf(file generic.Use, owner, name string) lsp.Locations {
	var locations lsp.Locations
	for _, a := range assignmentsTo(masked(file), name) {
		if (a.owner == owner || a.isExport() && isExportsObject(owner)) && a.declares(masked(file)) {
			locations = append(locations, locationOf(movedTo(file, a.offset)))
		}
	}
	return locations
}

package typescript

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// selectedMember returns the assignments that declare the name in `receiver.name`, where the receiver is plain to see.
func (b binder) selectedMember(ctx context.Context, use generic.Use, isUnresolved bool) (lsp.Locations, error) {
	code := masked(use)
	name := nameAt(code, use.Offset)
	receiver, isSelected := receiverOf(code, use.Offset)
	if !isSelected {
		return nil, nil
	}
	switch path := lastPath(receiver); {
	case isExportsObject(path):
		return declarationsOf(use, path, name), nil
	case path == "this":
		return declarationsOf(use, ownerOfThis(code, use.Offset), name), nil
	case !isUnresolved && !b.mayBeExport(use, name):
		return nil, nil
	case strings.HasSuffix(receiver, ")"):
		callee := codeBefore(code, max(syntax.Enclosing(code, len(receiver)-1), 0))
		start := len(callee) - len(lastPath(callee))
		if before := codeBefore(code, start); lastName(before) == "new" {
			start = len(before) - len("new")
		}
		return b.memberOfValue(ctx, movedTo(use, start), len(receiver), name)
	case strings.HasSuffix(path, ".prototype"):
		constructor := strings.TrimSuffix(receiver, ".prototype")
		return b.memberOfName(ctx, movedTo(use, len(constructor)-len(lastName(constructor))), ".prototype", name)
	case path == "":
		return nil, nil
	default:
		return b.memberOfName(ctx, movedTo(use, len(receiver)-len(lastName(receiver))), "", name)
	}
}

// mayBeExport is a cheap test of whether any CommonJS module exports a name.
func (b binder) mayBeExport(use generic.Use, name string) bool {
	return slices.ContainsFunc(b.engine.SourcesContaining(name), func(path string) bool {
		if !isJavaScript(path) {
			return false
		}
		file, ok := use.InSource(path, text.Position{Line: 1, Column: 1})
		return ok && strings.Contains(masked(file), "exports."+name)
	})
}

// ownerOfThis returns the object whose members `this` has at an offset, as its assignments write it.
func ownerOfThis(masked string, offset int) string {
	keyword := enclosingFunction(masked, offset)
	if keyword < 0 {
		return ""
	}
	for _, a := range assignmentsOf(masked, withAsync(masked, keyword)) {
		if !a.replacesExports() {
			return a.owner
		}
	}
	if name := ownName(masked, keyword); name >= 0 {
		return nameAt(masked, name) + ".prototype"
	}
	if before := codeBefore(masked, keyword); endsWithEquals(before) {
		return lastName(codeBefore(masked, len(before)-1)) + ".prototype"
	}
	return ""
}

// memberOfName returns the declarations of a member of what a name refers to, or with a suffix of its prototype.
func (b binder) memberOfName(ctx context.Context, receiver generic.Use, suffix, name string) (lsp.Locations, error) {
	found, err := b.resolve(ctx, receiver)
	if err != nil {
		return nil, err
	}
	b.hops++
	for _, location := range found {
		target, ok := receiver.Follow(location)
		if !ok || !isJavaScript(target.Path) {
			continue
		}
		code := masked(target)
		owner := nameAt(code, target.Offset)
		if target.Offset == 0 {
			owner = "exports" // It is the module.
		}
		if members := declarationsOf(target, owner+suffix, name); members != nil {
			return members, nil
		}
		if value := initializer(code, target.Offset); value >= 0 && suffix == "" && !isReassigned(code, target.Offset) {
			return b.memberOfValue(ctx, movedTo(target, value), expressionEnd(code, value), name)
		}
	}
	return nil, nil
}

// isReassigned reports whether the file assigns to a variable's name other than in a declaration.
func isReassigned(masked string, variable int) bool {
	return slices.ContainsFunc(text.WordOffsets(masked, nameAt(masked, variable)), func(offset int) bool {
		_, isSelected := receiverOf(masked, offset)
		return !isSelected && initializer(masked, offset) < 0 && startsWithEquals(codeAfter(masked, offset))
	})
}

// memberOfValue returns the declarations of a member of `new X(…)` or `require(…)`, which ends at an offset.
func (b binder) memberOfValue(ctx context.Context, value generic.Use, end int, name string) (lsp.Locations, error) {
	code := masked(value)
	open := syntax.Until(code, value.Offset, "(")
	switch {
	case open >= end || pastBracket(code, open) != end:
		return nil, nil
	case nameAt(code, value.Offset) == "new":
		callee := codeBefore(code, open)
		return b.memberOfName(ctx, movedTo(value, len(callee)-len(lastName(callee))), ".prototype", name)
	case isRequireCall(code, value.Offset):
		return b.memberOfName(ctx, movedTo(value, skipSpace(code, open+1)), "", name)
	default:
		return nil, nil
	}
}

// isCertain reports whether the expression that ends at an offset can have only one type: it is this, a new object,
// a module, a class or a literal, or a variable that is only ever one of those.
func (b binder) isCertain(ctx context.Context, end generic.Use) (bool, error) {
	code := masked(end)
	written := code[:end.Offset]
	if strings.HasSuffix(written, ")") {
		callee := codeBefore(code, max(syntax.Enclosing(code, len(written)-1), 0))
		return lastName(callee) == "require" || lastName(codeBefore(code, len(callee)-len(lastPath(callee)))) == "new", nil
	}
	path := lastPath(written)
	if path == "this" || path == "super" || isExportsObject(path) || strings.HasSuffix(path, ".prototype") {
		return true, nil
	}
	if lastName(written) == "" {
		return false, nil
	}
	found, err := b.resolve(ctx, movedTo(end, len(written)-len(lastName(written))))
	if err != nil || len(found) != 1 {
		return false, err
	}
	target, inProject := end.Follow(found[0])
	return !inProject || !isJavaScript(target.Path) || hasCertainValue(masked(target), target.Offset), nil
}

// hasCertainValue reports whether the name that is declared at an offset stands for one value, whose type is plain to see.
func hasCertainValue(masked string, name int) bool {
	if name == 0 || slices.Contains([]string{"class", "function", "as"}, lastName(codeBefore(masked, name))) {
		return true // The start of a file stands for its module.
	}
	value := initializer(masked, name)
	if a, ok := assignmentAt(masked, name); ok {
		value = a.value
	}
	if value < 0 || isReassigned(masked, name) {
		return false
	}
	end := expressionEnd(masked, value)
	isChoice := syntax.Until(masked[:end], value, "?|&") < end
	return !isChoice && (startsWithAny(masked[value:], "{") || slices.Contains([]string{"new", "require", "class", "function"}, nameAt(masked, value)))
}

package python

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

var entryPoints = []lang.EntryPattern{
	lang.EntryIn("*.py", "__main__", `(?m)^if\s+__name__\s*==\s*["']__main__`),
	lang.EntryIn("__main__.py", "", `^`),
	lang.EntryIn("[wa]sgi.py", "application", `(?m)^application\s*=`),
	lang.EntryIn("pyproject.toml", "scripts", `(?m)^"?[\w.-]+"?\s*=\s*["'][\w.]+:[\w.]+["']`),
}

// inertBase matches the library's classes that look up nothing in their subclasses by reflection.
var inertBase = regexp.MustCompile(`^(?:builtins|abc|typing|typing_extensions|collections\.abc)\.`)

// namePrefix matches the start of a computed name: "visit_" + kind, f"do_{verb}" or "on_%s".
var namePrefix = regexp.MustCompile(`["'](\w+_)(?:["'{]|%s)`)

// mayBeUsedUnnamed covers special names, fields, the members that duck typing or a mixin may supply, the classes that
// a base or a metaclass may register, and what getattr may find.
func mayBeUsedUnnamed(u lang.Unreferenced) bool {
	isSpecial := strings.HasPrefix(u.Name, "_") && strings.HasSuffix(u.Name, "_")
	// Servers and command lines look for a module's objects, such as its application, by their types.
	isPublic := !strings.HasPrefix(u.Name, "_")
	isObject := isPublic && u.Kind.HoldsValue() && u.Name == strings.ToLower(u.Name)
	isOpenMember := u.Depth > 0 && (isPublic || u.Kind.HoldsValue() || u.HasSubtypes)
	isDerived := u.Kind.IsType() && strings.Contains(u.Signature, "(")
	hasFramework := slices.ContainsFunc(u.LibraryBases, func(base lang.Symbol) bool { return !inertBase.MatchString(base.ID) })
	isComputed := slices.ContainsFunc(namePrefix.FindAllStringSubmatch(u.Source, -1), func(prefix []string) bool {
		return strings.HasPrefix(u.Name, prefix[1])
	})
	return isSpecial || isObject || isOpenMember || isDerived || hasFramework || isComputed
}

var (
	// typeVariableScope is what ty writes after a type variable, as in T@Cache.
	typeVariableScope = regexp.MustCompile(`@\w+`)
	literalTypes      = map[string]*regexp.Regexp{
		"int":  regexp.MustCompile(`^Literal\[-?\d+\]$`),
		"str":  regexp.MustCompile(`^Literal\[["'].*\]$`),
		"bool": regexp.MustCompile(`^Literal\[(?:True|False)\]$`),
	}
)

// TypeAt widens the type of an attribute, since the checkers give that of its first value where it is declared.
func (e *engine) TypeAt(ctx context.Context, path string, at text.Position, symbol lang.Symbol) (string, error) {
	resolved, err := e.Engine.TypeAt(ctx, path, at, symbol)
	for widened, literal := range literalTypes {
		if symbol.Kind == lang.Field && at == symbol.At && !strings.Contains(symbol.Signature, "Literal") && literal.MatchString(resolved) {
			return widened, err
		}
	}
	if strings.Contains(resolved, "Literal[") {
		return resolved, err
	}
	return typeVariableScope.ReplaceAllString(resolved, ""), err
}

package java

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

var entryPoints = []lang.EntryPattern{
	lang.EntryIn("*.java", "main", `\bvoid\s+main\s*\(`),
	lang.EntryIn("*.kt", "main", `\bfun\s+main\s*\(`),
}

// mayBeUsedUnnamed covers what serializers and expression languages reach by reflection, the constants of enums,
// and the methods without a body, which a lambda or a proxy may implement.
func mayBeUsedUnnamed(u lang.Unreferenced) bool {
	modifiers := strings.Fields(u.Signature)
	switch {
	case kotlin.IsSource(u.Path):
		// A serializer or a template may read any property that it can see.
		return u.Name == "main" || u.Kind.HoldsValue() && u.Depth > 0 && !slices.Contains(modifiers, "private")
	case slices.Contains(modifiers, "private") || slices.Contains(modifiers, "static") && u.Kind != lang.Method && len(modifiers) > 2:
		return false
	case u.Kind == lang.Method:
		isAccessor := accessorName.MatchString(u.Name) && !slices.Contains(modifiers, "static")
		return u.Name == "main" || strings.HasSuffix(u.Text, ";") || isAccessor
	}
	return u.Kind.HoldsValue()
}

// TypeAt implements lang.TypeResolver. A library's own text has no bindings, and its signatures have the types.
func (e *engine) TypeAt(ctx context.Context, path string, at text.Position, _ lang.Symbol) (string, error) {
	r := e.newReader()
	served, err := r.served(path)
	if err != nil || strings.HasSuffix(served, ".class") {
		return "", err
	}
	source, err := r.text(ctx, served)
	if source.Document == nil {
		return "", err
	}
	var resolved string
	err = e.ask(ctx, "type", lsp.Object{"file": served, "offset": source.Document.UTF16Offset(at)}, &resolved)
	return resolved, err
}

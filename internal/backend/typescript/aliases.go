package typescript

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// aliases returns the names under which a reference is exported, required or destructured.
func aliases(engine *generic.Engine, reference generic.Use) []string {
	code := masked(reference)
	if module := len(strings.TrimRight(code[:reference.Offset], `"`)); module < reference.Offset {
		// A component is used under the name that its importer gives it.
		written := reference.Code.Text[module : len(code)-len(strings.TrimLeft(code[module:], `"`))]
		if name := nameOfImport(code, module); name != "" && isComponent(strings.Trim(written, `"'`)) {
			return []string{name}
		}
	}
	if isDefaultExport(code, reference.Offset) {
		return importedNames(engine, reference, 0)
	}
	if k, ok := keyAt(code, reference.Offset); ok && k.kind == objectPattern {
		if value := keyValue(code, reference.Offset); value >= 0 && nameAt(code, value) != "" {
			return []string{nameAt(code, value)}
		}
	}
	if !isJavaScript(reference.Path) || startsWithAny(codeAfter(code, reference.Offset), "(.[") {
		return nil
	}
	start := len(strings.TrimRightFunc(code[:reference.Offset], inPath))
	if receiver, ok := receiverOf(code, reference.Offset); ok && strings.HasSuffix(receiver, `")`) {
		start = max(strings.LastIndex(receiver, "require("), 0)
	}
	var names []string
	for _, a := range assignmentsOf(code, start) {
		if a.isExport() {
			names = append(names, a.name)
		}
	}
	before := codeBefore(code, start)
	if !endsWithAny(before, "=:") {
		return names
	}
	before = codeBefore(code, len(before)-1)
	name := len(before) - len(lastName(before))
	if k, ok := keyAt(code, name); ok && isExportedKey(code, k) || requiredMember(code, name) >= 0 {
		names = append(names, lastName(before))
	}
	return names
}

// isDefaultExport reports whether the name at an offset is what importers of its module get without naming it.
func isDefaultExport(masked string, name int) bool {
	if a, ok := assignmentAt(masked, name); ok {
		return a.replacesExports()
	}
	start := valueNamedAt(masked, name)
	word := nameAt(masked, name)
	switch {
	case word == "default":
		return lastName(codeBefore(masked, name)) == "export"
	case start >= 0:
	case name+len(word) == expressionEnd(masked, name):
		start = name
	default:
		return false
	}
	return lastName(codeBefore(masked, start)) == "default" ||
		slices.ContainsFunc(assignmentsOf(masked, start), assignment.replacesExports)
}

// importedNames returns what the importers of a module may call it. The server's search finds only those in its
// project, and none behind `module.exports = require("m")`.
func importedNames(engine *generic.Engine, module generic.Use, hops int) []string {
	stem := stemOf(module.Path)
	words := text.Words(stem)
	if len(words) == 0 || hops > maxHops {
		return nil
	}
	importers := engine.SourcesContaining(words[0])
	isIndex := isJavaScript(module.Path) && strings.HasPrefix(filepath.Base(module.Path), "index.")
	if isIndex {
		importers = append(importers, engine.SourcesContaining("require")...) // It may be required as "..".
	}
	var names []string
	for _, importer := range slices.Compact(slices.Sorted(slices.Values(importers))) {
		file, ok := module.InSource(importer, text.Position{Line: 1, Column: 1})
		if !ok || importer == module.Path {
			continue
		}
		for _, span := range file.Syntax.Spans {
			name := ""
			if span.Kind == syntax.String && span.End-span.Start > len(`""`) {
				name = nameOfImport(file.Code.Masked, span.Start)
			}
			if name == "" || !mayName(importer, file.Code.Text[span.Start+1:span.End-1], module.Path) {
				continue
			}
			if name == "exports" {
				names = append(names, importedNames(engine, file, hops+1)...)
			} else {
				names = append(names, name)
			}
		}
	}
	return names
}

// mayName reports whether an import's string may stand for a module. Only a relative one is certain.
func mayName(importer, written, module string) bool {
	if !strings.HasPrefix(written, ".") {
		return stemOf(written) == stemOf(module)
	}
	return withoutIndex(filepath.Join(filepath.Dir(importer), written)) == withoutIndex(module)
}

func withoutIndex(module string) string {
	return strings.TrimSuffix(extension.ReplaceAllString(filepath.ToSlash(module), ""), "/index")
}

// stemOf returns the last part by which a module is imported.
func stemOf(module string) string { return path.Base(withoutIndex(module)) }

// nameOfImport returns x for the module's string in `import x from "m"` or `x = require("m")`, and otherwise "".
func nameOfImport(masked string, module int) string {
	before := codeBefore(masked, module)
	if strings.HasSuffix(before, "require(") {
		before = codeBefore(masked, len(before)-len("require("))
		if !endsWithEquals(before) {
			return ""
		}
		return lastName(codeBefore(masked, len(before)-1))
	}
	if lastName(before) != "from" {
		return ""
	}
	start := strings.LastIndex(before, "import ")
	if start < 0 || strings.ContainsAny(before[start:], `";`) {
		return ""
	}
	name := skipSpace(masked, start+len("import"))
	if nameAt(masked, name) == "type" {
		return nameAt(codeAfter(masked, name), 0)
	}
	return nameAt(masked, name)
}

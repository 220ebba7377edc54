package typescript

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
)

var entryPoints = []lang.EntryPattern{
	lang.EntryIn("package.json", "", `"(?:main|module|start)"\s*:\s*"|"(?:bin|exports)"\s*:[\s{]*"`),
	lang.EntryIn("*.*[jt]s", "usr", `^#!`),
}

// loadedFile matches the files whose exports a framework or a tool reads by their names, and declaration files.
var loadedFile = regexp.MustCompile(
	`/(?:pages|routes)/|/(?:page|layout|route|template|loading|error|middleware|hooks(?:\.\w+)?|gatsby-\w+)\.\w+$|` +
		`\.(?:config|stories|d)\.\w+$|\.(?:vue|svelte)$`,
)

// mayBeUsedUnnamed covers default exports, what a framework loads, and the members that are reached by shape or by JSON.
func mayBeUsedUnnamed(u lang.Unreferenced) bool {
	modifiers := strings.Fields(u.Signature)
	switch {
	case slices.Contains(modifiers, "private") && u.Kind == lang.Method || strings.HasPrefix(u.Name, "#"):
		return false
	case u.Depth > 0:
		return true
	}
	isExported := slices.Contains(modifiers, "export")
	return slices.Contains(modifiers, "default") || slices.Contains(modifiers, "declare") ||
		isExported && loadedFile.MatchString(filepath.ToSlash(u.Path))
}

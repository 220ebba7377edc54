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

// mayBeUsedUnnamed covers default exports, the properties that spreads and JSON read, and what a framework calls.
func mayBeUsedUnnamed(u lang.Unreferenced) bool {
	modifiers := strings.Fields(u.Signature)
	switch {
	case slices.Contains(modifiers, "private") || strings.HasPrefix(u.Name, "#"):
		return false
	case u.Depth > 0:
		return u.Kind != lang.Method || !u.InClass || len(u.LibraryBases) > 0
	}
	isExported := slices.Contains(modifiers, "export")
	return slices.Contains(modifiers, "default") || slices.Contains(modifiers, "declare") ||
		isExported && loadedFile.MatchString(filepath.ToSlash(u.Path))
}

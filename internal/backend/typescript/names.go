package typescript

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/text"
)

var (
	extension       = regexp.MustCompile(`(\.d)?\.[cm]?[jt]sx?$`)
	standardLibrary = regexp.MustCompile(`/(?:@typescript/typescript-[^/]+|typescript)/lib/lib\.[^/]*$`)
)

// qualifiers returns a file's path without and with its extension. All files of
// the standard library are "lib", since they add to each other's declarations.
func qualifiers(root, path string) []string {
	if standardLibrary.MatchString(filepath.ToSlash(path)) {
		return []string{"lib"}
	}
	relative := filepath.ToSlash(text.Relative(root, path))
	if isComponent(path) {
		return []string{strings.TrimSuffix(relative, filepath.Ext(relative)), relative}
	}
	return []string{extension.ReplaceAllString(relative, ""), relative}
}

// locate returns the files that a qualifier stands for.
func locate(engine *generic.Engine, name lang.Name) []string {
	qualifier, _, _ := strings.Cut(name.Written, "#")
	if qualifier == "lib" && len(name.Segments) > 1 {
		return standardFiles(engine.Setup.Libraries[0], name.Segments[1])
	}
	if !filepath.IsAbs(qualifier) {
		qualifier = filepath.Join(engine.Options.Root, qualifier)
	}
	var files []string
	for _, suffix := range []string{".d.ts", ".d.mts", ".d.cts", ".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", ".jsx"} {
		files = append(files, qualifier+suffix)
	}
	return files
}

// standardFiles returns the files of the standard library that declare a name at their top level.
func standardFiles(dir, name string) []string {
	declares := regexp.MustCompile(`(?m)^(declare )?\w+ ` + regexp.QuoteMeta(name) + `\b`)
	entries, _ := os.ReadDir(dir)
	var files []string
	for _, entry := range entries {
		// The libraries for workers repeat the one for browsers.
		if !strings.HasPrefix(entry.Name(), "lib.") || strings.Contains(entry.Name(), "webworker") {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err == nil && strings.Contains(string(content), name) &&
			declares.Match(content) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// probes takes what follows the # for an export of the package before it, or else
// the name for a global's. Each is tried as a member of an instance, as a value and as a type.
func probes(name lang.Name) []string {
	prefix, names := "", name.Segments
	if module, rest, found := strings.Cut(name.Written, "#"); found && len(lang.ParseName(rest).Segments) > 0 {
		exported := lang.ParseName(rest).Segments
		return append(uses(fmt.Sprintf("import { %s } from %q;\n", exported[0], module), exported), uses(prefix, names)...)
	}
	return uses(prefix, names)
}

func uses(prefix string, names []string) []string {
	last, whole := len(names)-1, strings.Join(names, ".")
	sources := []string{prefix + whole + ";\nexport {};", prefix + "export let probe: " + whole + ";"}
	for _, arguments := range []string{"", "<any>", "<any, any>"} {
		if last > 0 {
			sources = append(
				sources,
				fmt.Sprintf("%sexport declare let probe: %s%s;\nprobe.%s;", prefix, strings.Join(names[:last], "."), arguments, names[last]),
			)
		}
	}
	return sources
}

package testfiles

import (
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sextant/internal/syntax"
	"sextant/internal/text"
)

// runnerGlobs are the files that Vitest or Jest collects, relative to the folder of its configuration.
type runnerGlobs struct {
	// include is nil if the runner uses its defaults, or computes its patterns.
	include, exclude []string
}

// byJavaScriptRunner consults the nearest configuration that names its test files.
func (c *Classifier) byJavaScriptRunner(file string) Verdict {
	if !slices.Contains(javaScript, filepath.Ext(file)) {
		return Undecided
	}
	root := c.folders.Of(file)
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		cached, known := c.runnerGlobs.Load(dir)
		if !known {
			cached = readRunnerGlobs(dir)
			c.runnerGlobs.Store(dir, cached)
		}
		globs := cached.(runnerGlobs)
		matches := func(glob string) bool { return matchesGlob(glob, text.Relative(dir, file)) }
		switch {
		case slices.ContainsFunc(globs.exclude, matches):
			return Excluded
		case slices.ContainsFunc(globs.include, matches):
			return Collected
		case globs.include != nil:
			return NotCollected
		case dir == root || dir == filepath.Dir(dir):
			return Undecided
		}
	}
}

var extendedGlob = regexp.MustCompile(`([?@+]?)\(([^()]*)\)`)

// matchesGlob also accepts the common extended globs, such as ?(c|m), and a glob that names a folder above the file.
func matchesGlob(glob, relative string) bool {
	glob = extendedGlob.ReplaceAllStringFunc(glob, func(group string) string {
		parts := extendedGlob.FindStringSubmatch(group)
		choices := strings.ReplaceAll(parts[2], "|", ",")
		if parts[1] == "?" {
			choices += ","
		}
		return "{" + choices + "}"
	})
	glob = path.Clean(strings.TrimPrefix(glob, "<rootDir>/"))
	return doublestar.MatchUnvalidated(glob, relative) || doublestar.MatchUnvalidated(glob+"/**", relative)
}

// readRunnerGlobs reads only literal lists, since a configuration that computes them would have to be run.
func readRunnerGlobs(dir string) runnerGlobs {
	var globs runnerGlobs
	for _, name := range []string{"package.json", "jest.config.json"} {
		var settings struct {
			TestMatch []string
			Jest      struct{ TestMatch []string }
		}
		document, err := text.ReadFile(filepath.Join(dir, name), "")
		if err == nil && json.Unmarshal([]byte(document.Text), &settings) == nil {
			globs.include = slices.Concat(globs.include, settings.TestMatch, settings.Jest.TestMatch)
		}
	}
	if jest := readConfig(dir, "jest"); jest != nil {
		include, isLiteral := jest.list(jest.property("testMatch"))
		if isLiteral && jest.property("projects") < 0 && jest.property("rootDir") < 0 {
			globs.include = append(globs.include, include...)
		}
	}
	for _, tool := range []string{"vitest", "vite"} {
		vitest := readConfig(dir, tool)
		if vitest == nil {
			continue
		}
		test := vitest.property("test")
		hasOption := func(name string) bool { return vitest.member(test, name) >= 0 }
		if slices.ContainsFunc([]string{"projects", "workspace", "root", "dir"}, hasOption) {
			break
		}
		if include, isLiteral := vitest.list(vitest.member(test, "include")); isLiteral {
			globs.include = append(globs.include, include...)
		}
		globs.exclude, _ = vitest.list(vitest.member(test, "exclude"))
		break // Vitest reads Vite's file only if it has none of its own.
	}
	// The negations of an include list are exclusions.
	for _, glob := range globs.include {
		if negated, found := strings.CutPrefix(glob, "!"); found {
			globs.exclude = append(globs.exclude, negated)
		}
	}
	return globs
}

// A config is a configuration file written in JavaScript or TypeScript.
type config struct {
	source string
	*syntax.File
}

func readConfig(dir, tool string) *config {
	for _, extension := range javaScript {
		if document, err := text.ReadFile(filepath.Join(dir, tool+".config"+extension), ""); err == nil {
			return &config{document.Text, syntax.TypeScript.Scan(document.Text)}
		}
	}
	return nil
}

// property returns the offset of the value of the only property with a name, or -1.
func (c *config) property(name string) int {
	values := c.values(name)
	if len(values) != 1 {
		return -1
	}
	return values[0]
}

// member returns the offset of a property's value in the object literal at an offset, or -1.
func (c *config) member(object int, name string) int {
	for _, value := range c.values(name) {
		if object >= 0 && syntax.Enclosing(c.Masked, value) == object {
			return value
		}
	}
	return -1
}

func (c *config) values(name string) []int {
	var offsets []int
	for _, key := range text.WordOffsets(c.Masked, name) {
		if rest, isKey := strings.CutPrefix(strings.TrimLeft(c.Masked[key+len(name):], " \t"), ":"); isKey {
			offsets = append(offsets, len(c.Masked)-len(strings.TrimLeft(rest, " \t\r\n")))
		}
	}
	return offsets
}

// list returns the strings in the array literal at an offset, and whether it holds nothing else.
func (c *config) list(array int) (items []string, isLiteral bool) {
	if array < 0 || !strings.HasPrefix(c.Masked[array:], "[") {
		return nil, false
	}
	end := syntax.Until(c.Masked, array+1, "")
	for _, span := range c.Spans {
		if span.Kind == syntax.String && span.End-span.Start > 2 && syntax.Enclosing(c.Masked, span.Start) == array {
			items = append(items, c.source[span.Start+1:span.End-1])
		}
	}
	return items, strings.Trim(c.MaskedLiterals[array+1:end], "\", \t\r\n") == ""
}

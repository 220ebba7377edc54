package typescript

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
)

// untyped returns the sources of which the server checks only the syntax.
func (c *configCache) untyped(engine *generic.Engine) []string {
	withDirective := map[string]bool{}
	for _, path := range slices.Concat(engine.SourcesContaining("nocheck"), engine.SourcesContaining("check")) {
		withDirective[path] = true
	}
	return slices.DeleteFunc(engine.Sources(), func(path string) bool {
		var code generic.MaskedDocument
		if withDirective[path] || isComponent(path) {
			code, _ = engine.ReadMasked(path) // A file that cannot be read has a gap of its own.
		}
		return c.isChecked(path, code)
	})
}

func (c *configCache) isUntyped(file generic.Use) bool { return !c.isChecked(file.Path, file.Code) }

var checkDirective = regexp.MustCompile(`(?m)^\W*///?\s*@ts-(no)?check\b`)

// isChecked lets the last directive above a file's code decide, and otherwise its configuration.
func (c *configCache) isChecked(path string, code generic.MaskedDocument) bool {
	if code.Document != nil {
		directives := checkDirective.FindAllStringSubmatch(code.Text[:skipSpace(code.Masked, 0)], -1)
		if directives != nil {
			return directives[len(directives)-1][1] == ""
		}
	}
	if isComponent(path) && code.Document != nil && !typeScriptTag.MatchString(code.Text) {
		return !strings.Contains(code.Text, "<script") || c.checksJavaScript(path)
	}
	return !isJavaScript(path) || c.checksJavaScript(path)
}

package typescript

import (
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/lang"
)

var (
	// handlerAttribute matches a line up to a place in an attribute such as onclick.
	handlerAttribute = regexp.MustCompile(`(?i)\son[a-z]+\s*=\s*("[^"]*|'[^']*)$`)
	moduleStatement  = regexp.MustCompile(`^(import|export)\s`)
)

// embeddedUse accepts the occurrences in the code of pages and components that no engine reads.
func embeddedUse(_ lang.Symbol, occurrence lang.Occurrence) string {
	before := occurrence.Document.Text[:occurrence.Offset]
	suffix := strings.ToLower(filepath.Ext(occurrence.Path))
	isCode := false
	switch suffix {
	case ".html", ".htm", ".xhtml":
		isCode = inScript(before) || handlerAttribute.MatchString(occurrence.Before())
	case ".astro":
		inFrontMatter := strings.HasPrefix(strings.TrimSpace(before), "---") && strings.Count("\n"+before, "\n---") == 1
		isCode = inFrontMatter || inScript(before) || inJSX(before)
	case ".marko", ".riot", ".gjs", ".gts":
		isCode = true
	case ".mdx":
		paragraphs := strings.Split(strings.ReplaceAll(before, "\r", ""), "\n\n")
		inFence := strings.Count("\n"+before, "\n```")%2 == 1
		isCode = !inFence && (moduleStatement.MatchString(strings.TrimLeft(paragraphs[len(paragraphs)-1], "\n")) || inJSX(before))
	}
	if !isCode {
		return ""
	}
	return "code in " + suffix + " files is not analysed"
}

func inScript(before string) bool {
	before = strings.ToLower(before)
	open := strings.LastIndex(before, "<script")
	return open > strings.LastIndex(before, "</script") && strings.Contains(before[open:], ">")
}

// inJSX reports whether what follows some markup is a component's name, or is in an expression.
func inJSX(before string) bool {
	tag := strings.TrimRightFunc(before, inPath)
	return strings.HasSuffix(tag, "<") || strings.HasSuffix(tag, "</") || strings.Count(before, "{") > strings.Count(before, "}")
}

package java

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

const (
	formatterPrefix = prefix + "formatter."
	importPrefix    = "org.eclipse.jdt.ui."
)

// formatSettings returns the project's own for a file. Without any, they keep its indentation, line breaks and comments.
func (e *engine) formatSettings(path, source string) map[string]string {
	settings := build.Preferences(e.options.Folders().Of(path), path, "org.eclipse.jdt.core", formatterPrefix)
	if len(settings) > 0 {
		return settings
	}
	code := syntax.Java.Mask(source)
	character, size := "space", "4"
	if step := indentStep(code); strings.Contains(step, "\t") {
		character = "tab"
	} else if step != "" {
		size = strconv.Itoa(len(step))
	}
	cases := firstCase.FindStringSubmatch(code)
	for key, value := range map[string]string{
		"tabulation.char": character, "tabulation.size": size, "indentation.size": size, "lineSplit": "120", "join_wrapped_lines": "false",
		// A line break is kept only where the formatter may make one. 16 allows that where it is needed.
		"alignment_for_assignment": "16", "insert_new_line_after_label": "insert",
		"indent_switchstatements_compare_to_switch": strconv.FormatBool(cases == nil || cases[1] != cases[2]),
		"comment.format_javadoc_comments":           "false", "comment.format_block_comments": "false", "comment.format_line_comments": "false",
		"insert_space_after_opening_brace_in_array_initializer":  "do not insert",
		"insert_space_before_closing_brace_in_array_initializer": "do not insert",
	} {
		settings[formatterPrefix+key] = value
	}
	bodies := strings.Fields(`annotation_declaration anonymous_type_declaration enum_constant_declaration enum_declaration
		lambda_body_block method_body record_constructor record_declaration type_declaration`)
	for _, body := range bodies {
		settings[formatterPrefix+"keep_"+body+"_on_one_line"] = "one_line_preserve"
	}
	for _, body := range strings.Fields("code_block if_then_body_block loop_body_block") {
		settings[formatterPrefix+"keep_"+body+"_on_one_line"] = "one_line_if_empty"
	}
	return settings
}

var firstCase = regexp.MustCompile(`(?m)^([ \t]*)switch\b.*\{\s*\n([ \t]*)case\b`)

// indentStep returns the commonest step by which a line is indented after an opening brace.
func indentStep(code string) string {
	counts := map[string]int{}
	previous := ""
	for line := range strings.Lines(code) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		step, deeper := strings.CutPrefix(text.Indentation(line), text.Indentation(previous))
		if deeper && step != "" &&
			strings.HasSuffix(strings.TrimSpace(previous), "{") {
			counts[step]++
		}
		previous = line
	}
	if len(counts) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
}

// importSettings returns the project's own for a file, or else Eclipse's defaults.
func (e *engine) importSettings(path string) (settings map[string]string, own bool) {
	settings = map[string]string{
		importPrefix + "importorder":             "java;javax;org;com;",
		importPrefix + "ondemandthreshold":       "99",
		importPrefix + "staticondemandthreshold": "99",
	}
	declared := build.Preferences(e.options.Folders().Of(path), path, "org.eclipse.jdt.ui", slices.Collect(maps.Keys(settings))...)
	maps.Copy(settings, declared)
	return settings, len(declared) > 0
}

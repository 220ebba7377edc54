// Package plain writes JSON values as short text for a model to read.
//
// It knows no tool. It goes by the names of fields, which mean the same in every result: rows are grouped under their
// path and enclosingElement, and what all rows share is said once.
package plain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sextant/tools/internal/ordered"
)

// Encode converts a JSON text. It leaves out the fields of an object whose values the reader knows.
func Encode(source []byte, known map[string]string) (string, error) {
	value, err := ordered.Decode(source)
	if err != nil {
		return "", err
	}
	var w writer
	switch value := value.(type) {
	case ordered.Object:
		w.result(slices.DeleteFunc(value, func(f ordered.Field) bool { return f.Value == known[f.Key] }))
	case []any:
		w.list(0, "items", value)
	default:
		return scalar(value), nil
	}
	return strings.TrimSuffix(w.String(), "\n"), nil
}

type writer struct {
	strings.Builder
	hasRows bool
}

func (w *writer) line(depth int, content string) {
	w.WriteString(strings.Repeat(" ", depth) + content + "\n")
}

// result puts the short facts first, so that no text of the user's can come before them and pass for them.
func (w *writer) result(fields ordered.Object) {
	fields = withoutEchoes(fields)
	var facts []string
	var rest ordered.Object
	for _, f := range fields {
		items, isList := f.Value.([]any)
		switch {
		case slices.Contains(tallies, f.Key):
		case isList && len(items) == 0:
			facts = append(facts, f.Key+"=none")
		case ordered.IsCompound(f.Value) || !isWord(f.Value):
			rest = append(rest, f)
		case f.Value == false && slices.Contains(seldomTrue, f.Key):
		case f.Value != nil && f.Value != "":
			facts = append(facts, f.Key+"="+scalar(f.Value))
		}
	}
	if facts != nil {
		w.line(0, strings.Join(facts, " "))
	}
	w.below(0, rest)
}

// withoutEchoes drops the count and the gaps that only say again which possible uses there are, if all are listed.
func withoutEchoes(fields ordered.Object) ordered.Object {
	result := &row{fields: fields}
	uses, _ := fieldOf[[]any](result, "possibleUses")
	if result.get("possibleUseCount") != strconv.Itoa(len(uses)) {
		return fields
	}
	result.drop("possibleUseCount")
	rowOf := func(item any) *row {
		fields, _ := item.(ordered.Object)
		return &row{fields: fields}
	}
	gaps, _ := fieldOf[[]any](result, "gaps")
	gaps = slices.DeleteFunc(gaps, func(gap any) bool {
		return slices.ContainsFunc(uses, func(use any) bool {
			isSameFile := rowOf(use).get("path") == rowOf(gap).get("path")
			return isSameFile && strings.HasPrefix(rowOf(gap).get("reason"), rowOf(use).get("reason")+" (line ")
		})
	})
	result.set("gaps", gaps)
	return slices.DeleteFunc(result.fields, func(f ordered.Field) bool { return f.Key == "gaps" && len(gaps) == 0 })
}

// tallies only count what the rows show, or what was ruled out.
var tallies = []string{"byKind", "unrelatedCount"}

// seldomTrue are the flags of a result that are written only if they are set.
var seldomTrue = []string{"truncated", "binary", "selectedTextTruncated"}

// below writes fields that need lines of their own.
func (w *writer) below(depth int, fields ordered.Object) {
	for _, f := range fields {
		switch value := f.Value.(type) {
		case []any:
			w.list(depth, f.Key, value)
		case ordered.Object:
			w.row(depth, f.Key, newRow(value))
		case string:
			w.text(depth, f.Key, value)
		}
	}
}

// text fences code and output, and leaves their lines as they are, so that they can be copied into an edit.
func (w *writer) text(depth int, key, content string) {
	if key != "source" && (!isMultiline(content) || slices.Contains(proseKeys, key)) {
		w.prose(depth, key+": "+content)
		return
	}
	fence := "```"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	w.line(0, fence+key)
	w.line(0, strings.TrimSuffix(content, "\n"))
	w.line(0, fence)
}

// proseKeys are the fields whose further lines are indented.
var proseKeys = []string{"message", "reason", "hint", "note", "error", "exception", "documentation", "trace"}

func (w *writer) prose(depth int, content string) {
	for i, line := range strings.FieldsFunc(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		w.line(depth+2*min(i, 1), line)
	}
}

func isMultiline(content string) bool { return strings.ContainsAny(content, "\n\r") }

func scalar(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	case nil:
		return ""
	default:
		return fmt.Sprint(value)
	}
}

// isWord reports whether a scalar can stand among others that spaces separate. Those in a parameter list do no harm.
func isWord(value any) bool {
	return !strings.ContainsFunc(strings.ReplaceAll(scalar(value), ", ", ""), unicode.IsSpace) &&
		(!strings.Contains(scalar(value), " ") || strings.HasSuffix(scalar(value), ")"))
}

// oneLine quotes a name that has a line end or the like in it.
func oneLine(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

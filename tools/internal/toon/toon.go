// Package toon writes JSON values in Token-Oriented Object Notation, version 4,
// which names the fields of a list's items once instead of in each.
package toon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/tools/internal/ordered"
)

// Options choose among the forms that the notation allows. The zero value gives the usual one.
type Options struct {
	// Delimiter is a comma, a tab or a bar.
	Delimiter  string
	IndentSize int
}

type encoder struct {
	Options
	lines []string
}

// Encode converts a JSON text.
func Encode(source []byte, options Options) (string, error) {
	value, err := ordered.Decode(source)
	if err != nil {
		return "", err
	}
	e := &encoder{Options: Options{Delimiter: cmp.Or(options.Delimiter, ","), IndentSize: cmp.Or(options.IndentSize, 2)}}
	switch value := value.(type) {
	case ordered.Object:
		if !e.keyedTable("", value, 0) {
			e.fields(value, 0)
		}
	case []any:
		if len(value) == 0 {
			return "[]", nil
		}
		e.array("", value, 0, true)
	default:
		return e.primitive(value), nil
	}
	return strings.Join(e.lines, "\n"), nil
}

func (e *encoder) margin(depth int) string { return strings.Repeat(" ", depth*e.IndentSize) }

func (e *encoder) line(depth int, content string) {
	e.lines = append(e.lines, e.margin(depth)+content)
}

func (e *encoder) fields(fields ordered.Object, depth int) {
	for _, f := range fields {
		key := formatKey(f.Key)
		switch value := f.Value.(type) {
		case ordered.Object:
			if !e.keyedTable(key, value, depth) {
				e.line(depth, key+":")
				e.fields(value, depth+1)
			}
		case []any:
			if len(value) == 0 {
				e.line(depth, key+": []")
			} else {
				e.array(key, value, depth, true)
			}
		default:
			e.line(depth, key+": "+e.primitive(value))
		}
	}
}

// keyedTable writes an object as a table, if it has several values of one shape.
func (e *encoder) keyedTable(key string, entries ordered.Object, depth int) bool {
	if len(entries) < 2 {
		return false
	}
	columns := columnsOf(entries.Values())
	if columns == nil {
		return false
	}
	e.line(depth, key+e.length(len(entries), ":")+e.header(columns)+":")
	for _, entry := range entries {
		e.line(depth+1, formatKey(entry.Key)+": "+e.row(cellsOf(entry.Value, columns)))
	}
	return true
}

// array writes items on one line, as a table or as a list. An array that is itself an item is never a table.
func (e *encoder) array(prefix string, items []any, depth int, mayBeTable bool) {
	prefix += e.length(len(items), "")
	if !slices.ContainsFunc(items, ordered.IsCompound) {
		e.line(depth, strings.TrimSuffix(prefix+": "+e.row(items), " "))
		return
	}
	columns := columnsOf(items)
	if columns != nil && mayBeTable {
		e.line(depth, prefix+e.header(columns)+":")
		for _, item := range items {
			e.line(depth+1, e.row(cellsOf(item, columns)))
		}
		return
	}
	e.line(depth, prefix+":")
	for _, item := range items {
		e.item(item, depth+1)
	}
}

func (e *encoder) item(item any, depth int) {
	switch item := item.(type) {
	case ordered.Object:
		if len(item) == 0 {
			e.line(depth, "-")
			return
		}
		// The first field shares the hyphen's line.
		first := len(e.lines)
		e.fields(item, depth+1)
		e.lines[first] = e.margin(depth) + "- " + strings.TrimPrefix(e.lines[first], e.margin(depth+1))
	case []any:
		e.array("- ", item, depth, false)
	default:
		e.line(depth, "- "+e.primitive(item))
	}
}

func (e *encoder) length(count int, mark string) string {
	return fmt.Sprintf("[%d%s%s]", count, mark, strings.TrimPrefix(e.Delimiter, ","))
}

func (e *encoder) header(columns []column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = formatKey(c.key)
		if c.inner != nil {
			names[i] += e.header(c.inner)
		}
	}
	return "{" + strings.Join(names, e.Delimiter) + "}"
}

func (e *encoder) row(values []any) string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = e.primitive(value)
	}
	return strings.Join(cells, e.Delimiter)
}

var (
	bareKey = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)
	// needsQuotes matches a string that would parse as another type of value, or as structure.
	needsQuotes = regexp.MustCompile(
		`^(?:|true|false|null|[+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$|^[-#\s\pZ\x{FEFF}]|[\s\pZ\x{FEFF}]$|[:"\\\[\]{}\x00-\x1f]`,
	)
	escapes = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}
)

func (e *encoder) primitive(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case json.Number:
		return formatNumber(value)
	case string:
		if needsQuotes.MatchString(value) || strings.Contains(value, e.Delimiter) {
			return quote(value)
		}
		return value
	default:
		return fmt.Sprint(value)
	}
}

// formatNumber keeps every digit of an integer, and an exponent only where the digits would be too many.
func formatNumber(number json.Number) string {
	value, err := number.Float64()
	size := math.Abs(value)
	switch {
	case size == 0:
		return "0"
	case err != nil || !strings.ContainsAny(string(number), ".eE") || size < 1e-6 || size >= 1e21:
		return string(number)
	default:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
}

func formatKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return quote(key)
}

func quote(content string) string {
	var quoted strings.Builder
	for _, r := range content {
		switch {
		case escapes[r] != "":
			quoted.WriteString(escapes[r])
		case r < ' ':
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

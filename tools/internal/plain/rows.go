package plain

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/text"
	"sextant/tools/internal/ordered"
)

// A row is an item of a list, with the fields that are still to be written.
type row struct {
	fields ordered.Object
	// nesting is how far it is indented below the rows before it.
	nesting int
}

const maxNesting = 50

var (
	// bareKeys are written without their names, before the other fields.
	bareKeys = []string{
		"enclosingElement", "severity", "status", "change", "kind", "tag", "code", "symbol", "element", "test", "name", "label",
		"annotations",
	}
	// tailKeys are written last, after a colon.
	tailKeys = []string{"message", "reason", "signature", "text", "value"}
	// usualKinds go without saying.
	usualKinds = []any{"reference", "read"}
)

// newRow drops the fields that are empty, or that another field implies.
func newRow(fields ordered.Object) *row {
	r := &row{fields: slices.DeleteFunc(slices.Clone(fields), func(f ordered.Field) bool {
		items, isList := f.Value.([]any)
		return f.Value == nil || f.Value == "" || f.Value == false || isList && len(items) == 0 ||
			f.Key == "kind" && !ordered.IsCompound(f.Value) && slices.Contains(usualKinds, f.Value)
	})}
	if r.get("signature") != "" {
		r.drop("kind")
	}
	name := r.get("name")
	if name != "" && r.get("path") == "" && strings.Contains(r.get("signature"), name) {
		r.drop("symbol", "name")
	}
	if strings.Contains(r.get("symbol"), name) {
		r.drop("name")
	}
	if r.get("element") == r.get("path") {
		r.drop("element")
	}
	if r.get("text") != "" && r.get("message") == "" {
		r.drop("column")
	}
	if r.get("endLine") == r.get("line") {
		r.drop("endLine")
	}
	if depth, err := strconv.Atoi(r.get("depth")); err == nil && r.get("parent") == "" {
		r.nesting = min(max(depth, 0), maxNesting)
		r.drop("depth")
	}
	return r
}

// get returns a scalar field as text, or "".
func (r *row) get(key string) string {
	value, _ := r.fields.Get(key)
	if ordered.IsCompound(value) {
		return ""
	}
	return scalar(value)
}

// drop removes scalar fields.
func (r *row) drop(keys ...string) {
	r.fields = slices.DeleteFunc(r.fields, func(f ordered.Field) bool {
		return slices.Contains(keys, f.Key) && !ordered.IsCompound(f.Value)
	})
}

func (r *row) take(key string) string {
	value := r.get(key)
	r.drop(key)
	return value
}

func (r *row) set(key string, value any) {
	if at := slices.IndexFunc(r.fields, func(f ordered.Field) bool { return f.Key == key }); at >= 0 {
		r.fields[at].Value = value
	} else {
		r.fields = append(r.fields, ordered.Field{Key: key, Value: value})
	}
}

// equalBesides reports whether two rows differ at most in some fields.
func (r *row) equalBesides(other *row, keys ...string) bool {
	a := row{fields: slices.Clone(r.fields)}
	b := row{fields: slices.Clone(other.fields)}
	a.drop(keys...)
	b.drop(keys...)
	return reflect.DeepEqual(a.fields, b.fields)
}

// place takes the path and the position, as path:line:column or line-endLine.
func (r *row) place() string {
	place := strings.Join(present(oneLine(r.take("path")), r.take("line"), r.take("column")), ":")
	if end := r.take("endLine"); end != "" {
		place += "-" + end
	}
	return place
}

func (r *row) count() string {
	count := r.take("count")
	switch {
	case count == "":
		return ""
	case r.get("fileCount") != "":
		files, _ := strconv.Atoi(r.take("fileCount"))
		return "(" + count + " in " + text.Count(files, "file") + ")"
	}
	return "(" + count + ")"
}

// row writes one line, and below it the fields that do not fit there. The label may be empty.
func (w *writer) row(depth int, label string, r *row) {
	line := r.head(label)
	if label != "" && line == label {
		line += ":"
	}
	if line != "" || len(r.fields) == 0 {
		w.prose(depth, cmp.Or(line, "-"))
	}
	w.below(depth+1, r.fields)
}

// head takes from a row what fits on one line.
func (r *row) head(label string) string {
	words := []string{label, r.place()}
	for _, key := range bareKeys {
		words = append(words, oneLine(r.take(key)))
		if items, isList := fieldOf[[]any](r, key); isList && !slices.ContainsFunc(items, ordered.IsCompound) {
			unsaid := slices.DeleteFunc(items, func(item any) bool { return strings.Contains(r.get("signature"), scalar(item)) })
			words = append(words, joined(unsaid, " "))
			r.fields = slices.DeleteFunc(r.fields, func(f ordered.Field) bool { return f.Key == key })
		}
	}
	words = append(words, r.count())
	var tail []string
	for _, key := range tailKeys {
		if !isMultiline(r.get(key)) || slices.Contains(proseKeys, key) {
			tail = append(tail, r.take(key))
		}
	}
	r.fields = slices.DeleteFunc(r.fields, func(f ordered.Field) bool {
		fits := !ordered.IsCompound(f.Value) && isWord(f.Value) && f.Key != "source"
		if f.Value == true {
			words = append(words, f.Key)
		} else if fits {
			words = append(words, f.Key+"="+scalar(f.Value))
		}
		return fits
	})
	return strings.Join(present(strings.Join(present(words...), " "), strings.Join(present(tail...), " | ")), ": ")
}

func fieldOf[T any](r *row, key string) (T, bool) {
	value, _ := r.fields.Get(key)
	typed, ok := value.(T)
	return typed, ok
}

func present(words ...string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

func joined(scalars []any, separator string) string {
	words := make([]string, len(scalars))
	for i, item := range scalars {
		words[i] = oneLine(scalar(item))
	}
	return strings.Join(words, separator)
}

package prefs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"
)

// patch writes the values of next that differ from the document's into its
// syntax tree, and returns the file's new bytes. Everything else, comments and
// layout included, stays as it was typed.
func (d *document) patch(next Settings) ([]byte, error) {
	root, _ := d.tree.Value.(*hujson.Object)
	before := d.settings.keys()
	for i, k := range next.keys() {
		isNewFile := k.name == "version" && len(root.Members) == 0
		if !isNewFile && reflect.DeepEqual(k.field, before[i].field) {
			continue
		}
		wanted, err := toSyntax(k.field)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", k.name, err)
		}
		setMember(root, k.name, wanted)
	}
	return d.style.encode(d.tree.Pack())
}

func toSyntax(field any) (hujson.Value, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(field); err != nil {
		return hujson.Value{}, err
	}
	plain := bytes.TrimSpace(buffer.Bytes())
	if string(plain) == "null" {
		// A null would be read back as the default, which need not be empty.
		plain = []byte("[]")
		if reflect.TypeOf(field).Elem().Kind() == reflect.Map {
			plain = []byte("{}")
		}
	}
	value, err := hujson.Parse(plain)
	value.Format()
	value.AfterExtra = nil
	return value, err
}

func setMember(object *hujson.Object, name string, wanted hujson.Value) {
	for i := range object.Members {
		if nameOf(object.Members[i]) == name {
			merge(&object.Members[i].Value, wanted)
			return
		}
	}
	member := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: wanted.Value},
	}
	members(object).add(member)
}

// merge makes value equal to wanted. It goes into lists and objects so that
// the comments on the entries that stay are kept.
func merge(value *hujson.Value, wanted hujson.Value) {
	switch current := value.Value.(type) {
	case *hujson.Array:
		if list, ok := wanted.Value.(*hujson.Array); ok {
			mergeList(current, list)
			return
		}
	case *hujson.Object:
		if object, ok := wanted.Value.(*hujson.Object); ok {
			mergeObject(current, object)
			return
		}
	}
	value.Value = wanted.Value
}

func mergeList(list, wanted *hujson.Array) {
	// The entries that already match, in order, stay. The rest are added.
	kept := 0
	for kept < len(list.Elements) {
		if kept < len(wanted.Elements) && sameValue(list.Elements[kept], wanted.Elements[kept]) {
			kept++
		} else {
			elements(list).remove(kept)
		}
	}
	for _, element := range wanted.Elements[kept:] {
		elements(list).add(hujson.Value{Value: element.Value})
	}
}

func mergeObject(object, wanted *hujson.Object) {
	for i := len(object.Members) - 1; i >= 0; i-- {
		name := nameOf(object.Members[i])
		if !slices.ContainsFunc(wanted.Members, func(m hujson.ObjectMember) bool { return nameOf(m) == name }) {
			members(object).remove(i)
		}
	}
	for _, member := range wanted.Members {
		setMember(object, nameOf(member), member.Value)
	}
}

func sameValue(a, b hujson.Value) bool {
	var first, second any
	return json.Unmarshal(compact(a), &first) == nil && json.Unmarshal(compact(b), &second) == nil &&
		reflect.DeepEqual(first, second)
}

// sequence is what a list and an object have in common: entries with white
// space and comments around each, and more of those before the closing bracket.
type sequence[Entry any] struct {
	entries *[]Entry
	closing *hujson.Extra
	// around gives what precedes and what follows an entry.
	around func(*Entry) (before, after *hujson.Extra)
}

func elements(list *hujson.Array) sequence[hujson.Value] {
	return sequence[hujson.Value]{&list.Elements, &list.AfterExtra, func(v *hujson.Value) (_, _ *hujson.Extra) {
		return &v.BeforeExtra, &v.AfterExtra
	}}
}

func members(object *hujson.Object) sequence[hujson.ObjectMember] {
	return sequence[hujson.ObjectMember]{&object.Members, &object.AfterExtra, func(m *hujson.ObjectMember) (_, _ *hujson.Extra) {
		return &m.Name.BeforeExtra, &m.Value.AfterExtra
	}}
}

// add appends an entry, laid out like the one before it.
func (s sequence[Entry]) add(entry Entry) {
	before, after := s.around(&entry)
	// Comments before the closing bracket belong to what is already there.
	comments, closingIndent, multiline := cutLastLine(*s.closing)
	indent := slices.Concat(closingIndent, []byte("  "))
	if count := len(*s.entries); count > 0 {
		lastBefore, lastAfter := s.around(&(*s.entries)[count-1])
		if _, lastIndent, ok := cutLastLine(*lastBefore); ok {
			indent = lastIndent
		}
		if *lastAfter != nil {
			// The parser marks a trailing comma this way.
			*after = hujson.Extra{}
		}
		if !multiline {
			*before = hujson.Extra(" ")
		}
	}
	if multiline {
		*before = slices.Concat(comments, []byte("\n"), indent)
		*s.closing = slices.Concat([]byte("\n"), closingIndent)
	}
	*s.entries = append(*s.entries, entry)
}

// remove deletes an entry and leaves the comments near it, since there is no
// telling which of them were about it.
func (s sequence[Entry]) remove(index int) {
	before, after := s.around(&(*s.entries)[index])
	following := s.closing
	if index+1 < len(*s.entries) {
		following, _ = s.around(&(*s.entries)[index+1])
	}
	comments := slices.Concat(*before, *after)
	if !comments.IsStandard() {
		if lines, _, ok := cutLastLine(comments); ok && bytes.HasPrefix(*following, []byte("\n")) {
			comments = lines
		}
		*following = slices.Concat(comments, *following)
	} else if index == 0 && !bytes.Contains(*following, []byte("\n")) {
		*following = bytes.TrimLeft(*following, " ")
	}
	*s.entries = slices.Delete(*s.entries, index, index+1)
}

// cutLastLine splits off the indentation after the last line break. It fails
// where there is no line break, or where a comment follows it.
func cutLastLine(extra []byte) (lines, indent []byte, ok bool) {
	at := bytes.LastIndexByte(extra, '\n')
	if at < 0 || len(bytes.TrimSpace(extra[at:])) > 0 {
		return nil, nil, false
	}
	return extra[:at], extra[at+1:], true
}

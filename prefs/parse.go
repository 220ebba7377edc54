package prefs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// parseError is an error at one place in the file.
type parseError struct {
	line  int
	cause string
}

func mistakeAt(text []byte, offset int, format string, args ...any) *parseError {
	return &parseError{line: 1 + bytes.Count(text[:offset], []byte("\n")), cause: fmt.Sprintf(format, args...)}
}

// document is a file that parsed: its values, and its syntax for saving.
type document struct {
	settings Settings
	// unknown are the keys that Sextant does not read.
	unknown []parseError
	tree    hujson.Value
	style   style
}

func parse(data []byte) (*document, *parseError) {
	text, style, wrong := decodeText(data)
	if wrong != nil {
		return nil, wrong
	}
	// The parser wants every line comment to end in a line break.
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	if hujson.Extra(text).IsValid() {
		// Nothing but white space and comments means "all defaults".
		text = append(text, "{\n}\n"...)
	}
	tree, err := hujson.Parse(text)
	if err != nil {
		return nil, syntaxError(text, err)
	}
	object, ok := tree.Value.(*hujson.Object)
	if !ok {
		return nil, mistakeAt(text, tree.StartOffset, "the settings must be an object, between { and }")
	}
	if wrong := findDuplicate(text, &tree); wrong != nil {
		return nil, wrong
	}

	doc := &document{settings: Defaults(), tree: tree, style: style}
	keys := doc.settings.keys()
	for _, member := range object.Members {
		name := nameOf(member)
		index := slices.IndexFunc(keys, func(k key) bool { return k.name == name })
		if index < 0 {
			doc.unknown = append(doc.unknown, *mistakeAt(text, member.Name.StartOffset, "%s", describeUnknown(name, keys)))
		} else if err := keys[index].read(member.Value); err != nil {
			return nil, mistakeAt(text, member.Name.StartOffset, "%q %v", name, err)
		}
	}
	return doc, nil
}

// zeroFraction matches a whole number as a script that has only floats writes it.
var zeroFraction = regexp.MustCompile(`^(-?\d+)\.0+$`)

// read stores the value in the key's field. A null leaves the default there.
func (k key) read(value hujson.Value) error {
	if value.Value.Kind() == 'n' {
		return nil
	}
	plain := compact(value)
	if json.Unmarshal(zeroFraction.ReplaceAll(plain, []byte("$1")), k.field) != nil {
		return fmt.Errorf("must be %s, not %.60s", k.shape, plain)
	}
	if k.check == nil {
		return nil
	}
	return k.check()
}

// findDuplicate refuses a key that is given twice, since either might be meant.
func findDuplicate(text []byte, tree *hujson.Value) *parseError {
	for value := range tree.All() {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			continue
		}
		seen := map[string]bool{}
		for _, member := range object.Members {
			if seen[nameOf(member)] {
				return mistakeAt(text, member.Name.StartOffset, "%q is given twice; keep one", nameOf(member))
			}
			seen[nameOf(member)] = true
		}
	}
	return nil
}

func describeUnknown(name string, keys []key) string {
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	for _, k := range keys {
		if strings.EqualFold(strings.TrimSuffix(fold.Replace(name), "s"), strings.TrimSuffix(k.name, "s")) {
			return fmt.Sprintf("%q is not a setting and has no effect; the setting is spelled %q", name, k.name)
		}
	}
	return fmt.Sprintf("%q is not a setting and has no effect", name)
}

var parserMessage = regexp.MustCompile(`(?s)^hujson: line (\d+), column \d+: (.*)`)

// syntaxError takes the line out of the parser's message, which is the only place where the parser gives it, and adds
// the usual fix.
func syntaxError(text []byte, err error) *parseError {
	parts := parserMessage.FindStringSubmatch(err.Error())
	if parts == nil {
		return &parseError{line: 1, cause: err.Error()}
	}
	line, _ := strconv.Atoi(parts[1])
	line = min(line, bytes.Count(text, []byte("\n")))
	cause, _, _ := strings.Cut(parts[2], "\n")
	switch {
	case strings.Contains(cause, "unexpected EOF"):
		cause = "the file ends before a closing quote, ] or }"
	case strings.Contains(cause, "(expecting ','"):
		cause += "; a comma may be missing before it"
	case strings.Contains(cause, "invalid literal") && strings.Contains(cause, `\`):
		cause += `; write each backslash as \\`
	case strings.ContainsAny(cause, "“”‘’") || strings.Contains(cause, `'\''`):
		cause += `; use straight double quotes (")`
	}
	return &parseError{line: line, cause: cause}
}

func nameOf(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}

// compact returns the value as standard JSON with no white space.
func compact(value hujson.Value) []byte {
	value = value.Clone()
	value.Minimize()
	return value.Pack()
}

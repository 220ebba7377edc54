package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A format changes one server's entry in the text of a configuration, and no other character.
type format interface {
	// decode returns the servers, and those that are limited to a project. A text that does not parse has none.
	decode(content string) (top serverTable, byProject map[string]serverTable)
	// find returns where the entry's text is, or two zeros.
	find(content, name string) (start, end int, err error)
	// put adds or replaces the entry, and tells what else it had to make.
	put(content, name string, fields entry) (string, scaffold, error)
	// remove undoes put. What was made goes only if it is empty then.
	remove(content, name string, made scaffold) (string, error)
}

// A scaffold records what had to be created for an entry. Each value includes those before it.
type scaffold int

const (
	nothing scaffold = iota
	section
	document
	wholeFile
)

func lineEnd(content string) string {
	if strings.Contains(content, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// verbatim is a value that is already serialized.
type verbatim string

// spell writes a value on one line, as JSON or with " = " as TOML.
func spell(value any, assign string) string {
	var parts []string
	switch value := value.(type) {
	case entry:
		for _, f := range value {
			parts = append(parts, spell(f.name, assign)+assign+spell(f.value, assign))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case verbatim:
		return string(value)
	case []string:
		for _, item := range value {
			parts = append(parts, spell(item, assign))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It is plain data.
	return strings.TrimSpace(out.String())
}

// jsonFormat is JSON, with comments and trailing commas, that has its servers under this key.
type jsonFormat string

// An object is one in the text, with where its braces are.
type object struct {
	*hujson.Object
	start, end int
}

// parse returns no root for a text with nothing but comments, and no servers if that key is absent.
func (f jsonFormat) parse(content string) (root, servers object, err error) {
	source := []byte(strings.TrimSuffix(content, "\n") + "\n") // The parser wants a line comment to end in one.
	if hujson.Extra(source).IsValid() {
		return root, servers, nil
	}
	tree, err := hujson.Parse(source)
	if err != nil {
		return root, servers, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root = objectOf(tree)
	if root.Object == nil {
		return root, servers, errors.New("it does not contain a JSON object")
	}
	if at := root.index(string(f)); at >= 0 {
		servers = objectOf(root.Members[at].Value)
		if servers.Object == nil {
			err = fmt.Errorf("its %q is not an object", string(f))
		}
	}
	return root, servers, err
}

func objectOf(value hujson.Value) object {
	inner, _ := value.Value.(*hujson.Object)
	return object{inner, value.StartOffset, value.EndOffset}
}

// index gives the last member of a name, which is the one that clients read, or -1.
func (o object) index(name string) int {
	for i, member := range slices.Backward(o.membersOrNone()) {
		if literal, _ := member.Name.Value.(hujson.Literal); literal.String() == name {
			return i
		}
	}
	return -1
}

func (o object) membersOrNone() []hujson.ObjectMember {
	if o.Object == nil {
		return nil
	}
	return o.Members
}

// add puts a member first, where no comma has to be added to another. Its text gets the line break and indentation that precede it.
func (o object) add(content string, member func(lead string) string) string {
	following, comma, deeper := string(o.AfterExtra), "", "  "
	if len(o.Members) > 0 {
		following = string(o.Members[0].Name.BeforeExtra)
		comma = ","
		deeper = ""
	}
	lead := ""
	if at := strings.LastIndexByte(following, '\n'); at >= 0 {
		last := following[at+1:]
		lead = lineEnd(content) + last[:len(last)-len(strings.TrimLeft(last, " \t"))] + deeper
	}
	return content[:o.start+1] + lead + member(lead) + comma + content[o.start+1:]
}

// drop removes a member with its comma and its line break, and leaves the comments around it.
func (o object) drop(content string, index int) string {
	member := o.Members[index]
	start, end := member.Name.StartOffset, member.Value.EndOffset
	rest := content[end:]
	if comma := end + len(member.Value.AfterExtra); content[comma] == ',' {
		rest = content[end:comma] + content[comma+1:]
	} else if index > 0 {
		comma := start - len(member.Name.BeforeExtra) - 1
		content, start = content[:comma]+content[comma+1:], start-1
	}
	before := content[:start]
	if bare := strings.TrimRight(before, " \t"); strings.HasSuffix(bare, "\n") {
		// A line comment before it still needs its end.
		if member.Name.BeforeExtra.IsStandard() || strings.HasPrefix(strings.TrimLeft(rest, " \t\r"), "\n") {
			before = strings.TrimSuffix(strings.TrimSuffix(bare, "\n"), "\r")
		}
	}
	return before + rest
}

func (o object) empty() bool {
	return o.Object != nil && len(o.Members) == 0 && o.AfterExtra.IsStandard()
}

func (f jsonFormat) find(content, name string) (start, end int, err error) {
	_, servers, err := f.parse(content)
	if at := servers.index(name); at >= 0 {
		return servers.Members[at].Value.StartOffset, servers.Members[at].Value.EndOffset, nil
	}
	return 0, 0, err
}

func (f jsonFormat) put(content, name string, fields entry) (string, scaffold, error) {
	root, servers, err := f.parse(content)
	member := spell(name, "") + ": " + spell(fields, ": ")
	enclosed := func(lead string) string {
		if lead == "" {
			return spell(string(f), "") + ": {" + member + "}"
		}
		return spell(string(f), "") + ": {" + lead + strings.TrimLeft(lead, "\r\n") + member + lead + "}"
	}
	switch at, end := servers.index(name), lineEnd(content); {
	case err != nil:
		return "", nothing, err
	case root.Object == nil:
		return "{" + end + "  " + enclosed(end+"  ") + end + "}" + end + content, document, nil
	case servers.Object == nil:
		return root.add(content, enclosed), section, nil
	case at < 0:
		return servers.add(content, func(string) string { return member }), nothing, nil
	default:
		old := servers.Members[at].Value
		for _, own := range objectOf(old).membersOrNone() {
			if key := own.Name.Value.(hujson.Literal).String(); !slices.Contains(transportFields, key) {
				fields = append(slices.DeleteFunc(fields, func(f field) bool { return f.name == key }), field{
					key, verbatim(content[own.Value.StartOffset:own.Value.EndOffset]),
				})
			}
		}
		return content[:old.StartOffset] + spell(fields, ": ") + content[old.EndOffset:], nothing, nil
	}
}

func (f jsonFormat) remove(content, name string, made scaffold) (string, error) {
	root, servers, err := f.parse(content)
	if at := servers.index(name); at >= 0 {
		return f.remove(servers.drop(content, at), name, made)
	}
	switch {
	case err != nil:
		return "", err
	case made >= section && servers.empty():
		return f.remove(root.drop(content, root.index(string(f))), name, made)
	case made >= document && root.empty():
		return content[:root.start] + strings.TrimPrefix(content[root.end:], lineEnd(content)), nil
	}
	return content, nil
}

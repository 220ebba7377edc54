package xmltree

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Namespace is an XML namespace, with the prefix to use where a document does not declare it.
type Namespace struct{ URI, Prefix string }

// CheckText fails for a character that XML cannot hold in any form.
func CheckText(text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%.40q is not valid UTF-8", text)
	}
	for _, r := range text {
		if r < ' ' && !strings.ContainsRune("\t\n\r", r) || r == 0xFFFE || r == 0xFFFF {
			return fmt.Errorf("XML cannot contain the character %U", r)
		}
	}
	return nil
}

func (n *Node) escape(text string, inAttribute bool) string {
	all := n.document().escapesAll
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '&':
			out.WriteString("&amp;")
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '"' && inAttribute:
			out.WriteString("&quot;")
		case r == '\r' || inAttribute && r < ' ' || all && r > '~':
			fmt.Fprintf(&out, "&#%d;", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func qualified(prefix, local string) string { return strings.TrimPrefix(prefix+":"+local, ":") }

// prefixOf returns a prefix that stands for the namespace here. That of an attribute cannot be empty.
func (n *Node) prefixOf(space string, ofAttribute bool) (prefix string, declared bool) {
	if !ofAttribute && n.namespace("") == space {
		return "", true
	}
	for scope := n; scope != nil; scope = scope.Parent {
		for _, a := range scope.attributes {
			if a.Name.Space == "xmlns" && n.namespace(a.Name.Local) == space {
				return a.Name.Local, true
			}
		}
	}
	return "", false
}

// declare puts a missing namespace on the element itself, so that removing that leaves no trace.
func (n *Node) declare(space Namespace, ofAttribute bool) string {
	prefix, declared := n.prefixOf(space.URI, ofAttribute)
	if !declared {
		prefix = n.freePrefix(space)
		n.put(xml.Name{Space: "xmlns", Local: prefix}, space.URI)
	}
	return prefix
}

func (n *Node) freePrefix(space Namespace) string {
	prefix := space.Prefix
	for n.namespace(prefix) != "" {
		prefix += "_"
	}
	return prefix
}

// Qualify returns a name of a namespace as this element must spell it in a value.
func (n *Node) Qualify(space Namespace, local string) string {
	return qualified(n.declare(space, false), local)
}

// attribute matches one in a start tag, with the blanks before it.
var attribute = regexp.MustCompile(`(\s+[^\s=]+\s*=\s*)("[^"]*"|'[^']*')`)

func (n *Node) put(name xml.Name, value string) {
	spans := attribute.FindAllStringSubmatchIndex(n.open, -1)
	quoted := `"` + n.escape(value, true) + `"`
	if at := slices.IndexFunc(n.attributes, func(a xml.Attr) bool { return a.Name == name }); at < 0 {
		end := len("<" + qualified(n.prefix, n.Local))
		if spans != nil {
			end = spans[len(spans)-1][1]
		}
		n.open = n.open[:end] + " " + qualified(name.Space, name.Local) + "=" + quoted + n.open[end:]
		n.attributes = append(n.attributes, xml.Attr{Name: name, Value: value})
	} else if n.attributes[at].Value != value {
		n.open = n.open[:spans[at][4]] + quoted + n.open[spans[at][5]:]
		n.attributes[at].Value = value
	}
}

// Set gives an attribute with no namespace a value, or with "" removes it. It returns n.
func (n *Node) Set(name, value string) *Node { return n.SetIn(Namespace{}, name, value) }

// SetIn is Set for an attribute of a namespace.
func (n *Node) SetIn(space Namespace, name, value string) *Node {
	switch at := n.find(space.URI, name); {
	case at >= 0 && value == "":
		span := attribute.FindAllStringIndex(n.open, -1)[at]
		n.open = n.open[:span[0]] + n.open[span[1]:]
		n.attributes = slices.Delete(n.attributes, at, at+1)
	case at >= 0:
		n.put(n.attributes[at].Name, value)
	case value != "" && space.URI == "":
		n.put(xml.Name{Local: name}, value)
	case value != "":
		n.put(xml.Name{Space: n.declare(space, true), Local: name}, value)
	}
	return n
}

// SetText replaces the text inside, unless it says the same already. Elements and comments stay. It returns n.
func (n *Node) SetText(text string) *Node {
	if n.Text() != text {
		n.unfold()
		kept := slices.DeleteFunc(n.children, func(child *Node) bool { return child.value != "" })
		n.children = slices.Insert(kept, len(kept), &Node{Parent: n, open: n.escape(text, false), value: text})
	}
	return n
}

func (n *Node) unfold() {
	if n.end == "" {
		n.open = strings.TrimSuffix(n.open, "/>") + ">"
		n.end = "</" + qualified(n.prefix, n.Local) + ">"
	}
}

func (n *Node) isBlank() bool { return n.Local == "" && strings.TrimSpace(n.open) == "" }

// lead returns the line break and the indentation before an element, or "" if it shares its line.
func (n *Node) lead() string {
	if n.Parent.Parent == nil {
		return "\n"
	}
	if at := slices.Index(n.Parent.children, n); at > 0 && n.Parent.children[at-1].isBlank() {
		blank := n.Parent.children[at-1].open
		if line := strings.LastIndexByte(blank, '\n'); line >= 0 {
			return blank[line:]
		}
	}
	return ""
}

// leadInside is the lead that a new child gets.
func (n *Node) leadInside() string {
	if siblings := n.Elements(); siblings != nil {
		return siblings[len(siblings)-1].lead()
	} else if n.lead() == "" {
		return ""
	}
	step := "  "
	if outermost := n.document().Elements()[0].Elements(); outermost != nil {
		step = cmp.Or(strings.TrimPrefix(outermost[0].lead(), "\n"), step)
	}
	return n.lead() + step
}

// Add makes a child element, laid out like its siblings. It comes before the first that follows accepts, which may be nil.
func (n *Node) Add(space Namespace, local string, follows func(*Node) bool) *Node {
	lead, at := n.leadInside(), 0
	for i, child := range n.children {
		if child.Local != "" && follows != nil && follows(child) {
			break
		}
		// A comment on the line of the element before belongs to that.
		if child.Local != "" || i == at && !child.isBlank() ||
			i == at+1 && !child.isBlank() && !strings.Contains(n.children[at].open, "\n") {
			at = i + 1
		}
	}
	n.unfold()
	if len(n.children) == 0 && lead != "" {
		n.children = []*Node{{Parent: n, open: n.lead()}}
	}
	child := &Node{Space: space.URI, Local: local, Parent: n}
	prefix, declared := n.prefixOf(space.URI, false)
	child.prefix = prefix
	if !declared {
		child.prefix = n.freePrefix(space)
	}
	child.open = "<" + qualified(child.prefix, local) + "/>"
	if !declared {
		child.put(xml.Name{Space: "xmlns", Local: child.prefix}, space.URI)
	}
	n.children = slices.Insert(n.children, at, &Node{Parent: n, open: lead}, child)
	return child
}

// Remove undoes Add. The nil node, and one that is removed already, are left alone.
func (n *Node) Remove() {
	if n == nil {
		return
	}
	parent := n.Parent
	at := slices.Index(parent.children, n)
	if at < 0 {
		return
	}
	if lead := n.lead(); lead != "" {
		blank := parent.children[at-1]
		blank.open = strings.TrimSuffix(strings.TrimSuffix(blank.open, lead), "\r")
	}
	parent.children = slices.Delete(parent.children, at, at+1)
	if !slices.ContainsFunc(parent.children, func(child *Node) bool { return !child.isBlank() }) {
		parent.children = nil
		parent.open = strings.TrimSuffix(parent.open, ">") + "/>"
		parent.end = ""
	}
}

// Package xmltree is an XML document that can be changed in one place and keeps every other character: quotes, blanks,
// entities, comments and CDATA. Libraries rewrite all of those.
package xmltree

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
)

const maxDepth = 500

// Node is an element, or with no Local anything else: text, a comment, the declaration, or the document.
type Node struct {
	// Space is the namespace.
	Space, Local string
	Parent       *Node

	prefix     string
	attributes []xml.Attr
	children   []*Node
	// open is the text as written: of the start tag, or of all that is no element. end is the end tag, if there is one.
	open, end string
	// value is what text stands for.
	value string
	// escapesAll is set on a document whose encoding may lack a character.
	escapesAll bool
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)`)

// Encoding returns the one that a document declares, or "".
func Encoding(content string) string {
	if found := declaredEncoding.FindStringSubmatch(content); found != nil {
		return found[1]
	}
	return ""
}

// Parse takes text that is already decoded, and returns the root element.
func Parse(content string) (*Node, error) {
	encoding := strings.ToUpper(Encoding(content))
	document := &Node{escapesAll: encoding != "" && !strings.HasPrefix(encoding, "UTF")}
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	current, depth := document, 0
	for {
		start := decoder.InputOffset()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		line, _ := decoder.InputPos()
		node := &Node{Parent: current, open: content[start:decoder.InputOffset()]}
		switch token := token.(type) {
		case xml.StartElement:
			node.prefix = token.Name.Space
			node.Local = token.Name.Local
			node.attributes = token.Attr
			node.Space = node.namespace(node.prefix)
			depth++
			if depth > maxDepth {
				return nil, fmt.Errorf("line %d is over the limit of %d nested elements", line, maxDepth)
			}
			current.children = append(current.children, node)
			current = node
			continue
		case xml.EndElement:
			if token.Name.Space != current.prefix || token.Name.Local != current.Local {
				return nil, fmt.Errorf("line %d closes <%s>, which is not the open element", line, token.Name.Local)
			}
			current.end = node.open
			current = current.Parent
			depth--
			continue
		case xml.Directive:
			return nil, fmt.Errorf("line %d has a DOCTYPE, which could declare external entities", line)
		case xml.CharData:
			node.value = string(token)
		}
		current.children = append(current.children, node)
	}
	if roots := document.Elements(); current != document {
		return nil, fmt.Errorf("it ends before <%s> is closed", current.Local)
	} else if len(roots) != 1 {
		return nil, fmt.Errorf("it has %d root elements", len(roots))
	}
	return document.Elements()[0], nil
}

func (n *Node) document() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// Document returns the text of the whole document that the node is in.
func (n *Node) Document() string {
	var out strings.Builder
	n.document().write(&out)
	return out.String()
}

func (n *Node) write(out *strings.Builder) {
	out.WriteString(n.open)
	for _, child := range n.children {
		child.write(out)
	}
	out.WriteString(n.end)
}

func (n *Node) namespace(prefix string) string {
	for ; n != nil; n = n.Parent {
		for _, a := range n.attributes {
			if a.Name == (xml.Name{Space: "xmlns", Local: prefix}) || prefix == "" && a.Name == (xml.Name{Local: "xmlns"}) {
				return a.Value
			}
		}
	}
	return ""
}

// Elements returns the children that are elements. The nil node has none.
func (n *Node) Elements() (elements []*Node) {
	if n == nil {
		return nil
	}
	for _, child := range n.children {
		if child.Local != "" {
			elements = append(elements, child)
		}
	}
	return elements
}

// Named returns the child elements of a name.
func (n *Node) Named(space, local string) (elements []*Node) {
	for _, child := range n.Elements() {
		if child.Space == space && child.Local == local {
			elements = append(elements, child)
		}
	}
	return elements
}

// First returns the first of those, or nil.
func (n *Node) First(space, local string) *Node {
	if named := n.Named(space, local); named != nil {
		return named[0]
	}
	return nil
}

// All yields the element and those inside it, in the order of the text.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.visit(yield) }
}

func (n *Node) visit(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Elements() {
		if !child.visit(yield) {
			return false
		}
	}
	return true
}

// Get returns an attribute that has no namespace, or "". The nil node has none.
func (n *Node) Get(name string) string { return n.GetIn("", name) }

// GetIn returns an attribute, or "".
func (n *Node) GetIn(space, name string) string {
	if at := n.find(space, name); at >= 0 {
		return n.attributes[at].Value
	}
	return ""
}

func (n *Node) find(space, name string) int {
	if n != nil {
		for i, a := range n.attributes {
			if a.Name.Local == name && (a.Name.Space == "") == (space == "") && (space == "" || n.namespace(a.Name.Space) == space) {
				return i
			}
		}
	}
	return -1
}

// Attributes yields the names and the values, without regard to namespaces.
func (n *Node) Attributes() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, a := range n.attributes {
			if a.Name.Space != "xmlns" && !yield(a.Name.Local, a.Value) {
				return
			}
		}
	}
}

// Text returns the text directly inside. The nil node has none.
func (n *Node) Text() string {
	var out strings.Builder
	if n != nil {
		for _, child := range n.children {
			out.WriteString(child.value)
		}
	}
	return out.String()
}

// IsEmpty reports whether nothing is inside, not even a comment.
func (n *Node) IsEmpty() bool { return len(n.children) == 0 }

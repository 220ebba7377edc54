// Package bpmn reads and changes BPMN 2.0 models. It reads any vendor's, writes the dialect of jBPM,
// and keeps every character that a change does not concern. After an error, the model is not to be written.
package bpmn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"sextant/internal/bpmn/xmltree"
	"sextant/internal/fault"
)

type element = xmltree.Node

var (
	core     = xmltree.Namespace{URI: "http://www.omg.org/spec/BPMN/20100524/MODEL", Prefix: "bpmn2"}
	drawing  = xmltree.Namespace{URI: "http://www.omg.org/spec/BPMN/20100524/DI", Prefix: "bpmndi"}
	geometry = xmltree.Namespace{URI: "http://www.omg.org/spec/DD/20100524/DC", Prefix: "dc"}
	routing  = xmltree.Namespace{URI: "http://www.omg.org/spec/DD/20100524/DI", Prefix: "di"}
	drools   = xmltree.Namespace{URI: "http://www.jboss.org/drools", Prefix: "drools"}
	schema   = xmltree.Namespace{URI: "http://www.w3.org/2001/XMLSchema-instance", Prefix: "xsi"}
)

// Language is the one whose methods service tasks call.
const Language = "java"

// java is how jBPM names the language of scripts and conditions.
const java = "http://www.java.com/java"

// Model is one file.
type Model struct {
	root *element
	byID map[string]*element
	// Advice lists what the caller still has to fix after a change.
	Advice string
}

// Parse takes a file's decoded text.
func Parse(content string) (*Model, error) {
	root, err := xmltree.Parse(content)
	if err == nil && !is(root, "definitions") {
		err = fmt.Errorf("its root element is <%s>, not BPMN 2.0 definitions", root.Local)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "the file cannot be read as a model: %v", err).
			WithHint("Nothing was written. Correct the XML, or name another file.")
	}
	m := &Model{root: root, byID: map[string]*element{}}
	for e := range root.All() {
		// An extension's id is its own affair.
		if id := e.Get("id"); id != "" && (m.byID[id] == nil || e.Space == core.URI && m.byID[id].Space != core.URI) {
			m.byID[id] = e
		}
	}
	return m, nil
}

// New returns a model with one empty process.
func New(id, name, packageName string) (*Model, error) {
	declarations := ""
	for _, space := range []xmltree.Namespace{core, drawing, geometry, routing, drools, schema} {
		declarations += fmt.Sprintf("\n    xmlns:%s=%q", space.Prefix, space.URI)
	}
	m, err := Parse(`<?xml version="1.0" encoding="UTF-8"?>` + "\n<bpmn2:definitions" + declarations + "/>\n")
	if err != nil {
		return nil, err
	}
	process, err := m.create(m.root, "process", id)
	if err != nil {
		return nil, err
	}
	process.Set("name", name).SetIn(drools, "packageName", packageName).SetIn(drools, "version", "1").Set("isExecutable", "true")
	m.identify(m.root, "Definitions").Set("targetNamespace", drools.URI).Set("typeLanguage", "http://www.java.com/javaTypes")
	m.addPlane(process)
	return m, nil
}

// String returns the file's text.
func (m *Model) String() string { return m.root.Document() }

func is(e *element, kinds ...string) bool {
	return e != nil && e.Space == core.URI && slices.Contains(kinds, e.Local)
}

func child(e *element, kind string) *element      { return e.First(core.URI, kind) }
func children(e *element, kind string) []*element { return e.Named(core.URI, kind) }

func endsIn(e *element, ending string) bool {
	return e != nil && e.Space == core.URI && strings.HasSuffix(e.Local, ending)
}

func isSubprocess(e *element) bool { return is(e, "subProcess", "transaction", "adHocSubProcess") }

func isActivity(e *element) bool {
	return isSubprocess(e) || is(e, "task", "callActivity") || endsIn(e, "Task") && !strings.HasPrefix(e.Local, "global")
}

func isFlowNode(e *element) bool { return isActivity(e) || endsIn(e, "Event") || endsIn(e, "Gateway") }

func isData(e *element) bool { return is(e, "dataObject", "dataObjectReference", "dataStoreReference") }

// bare drops the prefix that a reference may have.
func bare(reference string) string {
	reference = strings.TrimSpace(reference)
	return reference[strings.LastIndexByte(reference, ':')+1:]
}

// at returns what a reference leads to, or nil.
func (m *Model) at(reference string) *element {
	if e := m.byID[reference]; e != nil {
		return e
	}
	return m.byID[bare(reference)]
}

// find returns the element of an id, which must be of the kind that what names.
func (m *Model) find(id, what string, fits func(*element) bool) (*element, error) {
	if e := m.byID[id]; fits(e) {
		return e, nil
	}
	var near []*element
	for e := range m.root.All() {
		if fits(e) && e.Get("id") != "" {
			near = append(near, e)
		}
	}
	distance := func(e *element) int {
		wanted := strings.ToLower(id[:min(len(id), 100)])
		return min(
			levenshtein.ComputeDistance(wanted, strings.ToLower(e.Get("id"))),
			levenshtein.ComputeDistance(wanted, strings.ToLower(e.Get("name"))),
		)
	}
	slices.SortStableFunc(near, func(a, b *element) int { return distance(a) - distance(b) })
	var candidates []string
	for _, e := range near[:min(len(near), 5)] {
		candidates = append(candidates, e.Get("id"))
	}
	return nil, fault.New(fault.NotFound, "no %s has the id %q", what, id).
		WithHint("Call bpmn2_get_process to list the ids.").
		WithCandidates(candidates)
}

func (m *Model) findKind(id, what string, kinds ...string) (*element, error) {
	return m.find(id, what, func(e *element) bool { return is(e, kinds...) })
}

// container returns the process or subprocess that an id stands for, and the lane if it names one. With no id, it is the first process.
func (m *Model) container(id string) (scope, lane *element, err error) {
	if id == "" {
		scope = child(m.root, "process")
		if scope == nil {
			err = fault.New(fault.NotFound, "the file has no process").WithHint("Call bpmn2_create_process to create a " +
				"file with a process.")
		}
		return scope, nil, err
	}
	scope, err = m.find(id, "process, subprocess or lane", func(e *element) bool {
		return is(e, "process", "lane") || isSubprocess(e)
	})
	if is(scope, "lane") {
		return scopeOf(scope), scope, nil
	}
	return scope, nil, err
}

// scopeOf returns the process or subprocess around an element, or nil.
func scopeOf(e *element) *element {
	for e = e.Parent; e != nil && !is(e, "process") && !isSubprocess(e); e = e.Parent { //nolint:revive // The loop's head does all.
	}
	return e
}

// order is the sequence that the schema demands of an element's children, as far as we add any. The empty name stands for the rest.
var order = []string{
	"import",
	"extension",
	"documentation",
	"extensionElements",
	"supportedInterfaceRef",
	"auditing",
	"monitoring",
	"categoryValueRef",
	"incoming",
	"outgoing",
	"partitionElement",
	"flowNodeRef",
	"ioSpecification",
	"ioBinding",
	"dataInput",
	"dataOutput",
	"inputSet",
	"outputSet",
	"property",
	"dataInputAssociation",
	"dataOutputAssociation",
	"itemDefinition",
	"signal",
	"laneSet",
	"",
	"textAnnotation",
	"supports",
	"BPMNDiagram",
	"relationship",
}

func rank(parent *element, kind string) int {
	switch {
	case kind == "association" || kind == "group":
		kind = "textAnnotation"
	case is(parent, "process") && (kind == "performer" || kind == "potentialOwner" || kind == "correlationSubscription"):
		kind = "supports"
	case !slices.Contains(order, kind):
		kind = ""
	}
	return slices.Index(order, kind)
}

func add(parent *element, kind string) *element {
	return parent.Add(core, kind, func(other *element) bool { return rank(parent, other.Local) > rank(parent, kind) })
}

// need returns the child of a kind, which it adds if there is none.
func need(parent *element, kind string) *element {
	if found := child(parent, kind); found != nil {
		return found
	}
	return add(parent, kind)
}

// XML allows more, but not every tool does.
var validID = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// create adds an element with an id, which by default is made from its kind.
func (m *Model) create(parent *element, kind, id string) (*element, error) {
	switch taken := m.byID[id]; {
	case id == "":
		return m.identify(add(parent, kind), strings.ToUpper(kind[:1])+kind[1:]+"_1"), nil
	case taken != nil:
		return nil, fault.New(fault.Conflict, "the id %s is already used by a <%s>", id, taken.Local).
			WithHint("Choose another id, or omit it to generate one.")
	case !validID.MatchString(id):
		return nil, fault.New(fault.InvalidArgument, "%q is not a valid id", id).
			WithHint("Use ASCII letters, digits, _, - and dots, and begin with a letter or _.")
	}
	m.byID[id] = add(parent, kind).Set("id", id)
	return m.byID[id], nil
}

// identify gives an element the id wanted, or the next that is free.
func (m *Model) identify(e *element, wanted string) *element {
	id := wanted
	for n := 2; m.byID[id] != nil; n++ {
		id = fmt.Sprintf("%s_%d", strings.TrimSuffix(wanted, "_1"), n)
	}
	m.byID[id] = e.Set("id", id)
	return e
}

// describe names an element in an error.
func describe(e *element) string {
	for e.Get("id") == "" && e.Parent.Local != "" || endsIn(e, "EventDefinition") || is(e, "conditionExpression") {
		e = e.Parent
	}
	return fmt.Sprintf("the %s %s", e.Local, e.Get("id"))
}

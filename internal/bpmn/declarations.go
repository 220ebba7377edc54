package bpmn

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/fault"
)

var (
	javaName  = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*$`)
	javaClass = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*)+(\.\*)?$`)
	notInID   = regexp.MustCompile(`[^\w.-]`)
)

func named(elements []*element, name string) *element {
	// jBPM calls a variable with no name by its id.
	at := slices.IndexFunc(elements, func(e *element) bool {
		return e.Get("name") == name || e.Get("name") == "" && e.Get("id") == name
	})
	if at >= 0 {
		return elements[at]
	}
	return nil
}

func absent(what, name string, elements []*element) error {
	var names []string
	for _, e := range elements {
		names = append(names, nameOf(e))
	}
	return fault.New(fault.NotFound, "there is no %s %q", what, name).
		WithHint("Call bpmn2_get_process to list them. Pass `container` if it is in another process or subprocess.").
		WithCandidates(names[:min(len(names), 20)])
}

func nameOf(e *element) string {
	if name := e.Get("name"); name != "" {
		return name
	}
	return e.Get("id")
}

func present(what, name string) error {
	return fault.New(fault.Conflict, "the %s %s already exists", what, name).WithHint("Use it as it is, or remove it first.")
}

// AddVariable declares a variable, with an item definition for its type.
func (m *Model) AddVariable(container, name, javaType string) (string, error) {
	scope, _, err := m.container(container)
	switch {
	case err != nil:
		return "", err
	case !javaName.MatchString(name):
		return "", fault.New(fault.InvalidArgument, "%q is not a valid variable name", name).
			WithHint("Scripts use it, so it must be a Java identifier.")
	case named(children(scope, "property"), name) != nil:
		return "", present("variable", name)
	}
	variable := m.identify(add(scope, "property"), notInID.ReplaceAllString(name, "_"))
	item := m.identify(add(m.root, "itemDefinition"), "_"+variable.Get("id")+"Item").Set("structureRef", javaType)
	return variable.Set("name", name).Set("itemSubjectRef", item.Get("id")).Get("id"), nil
}

// RemoveVariable also takes the item definition that was made for it, unless something else has come to use that.
func (m *Model) RemoveVariable(container, name string) (string, error) {
	scope, _, err := m.container(container)
	if err != nil {
		return "", err
	}
	variable := named(children(scope, "property"), name)
	if variable == nil {
		return "", absent("variable", name, children(scope, "property"))
	} else if users := codeNaming(scope, name); users != nil {
		return "", stillUsed("the variable "+name, users)
	} else if err := m.remove(variable); err != nil {
		return "", err
	}
	if item := m.at(variable.Get("itemSubjectRef")); strings.HasPrefix(item.Get("id"), "_"+variable.Get("id")+"Item") {
		_ = m.remove(item) // A refusal has changed nothing.
	}
	return variable.Get("id"), nil
}

// AddSignal returns the new signal's id.
func (m *Model) AddSignal(id, name string) (string, error) {
	if named(children(m.root, "signal"), name) != nil {
		return "", present("signal", name)
	}
	signal, err := m.create(m.root, "signal", id)
	if err != nil {
		return "", err
	}
	return signal.Set("name", name).Get("id"), nil
}

// RemoveSignal takes an id, or else a name.
func (m *Model) RemoveSignal(id, name string) (string, error) {
	if id == "" {
		signal := named(children(m.root, "signal"), name)
		if signal == nil {
			return "", absent("signal", name, children(m.root, "signal"))
		}
		id = signal.Get("id")
	}
	return id, m.removeKind(id, "signal", "signal")
}

func (m *Model) removeKind(id, what, kind string) error {
	e, err := m.findKind(id, what, kind)
	if err != nil {
		return err
	}
	return m.remove(e)
}

func (m *Model) process(container string) (*element, error) {
	scope, _, err := m.container(container)
	for isSubprocess(scope) {
		scope = scopeOf(scope)
	}
	if err == nil && scope == nil {
		err = fault.New(fault.InvalidArgument, "%s is not in a process", container).WithHint("Name a process.")
	}
	return scope, err
}

func imports(process *element) []*element {
	return child(process, "extensionElements").Named(drools.URI, "import")
}

// AddImport lets the scripts of a process use a class by its simple name.
func (m *Model) AddImport(container, class string) error {
	process, err := m.process(container)
	switch {
	case err != nil:
		return err
	case !javaClass.MatchString(class):
		return fault.New(fault.InvalidArgument, "%q is not a qualified class name", class).
			WithHint("Pass one such as java.util.List.")
	case named(imports(process), class) != nil:
		return present("import", class)
	}
	need(process, "extensionElements").Add(drools, "import", nil).Set("name", class)
	return nil
}

// RemoveImport fails while a script uses the class by its simple name.
func (m *Model) RemoveImport(container, class string) error {
	process, err := m.process(container)
	if err != nil {
		return err
	}
	entry := named(imports(process), class)
	if entry == nil {
		return absent("import", class, imports(process))
	}
	simple := class[strings.LastIndexByte(class, '.')+1:]
	users := slices.DeleteFunc(codeNaming(process, simple), func(e *element) bool {
		return !regexp.MustCompile(`(^|[^.\pL\pN_$])` + regexp.QuoteMeta(simple) + `($|[^\pL\pN_$])`).MatchString(e.Text())
	})
	if len(users) > 0 && simple != "*" {
		return stillUsed("the import "+class, users)
	}
	entry.Remove()
	if entry.Parent.IsEmpty() {
		entry.Parent.Remove()
	}
	return nil
}

// AddItemDefinition declares a type.
func (m *Model) AddItemDefinition(id, javaType string) (string, error) {
	item, err := m.create(m.root, "itemDefinition", id)
	if err != nil {
		return "", err
	}
	return item.Set("structureRef", javaType).Get("id"), nil
}

// RemoveItemDefinition fails while anything has the type.
func (m *Model) RemoveItemDefinition(id string) error {
	return m.removeKind(id, "item definition", "itemDefinition")
}

// AddAnnotation puts a comment in the diagram, tied to a node or a flow unless attachTo is empty.
func (m *Model) AddAnnotation(id, container, comment, attachTo string) (string, error) {
	scope, lane, err := m.container(container)
	var subject *element
	if err == nil && attachTo != "" {
		subject, err = m.find(attachTo, "node or flow", func(e *element) bool {
			return isFlowNode(e) || isData(e) || is(e, "sequenceFlow")
		})
		if err == nil {
			scope = subject.Parent
		}
	}
	if err != nil {
		return "", err
	}
	annotation, err := m.create(scope, "textAnnotation", id)
	if err != nil {
		return "", err
	}
	add(annotation, "text").SetText(comment)
	if lane == nil || scopeOf(lane) != scope {
		lane = scope
	}
	m.drawNew(annotation, lane)
	if subject != nil {
		link := m.identify(add(scope, "association"), "Association_1").Set("sourceRef", attachTo).Set("targetRef", annotation.Get("id"))
		m.drawLine(link, subject, annotation)
	}
	return annotation.Get("id"), nil
}

// RemoveAnnotation takes its associations too.
func (m *Model) RemoveAnnotation(id string) error {
	return m.removeKind(id, "text annotation", "textAnnotation")
}

package java

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/refactor"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A memberMove takes a static member to another class, or a type to a file of its own.
type memberMove struct {
	*host
	name, member *node
	// owner is the class that it leaves, or nil for a secondary type.
	owner  *node
	target *refactor.File
	// class is the one that it joins, or nil if it gets a file of its own.
	class                  *node
	packageName, className string
	copier                 refactor.Copier
	// access has the modifier that each declaration needs.
	access map[*node]string
}

// MoveSymbol implements lang.SymbolMover.
func (e *engine) MoveSymbol(ctx context.Context, plan *edit.Plan, move lang.SymbolMove) error {
	m := &memberMove{host: e.newHost(plan, move.Force), access: map[*node]string{}}
	if err := m.builder.refuseGenerated(ctx, []lang.Symbol{move.Symbol}, false); err != nil {
		return err
	}
	m.name = m.NodeAt(ctx, move.Symbol.Path, move.Symbol.At)
	if m.name == nil || !m.findMember() || !m.openTarget(ctx, move.Destination) {
		return m.Finish(ctx)
	}
	m.copier = refactor.Copier{Editor: m.Editor, Source: m.member, Site: m.target.Root, From: m.member.Indent()}
	m.copier.Substitutes = map[*node]refactor.Code{}
	if m.class != nil {
		m.copier.Site = m.class
		m.copier.To = m.class.Indent() + m.name.File.IndentUnit()
		if first := m.class.Value.First(); first != nil && first.Indent() != m.class.Indent() {
			m.copier.To = first.Indent()
		}
	}
	var uses []*node
	for _, reference := range move.Uses {
		if use := m.NodeAt(ctx, reference.Path, reference.At); use != nil && reference.Access == lang.Doc {
			m.followLink(use.File, use.File.ByteOffset(reference.At))
		} else if use != nil && use != m.name {
			uses = append(uses, use)
			m.follow(use)
		}
	}
	for _, other := range m.target.Names(m.name.Text()) {
		if !slices.Contains(uses, other) && m.facts[other].Kind == m.facts[m.name].Kind {
			m.Invalid("No files were changed. Rename one of the two first.",
				"%s already has another %s, on line %d", m.Relative(m.target.Path), m.name.Text(), m.target.AtByte(other.Start).Line)
		}
	}
	m.checkBehaviour()
	m.widenAll(ctx)
	m.transfer(ctx)
	if err := m.Finish(ctx); err != nil || m.created == "" {
		return err
	}
	return refactor.KeepLineEnds(plan, m.created, m.name.File.Text)
}

func (m *memberMove) findMember() bool {
	definition := m.name.Parent
	m.member = refactor.StatementOf(definition)
	m.owner = m.member.Around(refactor.Class)
	isType := definition.Role == refactor.Class
	isStatic := m.facts[m.name].IsStatic || isType && (m.owner == nil || !definition.Is("class_declaration"))
	switch {
	case definition.Name != m.name || m.member.Role == refactor.Declarator || definition.Is("constructor_declaration"):
		m.Unsupported(m.name, "%s is a constructor or an enum constant, or shares its declaration with other fields", m.name.Text())
	case !isStatic:
		m.Unsupported(m.name, "%s is not static, so it needs an instance of its class", m.name.Text())
	case m.owner == nil && stemOf(m.name.File.Path) == m.name.Text():
		m.Invalid("Use move_file to move it with its file.", "%s is the main type of its file", m.name.Text())
	}
	if isType {
		m.oldName = definition.Static
	}
	return !m.Fail(nil)
}

// openTarget finds the class that the member joins. A new file gets one, unless it is named after the type that moves.
func (m *memberMove) openTarget(ctx context.Context, path string) bool {
	source := m.name.File
	stem := stemOf(path)
	if !m.Plan.Exists(path) {
		indexed := m.builder.sources(func(f *file) bool { return f.path == source.Path })
		packageName := m.builder.packageAt(indexed[0], source.Path, path)
		if slices.ContainsFunc(strings.Split(qualified(packageName, stem), "."), func(part string) bool { return !isName(part) }) {
			m.Invalid("Choose another destination.", "%s is not a name in Java", qualified(packageName, stem))
		}
		content := refactor.Licence(syntax.Java, source.Text)
		if packageName != "" {
			content += "package " + packageName + ";\n"
		}
		if m.oldName == "" || stem != m.name.Text() {
			content += "\npublic final class " + stem + " {\n" + source.IndentUnit() + "private " + stem + "() {}\n}\n"
		}
		m.created = path
		m.Fail(m.Plan.Create(path, content))
	}
	m.target = m.Read(ctx, path)
	if m.target == nil {
		return false
	}
	m.packageName = packageOf(m.target.Text)
	m.className = qualified(m.packageName, stem)
	m.newName = m.className
	for _, class := range m.target.Root.Children {
		if class.Role == refactor.Class && class.Name.Text() == stem {
			m.class = class
			class.Static = m.className
			m.newName += "." + m.name.Text()
		}
	}
	switch {
	case m.class == nil && m.created == "":
		m.Invalid("Name the file of a class, or a new one.", "%s has no type named %s", m.Relative(path), stem)
	case m.class.Is("interface_declaration", "annotation_type_declaration"):
		m.Unsupported(m.class, "members can be moved to a class, an enum or a record, but not to an interface")
	}
	return !m.Fail(nil)
}

// follow keeps one use working.
func (m *memberMove) follow(use *node) {
	name := m.name.Text()
	file := use.File
	whole := use.Whole()
	isInside := m.member.Holds(use)
	if use.Around(refactor.Directive) != nil {
		m.followImports(file)
		return
	}
	if !use.Has(refactor.Name, refactor.Label) {
		m.Unsupported(use, "%s is named here in a way that cannot be redirected", name)
		return
	}
	if !isInside && file != m.target {
		m.need(m.name.Parent, m.packageName, packageOf(file.Text))
	}
	if whole != use && !m.facts[whole.First()].IsStatic && whole.First().Has(refactor.Call) {
		m.Doubt(whole, "the receiver may have a side effect, and would no longer be evaluated")
	}
	replace := func(n *node, content string) {
		if isInside {
			m.copier.Substitutes[n] = refactor.Code{Text: content, Precedence: refactor.Primary}
		} else {
			m.Replace(n, content)
		}
	}
	site := use
	if isInside {
		site = m.copier.Site
	}
	isImported := m.oldName != "" && slices.Contains(namesOf(importsOf(file.Text)), m.oldName)
	switch {
	case whole == use && (isInside || isImported):
		replace(use, name)
	case m.class == nil:
		replace(whole, m.spellType(site, m.packageName, m.newName))
	case whole != use:
		replace(whole.First(), m.spellType(site, m.packageName, m.className))
	case classAt(use) != m.class:
		replace(use, m.spellType(site, m.packageName, m.className)+"."+name)
	}
}

// followImports redirects the imports that go through a type. Those of a field or a method lose their uses.
func (m *memberMove) followImports(file *refactor.File) {
	for _, line := range namesOf(importsOf(file.Text)) {
		plain := strings.TrimPrefix(line, "static ")
		rest, isThrough := strings.CutPrefix(plain+".", m.oldName+".")
		switch {
		case m.oldName == "" || !isThrough:
		case rest == "" && (file == m.target || m.class == nil && (m.packageName == packageOf(file.Text) || isStatic(line))):
			m.changeImport(file, importChange{Old: line})
		default:
			m.changeImport(file, importChange{Old: line, Next: strings.Replace(line, m.oldName, m.newName, 1)})
		}
	}
}

// followLink gives a link in a doc comment the new qualified name, which needs no import.
func (m *memberMove) followLink(file *refactor.File, offset int) {
	if start, end := m.member.Extent(); file == m.name.File && start <= offset && offset < end {
		return
	}
	start := len(strings.TrimRightFunc(file.Text[:offset], func(r rune) bool { return r == '.' || r == '#' || isName("a"+string(r)) }))
	name := m.className + "#"
	if m.oldName != "" {
		name = strings.TrimSuffix(m.newName, m.name.Text())
	}
	if m.packageName == packageOf(file.Text) {
		name = strings.TrimPrefix(name, m.packageName+".")
	}
	m.Add(file, edit.Span{Start: start, End: offset, Text: name})
}

// checkBehaviour doubts what depends on the class that a member is in.
func (m *memberMove) checkBehaviour() {
	definition := m.name.Parent
	name := m.name.Text()
	switch annotation := wrapped(definition); {
	case annotation != nil && m.oldName == "":
		m.Doubt(annotation, "a framework may look for %s in its class, because of this annotation", name)
	case hasModifier(definition, "synchronized"):
		m.Doubt(m.name, "%s would lock another class", name)
	case hasModifier(definition, "native") || name == "serialVersionUID" || name == "serialPersistentFields" || name == "main":
		m.Doubt(m.name, "the runtime looks for %s in its class", name)
	case definition.Role == refactor.Declarator && definition.Value != nil && !definition.Value.Fixed:
		m.class.Walk(func(n *node) bool {
			if m.facts[n].Qualified == m.owner.Static && !m.facts[n].Constant && n.Around(refactor.Type) == nil {
				m.Doubt(n, "the two classes may initialize each other, so that %s could be read before it has its value", name)
			}
			return n.Role != refactor.Function && (n == m.class || n.Role != refactor.Class)
		})
		for n := range definition.Value.All() {
			f := m.facts[n]
			isOwn := f.Qualified != "" && !strings.HasPrefix(f.Qualified, "java.") && !f.Constant && !n.Parent.Is("class_literal")
			if isOwn && n.Around(refactor.Function, refactor.Type) == nil {
				m.Doubt(n, "the value of %s uses %s, and would be computed when another class is initialized", name, n.Text())
			}
		}
	}
}

// need notes that a declaration in one package is used from another top-level type.
func (m *memberMove) need(definition *node, home, user string) {
	switch {
	case hasModifier(definition, "public"):
	case definition.Around(refactor.Class).Is("interface_declaration") && !hasModifier(definition, "private"):
	case home != user:
		m.access[definition] = "public "
	case hasModifier(definition, "private") && m.access[definition] == "":
		m.access[definition] = ""
	}
}

// widenAll opens the members of the source file that the move separates from their users.
func (m *memberMove) widenAll(ctx context.Context) {
	source := m.name.File
	for n := range source.Root.All() {
		declared := m.declared[n]
		isMember := declared != nil && declared != m.name && declared.Parent.Name == declared && m.facts[declared].Kind != "local"
		if isMember && m.member.Holds(declared) != m.member.Holds(n) && declared.Parent.Around(refactor.Function) == nil {
			m.need(declared.Parent, m.packageName, packageOf(source.Text))
		}
	}
	for definition, access := range m.access {
		if definition == m.name.Parent {
			continue
		}
		class := definition.Around(refactor.Class)
		if definition.Is("method_declaration") && !hasModifier(definition, "static") && class.Name != nil {
			subtypes, _, err := m.Engine.Hierarchy(ctx, m.Meaning(ctx, class.Name), lang.Subtypes)
			if !m.Fail(err) && len(subtypes) > 0 {
				m.Doubt(definition.Name, "%s would become visible, so that a subclass may override it", definition.Name.Text())
			}
		}
		for _, span := range withModifiers(definition, access, "private", "protected") {
			if m.member.Holds(definition) {
				m.copier.Spans = append(m.copier.Spans, span)
			} else if !slices.Contains(m.Spans[source.Path], span) {
				m.Add(source, span)
			}
		}
	}
}

// withModifiers returns the spans that add some modifiers to a declaration, and remove others.
func withModifiers(definition *node, added string, removed ...string) []edit.Span {
	file := definition.File
	start := definition.Start
	if definition.Role == refactor.Declarator {
		start = definition.Parent.Start
	}
	var spans []edit.Span
	if modifiers := modifiersOf(definition); modifiers != nil {
		for _, annotation := range modifiers.Children {
			if annotation.Start == start {
				start = len(file.Text) - len(strings.TrimLeft(file.Scan.Masked[annotation.End:], " \t\r\n"))
			}
		}
		for _, word := range removed {
			for _, offset := range text.WordOffsets(file.Scan.Masked[modifiers.Start:modifiers.End], word) {
				offset += modifiers.Start
				spans = append(spans,
					edit.Span{Start: offset, End: len(file.Text) - len(strings.TrimLeft(file.Text[offset+len(word):], " "))})
			}
		}
	}
	return append(spans, edit.Span{Start: start, End: start, Text: added})
}

var ownLink = regexp.MustCompile(`(?:\{@(?:link|linkplain|value)|@see)\s+#(\w+)`)

func (m *memberMove) transfer(ctx context.Context) {
	definition := m.name.Parent
	source := m.name.File
	added, isWidened := m.access[definition]
	var removed []string
	if isWidened || m.class == nil {
		removed = []string{"private", "protected"}
	}
	isInInterface := m.owner.Is("interface_declaration", "annotation_type_declaration")
	if isInInterface && !hasModifier(definition, "public", "private") || m.class == nil && hasModifier(definition, "protected") {
		added = "public "
	}
	switch {
	case m.class == nil:
		removed = append(removed, "static")
	case hasModifier(definition, "static"):
	case definition.Role == refactor.Declarator && !hasModifier(definition, "final"):
		added += "static final "
	default:
		added += "static "
	}
	m.copier.Spans = append(m.copier.Spans, withModifiers(definition, added, removed...)...)
	start, end := m.member.Extent()
	for _, found := range ownLink.FindAllStringSubmatchIndex(source.Text[start:m.member.Start], -1) {
		if m.oldName == "" && source.Text[start+found[2]:start+found[3]] != m.name.Text() {
			hash := start + found[2] - 1
			m.copier.Spans = append(m.copier.Spans, edit.Span{Start: hash, End: hash, Text: m.owner.Static})
		}
	}
	content := "\n" + m.copier.To + m.copier.Text(ctx, start, end, m.member) + "\n"
	m.Remove(m.member)
	if m.class == nil {
		m.Insert(m.target, len(m.target.Text), content)
		return
	}
	body := m.class.Value
	if body.Is("enum_body") && !body.Last().Is("enum_body_declarations") {
		content = m.copier.To + ";\n" + content
	}
	// A field goes before the first member that could read it while the class is initialized.
	offset := body.End - 1
	if definition.Role == refactor.Declarator {
		offset = m.placeOfField(offset)
	}
	if before := strings.TrimRight(m.target.Text[:offset], " \t"); strings.HasSuffix(before, "\n") {
		offset = len(before)
	} else {
		content = "\n" + content
	}
	if offset < len(strings.TrimRight(m.target.Text[:body.End-1], " \t\r\n")) {
		content = content[1:] + "\n"
	}
	m.Insert(m.target, offset, content)
}

// placeOfField returns the start of the first member that is not needed for the field's value, or else the given end.
func (m *memberMove) placeOfField(end int) int {
	members := m.class.Value.Children
	if m.class.Is("enum_declaration") {
		return end
	}
	first := 0
	for i, member := range members {
		for n := range m.member.All() {
			if m.facts[n].Qualified == m.className && m.facts[n].Kind == "field" && member.Role == refactor.Declaration &&
				text.WordOffsets(member.Text(), n.Text()) != nil {
				first = i + 1
			}
		}
	}
	if first == len(members) {
		return end
	}
	start, _ := members[first].Extent()
	return start
}

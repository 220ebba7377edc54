package java

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/refactor"
	"sextant/internal/syntax"
)

// A fact is what the compiler knows of an expression, as Facts.java writes it.
type fact struct {
	Start, End, Via, Declared               int
	Type, Kind, PackageName, Qualified      string
	Declares, IsStatic, IsFinal, IsVolatile bool
	Constant, Primitive, Immutable, Pure    bool
	Exact                                   bool
}

// A host is Java's part in the refactorings of package refactor.
type host struct {
	*refactor.Editor
	builder *editBuilder
	facts   map[*node]fact
	// declared has the name in the same file that declares what a node means.
	declared map[*node]*node
	// created is the file that the edit makes, of which the compiler knows nothing.
	created string
	// oldName and newName are the qualified names of a type that moves.
	oldName, newName string
}

func (e *engine) newHost(plan *edit.Plan, force bool) *host {
	h := &host{builder: e.newEditBuilder(plan), facts: map[*node]fact{}, declared: map[*node]*node{}}
	h.Editor = refactor.NewEditor(refactor.Options{
		Root: e.options.Root, Programs: e.options.Programs, Plan: plan, Engine: e, Dialect: dialect, Force: force,
		Grammars: func(string) (*syntax.Grammar, string) { return syntax.Java, "java" },
	})
	h.Host = h
	return h
}

// Inline implements lang.Inliner.
func (e *engine) Inline(ctx context.Context, plan *edit.Plan, inlining lang.Inlining) error {
	h := e.newHost(plan, inlining.Force)
	if err := h.builder.refuseGenerated(ctx, []lang.Symbol{inlining.Symbol}, false); err != nil {
		return err
	}
	if inlining.Remove && inlining.Symbol.Name == "serialVersionUID" {
		h.Invalid("Inline one use by its position.", "serialization reads serialVersionUID, so it must stay")
	}
	return h.Inline(ctx, inlining)
}

func (h *host) Annotate(ctx context.Context, file *refactor.File) error {
	if file.Path == h.created {
		return nil
	}
	_, served, err := h.builder.read(ctx, file.Path)
	if err != nil {
		return err
	}
	var reply struct{ Facts []fact }
	if err := h.builder.propose(ctx, "facts", lsp.Object{"file": served}, &reply); err != nil {
		return err
	}
	offset := func(units int) int { return file.ByteOffset(file.AtUTF16(units)) }
	byExtent := map[[2]int]fact{}
	for _, f := range reply.Facts {
		byExtent[[2]int{offset(f.Start), offset(f.End)}] = f
	}
	byStart := map[int]*node{}
	for n := range file.Root.All() {
		byStart[n.Start] = n
	}
	for n := range file.Root.All() {
		f, known := byExtent[[2]int{n.Start, n.End}]
		if !known || n.Has(refactor.Other, refactor.Declarator) {
			continue
		}
		h.facts[n] = f
		if f.Declared >= 0 {
			h.declared[n] = byStart[offset(f.Declared)]
		}
		if f.Via >= 0 && n.Role == refactor.Name {
			n.Owner = file.At(offset(f.Via))
			if n.Owner.Role != refactor.Class {
				n.Owner = n.Owner.Around(refactor.Class)
			}
		}
		h.apply(n, f)
	}
	return nil
}

func (h *host) apply(n *node, f fact) {
	n.Static = f.Type
	n.Plain = f.Immutable && (n.Role != refactor.Operator || !n.HasToken("+") || f.Primitive || f.Constant)
	n.Pure = f.Pure
	n.Acts = n.Acts || f.IsVolatile // Another thread may change it between two reads.
	n.Fails = n.Fails || f.Pure && !strings.HasPrefix(n.Text(), "Math.")
	n.Fixed = f.Constant
	switch {
	case n.Is("instanceof_expression"):
		n.Plain = true
	case n.Role == refactor.Label && n.Whole() != n && f.Kind != "method":
		n.Parent.Fixed = f.Kind != "field" || f.IsFinal
	case n.Role != refactor.Name:
	case f.Kind == "local" && f.Declares:
		n.Scope, n.From = scopeAround(n), n.Start
	case f.Kind == "local":
	case f.Kind == "localType" && h.declared[n] != nil:
		n.Global = true
		n.Owner = h.declared[n].Around(refactor.Function, refactor.Class)
	default:
		n.Global = true
		n.Mutable = f.Kind == "field" && !f.IsFinal
		n.Implicit = (f.Kind == "field" || f.Kind == "method") && !f.IsStatic && !f.Declares
	}
	if n.Parent.Role == refactor.Class && n.Parent.Name == n {
		n.Parent.Static = f.Type
	}
}

func (h *host) Spell(_ context.Context, name, site *node) string {
	spelled := name.Text()
	f, known := h.facts[name]
	class := classAt(site)
	isAtHome := name.File == site.File && class == classAt(name)
	isFree := f.Kind != "field" || !site.IsHidden(spelled)
	switch {
	case !known || f.Kind == "package" || f.Declares || name.Parent.Is("switch_label") && !f.Constant:
		return spelled
	case f.Kind == "localType" || f.Kind == "local":
		if !name.Owner.Holds(site) {
			h.Unsupported(site, "the code uses %s, which has no name here", spelled)
		}
		return spelled
	case isAtHome && isFree, f.Kind == "type" && f.Qualified == h.oldName:
		return spelled
	case f.Kind == "type":
		return h.spellType(site, f.PackageName, f.Qualified)
	case name.Implicit && isAtHome && name.Owner == class:
		return "this." + spelled
	case name.Implicit || f.Qualified == "":
		h.Unsupported(site, "the code uses %s of an instance, which has no name here", spelled)
		return spelled
	case class != nil && class.Static == f.Qualified && isFree:
		return spelled
	}
	return h.spellType(site, f.PackageName, f.Qualified) + "." + spelled
}

// classAt returns the innermost class that is or holds a node, or nil.
func classAt(n *node) *node {
	if n.Role == refactor.Class {
		return n
	}
	return n.Around(refactor.Class)
}

// spellType returns how a site names a type, and imports its top-level type if that name is free.
func (h *host) spellType(site *node, packageName, name string) string {
	simple := name[strings.LastIndexByte(name, '.')+1:]
	if class := classAt(site); class != nil && (class.Static == name || class.Static+"."+simple == name) {
		return simple
	}
	nested := strings.TrimPrefix(name, packageName+".")
	head, _, _ := strings.Cut(nested, ".")
	top := qualified(packageName, head)
	file := site.File
	isOther := func(other string) bool {
		return strings.HasSuffix("."+other, "."+head) && other != top && (other != h.oldName || top != h.newName)
	}
	imports := namesOf(importsOf(file.Text))
	for _, change := range h.builder.imports[file.Path] {
		imports = append(imports, change.Next)
	}
	isTaken := slices.ContainsFunc(file.Names(head), func(n *node) bool {
		f := h.facts[n]
		return f.Kind == "type" && isOther(f.Qualified) || f.Kind == "localType" || f.Kind == "field" || f.Kind == "local"
	})
	if isTaken || slices.ContainsFunc(imports, isOther) {
		return name
	}
	if packageName != packageOf(file.Text) && packageName != "java.lang" && !slices.Contains(imports, top) {
		h.changeImport(file, importChange{Next: top})
	}
	return nested
}

func (h *host) changeImport(file *refactor.File, change importChange) {
	if !slices.Contains(h.builder.imports[file.Path], change) {
		h.builder.imports[file.Path] = append(h.builder.imports[file.Path], change)
	}
}

// Convert casts a value whose own type would widen, box or choose an overload in another way than the declared one.
func (h *host) Convert(ctx context.Context, value refactor.Code, declared, use, site *node) refactor.Code {
	if declared == nil {
		return value
	}
	if value.From.Is("array_initializer") {
		value.Text = "new " + h.Copy(ctx, declared, site).Text + " " + value.Text
		value.From = nil
		return value
	}
	isExact := use == nil || h.facts[use].Exact || use.Implicit && !use.IsCallee()
	if use != nil && value.Text == "null" {
		isExact = isExact || use.Parent.Has(refactor.Member, refactor.Operator, refactor.Index, refactor.Each)
	}
	isPrimitive := h.facts[declared].Primitive || slices.Contains(primitives, value.Static)
	takesItsType := value.Static == "?" && use != nil && !use.Parent.Has(refactor.Arguments, refactor.Return, refactor.Declarator)
	if value.Static == declared.Static || !isExact && !isPrimitive && !takesItsType {
		return value
	}
	cast := refactor.Code{Text: "(" + h.Copy(ctx, declared, site).Text + ") ", Precedence: refactor.Unary, Static: declared.Static}
	if value.From.Is("lambda_expression") {
		cast.Text = "(" + cast.Text + value.Text + ")" // Its body would take in what follows.
		cast.Precedence = refactor.Primary
	} else {
		cast.Text += value.In(refactor.Primary)
	}
	return cast
}

var primitives = strings.Fields("boolean byte char short int long float double")

func (*host) Unimport(name *node) bool { return name.Around(refactor.Directive) != nil }

func (h *host) Commit(context.Context) error {
	v := h.builder
	for _, file := range h.Files() {
		isOrphan := h.Orphans(file)
		for _, name := range namesOf(importsOf(file.Text)) {
			if last := name[strings.LastIndexByte(name, '.')+1:]; last != "*" && len(h.Spans[file.Path]) > 0 && isOrphan(last) {
				v.imports[file.Path] = slices.DeleteFunc(v.imports[file.Path], func(change importChange) bool { return change.Old == name })
				h.changeImport(file, importChange{Old: name})
			}
		}
	}
	v.spans = h.Spans
	return v.commit()
}

package kotlin

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// These are the records of Signatures.java.
type (
	span struct{ Start, End int }
	call struct {
		List      span
		Arguments []argument
	}
	argument struct {
		Value                  span
		Parameter              int
		Named, Trailing, Inert bool
	}
	header struct {
		List       span
		Result     *span
		Parameters []declaredParameter
		Extension  bool
	}
	declaredParameter struct {
		Name             string
		Offset           int
		Whole, Type      span
		Optional, Vararg bool
	}
)

// Slot is a parameter of the new list.
type Slot struct {
	// From is the index of the old one, or -1.
	From int
	Name string
	// Declaration is set if the parameter is written anew.
	Declaration string
	// Value is what calls pass for a new one.
	Value  string
	Vararg bool
}

// Plan is a new parameter list.
type Plan struct {
	Slots []Slot
	// Receivers is 1 if Java passes an extension's receiver first, and otherwise 0.
	Receivers int
	// Count is the number of old parameters.
	Count int
}

// ChangedEffects is the reason to refuse a call for which KeepsOrder fails.
const ChangedEffects = "the change would drop or reorder an argument that may have an effect"

// KeepsOrder reports whether the new list has all of some old parameters, and in the given order.
func (p Plan) KeepsOrder(parameters []int) bool {
	var places []int
	for _, parameter := range parameters {
		places = append(places, slices.IndexFunc(p.Slots, func(slot Slot) bool { return slot.From == parameter && parameter >= 0 }))
	}
	return !slices.Contains(places, -1) && slices.IsSorted(places)
}

var parameterName = regexp.MustCompile("^(?:@\\S+\\s+|[a-z]+\\s+)*?`?([\\pL_][\\pL\\d_]*)`?\\s*(:|$)")

// PlanParameters matches the parameters that a caller asks for with those of a Kotlin function.
func (s *State) PlanParameters(ctx context.Context, function lang.Symbol, wanted []lang.Parameter) (plan Plan, err error) {
	var old header
	if err := s.askAt(ctx, "parameters", function.Path, function.At, &old); err != nil {
		return plan, err
	}
	plan.Count = len(old.Parameters)
	if old.Extension {
		plan.Receivers = 1
	}
	for _, parameter := range wanted {
		match := parameterName.FindStringSubmatch(strings.TrimSpace(parameter.Declaration))
		if match == nil {
			return plan, invalid("%q is not a parameter in Kotlin; write it as name: Type", parameter.Declaration)
		}
		slot := Slot{Name: match[1], Value: parameter.Value}
		from := slot.Name
		if parameter.From != "" {
			from = parameter.From
		}
		slot.From = slices.IndexFunc(old.Parameters, func(p declaredParameter) bool { return p.Name == from })
		if match[2] != "" {
			slot.Declaration = strings.TrimSpace(parameter.Declaration)
		}
		slot.Vararg = hasModifier(slot.Declaration, "vararg") || slot.From >= 0 && old.Parameters[slot.From].Vararg
		switch {
		case slot.From < 0 && (parameter.From != "" || slot.Declaration == ""):
			return plan, invalid("%s has no parameter %s", function.Name, from)
		case slot.From < 0 && slot.Value == "":
			return plan, invalid("the new parameter %s needs a value for the calls; write it as name: Type = value", slot.Name)
		case slot.From >= 0 && slices.ContainsFunc(plan.Slots, func(other Slot) bool { return other.From == slot.From }):
			return plan, invalid("the parameter %s is listed twice", from)
		}
		plan.Slots = append(plan.Slots, slot)
	}
	return plan, nil
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...).WithHint("No files were changed. Correct `parameters`.")
}

// RefuseSilentChange fails if a new parameter list may compile and yet change what the program does.
func (s *State) RefuseSilentChange(ctx context.Context, functions []lang.Symbol, plan Plan) error {
	for i, function := range functions {
		f := s.files[function.Path]
		if f == nil || !IsSource(f.Path) {
			continue
		}
		var old header
		if err := s.askAt(ctx, "parameters", function.Path, function.At, &old); err != nil {
			return err
		}
		here := use{file: f, Offset: f.document.UTF16Offset(function.At)}
		scope := function.Extent
		owner := s.ownerOf(function)
		if function.Kind == lang.Constructor {
			scope = f.symbol(owner).Extent // The initializers see a primary constructor's parameters.
		}
		start := f.document.ByteOffset(scope.Start)
		code := f.codeOutside()[start:f.document.ByteOffset(scope.End)]
		for at, slot := range plan.Slots {
			isNewName := slot.From < 0 || i == 0 && slot.Name != old.Parameters[slot.From].Name
			isUnqualified := func(offset int) bool { return !strings.HasSuffix(code[:offset], ".") }
			if isNewName && slices.ContainsFunc(text.GrepOffsets(code, slot.Name), isUnqualified) {
				return s.refuseAt(here, "%s already uses the name %s, which would then mean the parameter", function.Name, slot.Name)
			}
			if function.Kind == lang.Constructor && hasModifier(owner.Signature, "data") && at < plan.Count && slot.From != at {
				return s.refuseAt(here, "destructuring and copy() depend on the order of the properties of %s", function.Name)
			}
		}
	}
	return nil
}

// ChangeDeclaration rewrites the parameters, if the plan is not nil, and the result type of a Kotlin function.
// An override keeps its own names.
func (e *Edits) ChangeDeclaration(ctx context.Context, function lang.Symbol, plan *Plan, result string, isTarget bool) error {
	f := e.state.files[function.Path]
	var old header
	if err := e.state.askAt(ctx, "parameters", function.Path, function.At, &old); err != nil {
		return err
	}
	switch {
	case result != "" && old.Result != nil:
		e.add(f, f.byteAt(old.Result.Start), f.byteAt(old.Result.End), result)
	case result != "":
		e.add(f, f.byteAt(old.List.End), f.byteAt(old.List.End), ": "+result)
	}
	if plan == nil {
		return nil
	}
	for _, slot := range plan.Slots {
		if slot.From < 0 {
			continue
		}
		p := old.Parameters[slot.From]
		if isTarget && slot.Name != p.Name {
			symbols, err := e.state.TargetsAt(ctx, f.Path, f.document.AtUTF16(p.Offset))
			if err != nil {
				return err
			}
			if symbols[0].Kind == lang.Field {
				return invalid("%s is a property too, so use rename for it", p.Name)
			}
			if err := e.Rename(ctx, lang.Renaming{OverrideGroup: lang.OverrideGroup{Symbols: symbols}, NewName: slot.Name}); err != nil {
				return err
			}
		}
		if _, written, hasType := strings.Cut(slot.Declaration, ":"); hasType {
			e.add(f, f.byteAt(p.Type.Start), f.byteAt(p.Type.End), strings.TrimSpace(written))
		}
	}
	e.lists = append(e.lists, list{f, old.List, func() (string, error) {
		var written []string
		for _, slot := range plan.Slots {
			if slot.From < 0 {
				written = append(written, slot.Declaration)
			} else {
				written = append(written, e.take(f, old.Parameters[slot.From].Whole))
			}
		}
		return laidOut(f, old.List, written), nil
	}})
	return nil
}

// A list is one of parameters or arguments. It is written last, since it takes along the changes inside it.
type list struct {
	file  *file
	whole span
	write func() (string, error)
}

// take returns a part of a file with the changes inside it.
func (e *Edits) take(f *file, part span) string {
	start, end := f.byteAt(part.Start), f.byteAt(part.End)
	inside := slices.DeleteFunc(slices.Clone(e.spans[f]), func(s edit.Span) bool { return s.Start < start || s.End > end })
	slices.SortStableFunc(inside, func(a, b edit.Span) int { return a.Start - b.Start })
	var written strings.Builder
	for _, s := range inside {
		written.WriteString(f.document.Text[start:s.Start] + s.Text)
		start = s.End
	}
	return written.String() + f.document.Text[start:end]
}

var firstItem = regexp.MustCompile(`^\(\n([ \t]*)`)

// laidOut puts each item on a line of its own if the old list began so.
func laidOut(f *file, old span, items []string) string {
	source := f.document.Text[f.byteAt(old.Start):f.byteAt(old.End)]
	indent := firstItem.FindStringSubmatch(source)
	if indent == nil || len(items) == 0 {
		return "(" + strings.Join(items, ", ") + ")"
	}
	start := f.document.Text[:f.byteAt(old.Start)]
	line := start[strings.LastIndexByte(start, '\n')+1:]
	outer := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return "(\n" + indent[1] + strings.Join(items, ",\n"+indent[1]) + ",\n" + outer + ")"
}

// ChangeCalls rewrites the calls in Kotlin of some functions of either language.
func (e *Edits) ChangeCalls(ctx context.Context, symbols []lang.Symbol, plan Plan, force bool) error {
	uses, _, err := e.state.uses(ctx, Search{Symbols: symbols})
	for _, u := range uses {
		switch {
		case u.Access == "" || u.Access == lang.Doc || u.Imports || u.Label:
		case u.Call == nil && !force:
			return e.state.refuseAt(u, "%s is used here other than by a plain call", symbols[0].Name)
		case u.Call != nil:
			e.lists = append(e.lists, list{u.file, u.Call.List, func() (string, error) { return e.arguments(u, plan, force) }})
		}
	}
	return err
}

// arguments keeps a named argument named, and names those after one that is left out.
func (e *Edits) arguments(u use, plan Plan, force bool) (string, error) {
	var written []string
	trailing := ""
	mustName := false
	for i, slot := range plan.Slots {
		var values []string
		isNamed := false
		for _, given := range u.Call.Arguments {
			if given.Parameter != slot.From || slot.From < 0 {
				continue
			}
			if given.Trailing && i == len(plan.Slots)-1 {
				trailing = " " + e.take(u.file, given.Value)
				continue
			}
			isNamed = given.Named
			values = append(values, e.take(u.file, given.Value))
		}
		if slot.From < 0 {
			values = []string{slot.Value}
		}
		mustName = mustName || isNamed
		if mustName && len(values) == 1 && (isNamed || !slot.Vararg) {
			values[0] = slot.Name + " = " + values[0]
		} else if mustName && len(values) > 0 {
			return "", e.state.refuseAt(u, "the values for %s would have to follow a named argument", slot.Name)
		}
		mustName = mustName || len(values) == 0 || slot.Vararg
		written = append(written, values...)
	}
	var effects []int
	for _, given := range u.Call.Arguments {
		if !given.Inert {
			effects = append(effects, given.Parameter)
		}
	}
	if !force && !plan.KeepsOrder(effects) {
		return "", e.state.refuseAt(u, ChangedEffects)
	}
	if slices.ContainsFunc(u.Call.Arguments, func(given argument) bool { return given.Parameter < 0 }) {
		return "", e.state.refuseAt(u, "an argument matches no parameter")
	}
	if len(written) == 0 && trailing != "" {
		return trailing, nil
	}
	return laidOut(u.file, u.Call.List, written) + trailing, nil
}

// WriteLists rewrites the lists of parameters and arguments, the innermost first.
func (e *Edits) WriteLists() error {
	slices.SortStableFunc(e.lists, func(a, b list) int { return (a.whole.End - a.whole.Start) - (b.whole.End - b.whole.Start) })
	for _, l := range e.lists {
		start, end := l.file.byteAt(l.whole.Start), l.file.byteAt(l.whole.End)
		written, err := l.write()
		if err != nil {
			return err
		}
		if comments(written) < comments(e.take(l.file, l.whole)) {
			return e.state.refuseAt(use{file: l.file, Offset: l.whole.Start}, "the change would lose a comment in this list")
		}
		e.spans[l.file] = slices.DeleteFunc(e.spans[l.file], func(s edit.Span) bool { return s.Start >= start && s.Start < end })
		e.add(l.file, start, end, written)
	}
	e.lists = nil
	return nil
}

func comments(code string) (count int) {
	for _, found := range syntax.Kotlin.Scan(code).Spans {
		if found.Kind == syntax.Comment {
			count++
		}
	}
	return count
}

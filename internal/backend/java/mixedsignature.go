package java

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// ChangeSignature takes a function whose declarations are in one language, with its calls in both.
func (m mixed) ChangeSignature(ctx context.Context, plan *edit.Plan, change lang.SignatureChange) error {
	var err error
	if change.Symbols, err = m.kotlin.State().WithCounterparts(ctx, change.Symbols...); err != nil {
		return err
	}
	target := change.Symbols[0]
	part := javaPart(change.Renaming)
	for _, symbol := range change.Symbols {
		if !m.hasKotlin() || change.Parameters == nil || change.Force {
			break
		}
		lambdas, err := m.kotlinLambdas(ctx, symbol)
		if err != nil {
			return err
		}
		if lambdas != nil {
			return fault.New(fault.Conflict, "lambdas in Kotlin may implement %s, and would stay as they are", symbol.Name).
				WithHint("No files were changed. Pass `force`, and then change the lambdas by hand.")
		}
	}
	switch {
	case len(part.Symbols) > 0 && len(part.Symbols) < len(change.Symbols):
		return fault.New(fault.Unsupported, "%s is declared or overridden in both Java and Kotlin", target.Name).
			WithHint("No files were changed. Change the declarations by hand, and call get_problems.")
	case target.Kind == lang.Constructor && change.NewName != target.Name:
		return fault.New(fault.InvalidArgument, "a constructor always has the name of its type").WithHint("Rename the type.")
	case !kotlin.IsOwn(target) && len(part.Uses) == len(change.Uses):
		return m.engine.ChangeSignature(ctx, plan, change)
	}
	state := m.kotlin.State()
	edits := state.NewEdits()
	if err := edits.Rename(ctx, change.Renaming); err != nil {
		return err
	}
	parameters, err := m.planParameters(ctx, change)
	if err != nil {
		return err
	}
	if parameters != nil && !change.Force {
		if err := state.RefuseSilentChange(ctx, change.Symbols, *parameters); err != nil {
			return err
		}
	}
	if parameters != nil {
		if err := edits.ChangeCalls(ctx, change.Symbols, *parameters, change.Force); err != nil {
			return err
		}
	}
	for i, symbol := range change.Symbols {
		if kotlin.IsOwn(symbol) {
			if err := edits.ChangeDeclaration(ctx, symbol, parameters, change.ReturnType, i == 0); err != nil {
				return err
			}
		}
	}
	if err := edits.WriteLists(); err != nil {
		return err
	}
	if err := edits.Commit(plan); err != nil {
		return err
	}
	if !kotlin.IsOwn(target) {
		change.Renaming = part
		return m.engine.ChangeSignature(ctx, plan, change)
	}
	v := m.newEditBuilder(plan)
	if change.NewName != target.Name {
		if err := v.respellKotlinName(ctx, target, part); err != nil {
			return err
		}
	}
	for _, use := range part.Uses {
		if parameters != nil && use.Access != lang.Doc && !use.Imports {
			if err := v.reorderArguments(ctx, use, *parameters, change.Force); err != nil {
				return err
			}
		}
	}
	return v.commit()
}

// planParameters returns nil if the list stays.
func (m mixed) planParameters(ctx context.Context, change lang.SignatureChange) (*kotlin.Plan, error) {
	if change.Parameters == nil {
		return nil, nil //nolint:nilnil // There is nothing to plan.
	}
	target := change.Symbols[0]
	if kotlin.IsOwn(target) {
		plan, err := m.kotlin.State().PlanParameters(ctx, target, change.Parameters)
		return &plan, err
	}
	source, err := m.Source(ctx, target.Path)
	if err != nil {
		return nil, err
	}
	code := syntax.Java.Mask(source.Document.Text)
	var old []string
	for _, parameter := range listAfter(code, source.Document.ByteOffset(target.At)) {
		old = append(old, lastWord(code[parameter.Start:parameter.End]))
	}
	plan := &kotlin.Plan{Count: len(old)}
	for _, parameter := range change.Parameters {
		slot := kotlin.Slot{Name: lastWord(parameter.Declaration), Value: parameter.Value}
		slot.From = slices.Index(old, slot.Name)
		if parameter.From != "" {
			slot.From = slices.Index(old, parameter.From)
		}
		plan.Slots = append(plan.Slots, slot)
	}
	return plan, nil
}

func lastWord(code string) string {
	words := text.Words(code)
	return strings.Join(words[max(len(words)-1, 0):], "")
}

// listAfter returns the items in the parentheses that follow the name at an offset of masked Java. It returns nil if
// none follow, and an empty list for empty ones.
func listAfter(code string, name int) []syntax.Span {
	open := name + strings.IndexAny(code[name:]+";", "(;,)=:{")
	if open == len(code) || code[open] != '(' {
		return nil
	}
	end := syntax.Until(code, open+1, ")")
	items := []syntax.Span{}
	for start := open + 1; strings.TrimSpace(code[open+1:end]) != "" && start <= end; {
		length := syntax.IndexOutside(code[start:end], ",")
		if length < 0 {
			length = end - start
		}
		items = append(items, syntax.Span{Start: start, End: start + length})
		start += length + 1
	}
	return items
}

// reorderArguments rewrites a call in Java of a Kotlin function. It takes only one that passes each parameter once.
func (v *editBuilder) reorderArguments(ctx context.Context, use lang.Reference, plan kotlin.Plan, force bool) error {
	document, _, err := v.read(ctx, use.Path)
	if err != nil {
		return err
	}
	refuse := func(reason string) error {
		refusal := fault.New(fault.Conflict, "%s", reason).WithHint("No files were changed. Change that place first.")
		refusal.Usages = []fault.Place{{Path: v.relative(use.Path), Line: use.At.Line, Column: use.At.Column, Text: use.Text}}
		return refusal
	}
	source := document.Text
	code := syntax.Java.Mask(source)
	name := document.ByteOffset(use.At)
	given := listAfter(code, name)
	if given == nil || len(given) != plan.Receivers+plan.Count {
		return refuse("Java uses it here other than by a call with one argument for each parameter")
	}
	textOf := func(index int) string { return strings.TrimSpace(source[given[index].Start:given[index].End]) }
	hasEffect := func(item syntax.Span) bool {
		masked := code[item.Start:item.End]
		return !strings.Contains(masked, "->") &&
			(strings.ContainsAny(masked, "(=") || strings.Contains(masked, "++") || strings.Contains(masked, "--"))
	}
	var written []string
	if plan.Receivers > 0 {
		written = append(written, textOf(0))
	}
	for _, slot := range plan.Slots {
		if slot.From < 0 {
			written = append(written, slot.Value)
			continue
		}
		written = append(written, textOf(plan.Receivers+slot.From))
	}
	var effects []int
	for parameter, item := range given[plan.Receivers:] {
		if hasEffect(item) {
			effects = append(effects, parameter)
		}
	}
	if !force && !plan.KeepsOrder(effects) {
		return refuse(kotlin.ChangedEffects)
	}
	open := name + strings.IndexByte(code[name:], '(')
	end := syntax.Until(code, open+1, ")")
	if strings.Contains(source[open:end], "//") && code[open:end] != source[open:end] && strings.Contains(source[open:end], "\n") {
		return refuse("the change would misplace a comment in this call")
	}
	v.spans[use.Path] = append(v.spans[use.Path], edit.Span{Start: open + 1, End: end, Text: strings.Join(written, ", ")})
	return nil
}

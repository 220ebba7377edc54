package code

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/workspace"
)

// Signature describes a change to a function's signature. Empty fields are left unchanged.
type Signature struct {
	// Parameters is nil to keep them. Each is "[old ->] declaration [= value]".
	Parameters          []string
	ReturnType, NewName string
}

// ChangeSignature changes a function, what overrides it, and their calls.
func ChangeSignature(
	ctx context.Context,
	project *workspace.Project,
	target Target,
	signature Signature,
	options EditOptions,
) (Edited, error) {
	if signature.Parameters == nil && signature.ReturnType == "" && signature.NewName == "" {
		return Edited{}, fault.New(fault.InvalidArgument, "no change to the signature was requested").
			WithHint("Pass `parameters`, `returnType` or `newName`.")
	}
	if err := checkName(cmp.Or(signature.NewName, "_")); err != nil {
		return Edited{}, err
	}
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		resolution, err := resolveInProject(ctx, view, target, &answer.Completeness)
		if err != nil {
			return answer, err
		}
		function, err := resolution.entity(project.Root)
		if err != nil {
			return answer, err
		}
		answer.subject = function.Name
		if !function.Kind.IsCallable() && (!function.Kind.HoldsValue() || !resolution.snapshot.Language.FunctionValues) {
			return answer, fault.New(fault.InvalidArgument,
				"%s is a %s, which has no signature", NameOf(project.Root, function), function.Kind).
				WithHint("Name a function, a method or a constructor.")
		}
		if function.Name == resolution.snapshot.Language.Constructor {
			function.Kind = lang.Constructor // Those of subclasses need not match it.
		}
		change := lang.SignatureChange{ReturnType: strings.TrimSpace(signature.ReturnType), Force: options.Force}
		change.Parameters, err = parseParameters(signature.Parameters, resolution.snapshot.Language.Grammar)
		if err != nil {
			return answer, err
		}
		r, err := prepareRenaming(
			ctx,
			view,
			resolution.snapshot,
			map[string][]lang.Symbol{cmp.Or(signature.NewName, function.Name): {function}},
			answer,
			RenameOptions{EditOptions: options, followsSubclasses: true},
		)
		if err != nil {
			return answer, err
		}
		change.Renaming = r.list[0]
		answer.Edit, err = planOnly(
			ctx,
			project,
			resolution.snapshot,
			workspace.KeyOf("signature", signature, options.Force, keyOf(function)),
			func(ctx context.Context, refactorer lang.Refactorer, plan *edit.Plan) error {
				return refactorer.ChangeSignature(ctx, plan, change)
			},
		)
		r.finish(answer)
		if err == nil && resolution.snapshot.Language.Overloads {
			answer.postCheck, err = checkSameCalls(ctx, resolution.snapshot, project.Root, change.OverrideGroup)
		}
		return answer, err
	})
}

// checkSameCalls returns a post-check that fails unless each file uses an override group as often as before. A call
// that now resolves to another overload still compiles, and so does a new override.
func checkSameCalls(
	ctx context.Context,
	snapshot *workspace.Snapshot,
	root string,
	before lang.OverrideGroup,
) (func(context.Context, lang.Engine) error, error) {
	named := slices.IndexFunc(before.Symbols, func(symbol lang.Symbol) bool { return symbol.ID != "" })
	if named < 0 {
		return nil, nil
	}
	path := before.Symbols[named].Path
	outline, err := outlineOf(ctx, snapshot, path)
	// The declaration's line may change, but not its index in the outline.
	index := slices.IndexFunc(outline.items, func(symbol lang.Symbol) bool { return symbol.At == before.Symbols[named].At })
	return func(ctx context.Context, engine lang.Engine) error {
		symbols, _, err := engine.Outline(ctx, path)
		if err != nil || index < 0 || len(symbols) != len(outline.items) {
			return err
		}
		after, err := findOverrideGroup(ctx, engine, symbols[index:index+1])
		if err != nil {
			return err
		}
		if len(after.Inherited) > 0 {
			return refuse("%s would then override or implement %s", symbols[index].Name, NameOf(root, after.Inherited[0]))
		}
		refusal := refuse("with this signature, a call or override would resolve to a different overload of %s", symbols[index].Name)
		for _, use := range slices.Concat(extraUses(before.Uses, after.Uses), extraUses(after.Uses, before.Uses)) {
			if len(refusal.Usages) < maxPlaces {
				refusal.Usages = append(refusal.Usages, placeOf(root, use.Path, use.At, "", use.Text))
			}
		}
		if refusal.Usages == nil {
			return nil
		}
		return refusal
	}, err
}

// extraUses returns the uses in files that have more of them than of the others.
func extraUses(uses, others []lang.Reference) []lang.Reference {
	ignored := func(use lang.Reference) bool { return use.Access == lang.Doc || use.Imports }
	uses = slices.DeleteFunc(slices.Clone(uses), ignored)
	surplus := map[string]int{}
	for _, use := range uses {
		surplus[use.Path]++
	}
	for _, other := range slices.DeleteFunc(slices.Clone(others), ignored) {
		surplus[other.Path]--
	}
	return slices.DeleteFunc(uses, func(use lang.Reference) bool { return surplus[use.Path] <= 0 })
}

var continues = regexp.MustCompile(`^\s*([\pL_$][\pL\p{Nd}_$]*)\s*->`)

func parseParameters(written []string, grammar *syntax.Grammar) ([]lang.Parameter, error) {
	if written == nil {
		return nil, nil
	}
	parameters := []lang.Parameter{}
	for _, entry := range written {
		for _, item := range splitList(entry, grammar) {
			var parameter lang.Parameter
			from := continues.FindStringSubmatch(item)
			if from != nil {
				parameter.From = from[1]
				item = item[len(from[0]):]
			}
			parameter.Declaration = item
			at := syntax.IndexOutside(strings.ReplaceAll(grammar.Mask(item), "=>", "->"), "=")
			if at >= 0 {
				parameter.Declaration = item[:at]
				parameter.Value = strings.TrimSpace(item[at+1:])
			}
			parameter.Declaration = strings.TrimSpace(parameter.Declaration)
			if parameter.Declaration == "" {
				return nil, fault.New(fault.InvalidArgument, "%q has a parameter with no name", entry).
					WithHint("Write each as `[old ->] declaration [= value]`.")
			}
			parameters = append(parameters, parameter)
		}
	}
	return parameters, nil
}

// splitList takes apart several parameters that were written as one item.
func splitList(entry string, grammar *syntax.Grammar) []string {
	at := syntax.IndexOutside(grammar.Mask(entry), ",")
	if at < 0 {
		return []string{entry}
	}
	return append([]string{entry[:at]}, splitList(entry[at+1:], grammar)...)
}

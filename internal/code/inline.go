package code

import (
	"context"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Inline replaces the uses of a function, a constant or a local variable by its definition, and removes the declaration.
// With onlyHere it replaces just the use at the target's position.
func Inline(ctx context.Context, project *workspace.Project, target Target, onlyHere bool, options EditOptions) (Edited, error) {
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{refactoring: true}
		snapshot, symbol, err := resolveOne(ctx, view, target, answer)
		if err != nil {
			return answer, err
		}
		if symbol.Kind != lang.Function && symbol.Kind != lang.Method && !symbol.Kind.HoldsValue() {
			return answer, fault.New(fault.InvalidArgument, "%s is a %s, which cannot be inlined",
				NameOf(project.Root, symbol), symbol.Kind).
				WithHint("Name a function, a method, a constant or a local variable.")
		}
		group, err := overrideGroupOf(ctx, snapshot, []lang.Symbol{symbol})
		if err == nil {
			err = refuseDispatch(project.Root, group)
		}
		if err != nil {
			return answer, err
		}
		inlining := lang.Inlining{Symbol: symbol, Remove: !onlyHere, Force: options.Force}
		inlining.Uses = slices.DeleteFunc(slices.Clone(group.Uses), func(use lang.Reference) bool {
			return use.Access == lang.Doc || use.Path == symbol.Path && use.At == symbol.At
		})
		if onlyHere {
			inlining.Uses, err = useAt(project, target.Normalized(), symbol, inlining.Uses)
		} else {
			_, err = accountForAll(ctx, view, snapshot, symbol, answer, options)
		}
		if err != nil {
			return answer, err
		}
		if !slices.ContainsFunc(inlining.Uses, func(use lang.Reference) bool { return !use.Imports }) {
			return answer, fault.New(fault.InvalidArgument, "%s has no uses to inline", NameOf(project.Root, symbol)).
				WithHint("Use safe_delete to remove it.")
		}
		key := workspace.KeyOf("inline", keyOf(symbol), target, onlyHere, options.Force)
		answer.Edit, err = planOnly(ctx, project, snapshot, key, func(ctx context.Context, engine lang.Refactorer, plan *edit.Plan) error {
			if inliner, can := engine.(lang.Inliner); can {
				return inliner.Inline(ctx, plan, inlining)
			}
			return notOffered("inline", snapshot)
		})
		if err == nil && !onlyHere {
			answer.Mentions = answer.occurrences.mentionsLeft(answer.Edit, answer.language, symbol)
		}
		return answer, err
	})
}

func notOffered(what string, snapshot *workspace.Snapshot) error {
	return fault.New(fault.Unsupported, "Sextant cannot %s in %s", what, snapshot.Language.Title).
		WithHint("Use your own file tools for this; get_problems then shows what is left to fix.")
}

// resolveOne returns the project's one declaration that a target means, and makes it the subject of a proposal.
func resolveOne(ctx context.Context, view *workspace.View, target Target, answer *proposal) (*workspace.Snapshot, lang.Symbol, error) {
	resolution, err := resolveInProject(ctx, view, target, &answer.Completeness)
	if err != nil {
		return nil, lang.Symbol{}, err
	}
	symbol, err := resolution.entity(view.Project.Root)
	if err != nil {
		return nil, symbol, err
	}
	answer.subject = symbol.Name
	answer.language = resolution.snapshot.Language
	answer.occurrences, err = occurrencesOf(ctx, view, trimPrivatePrefix(symbol.Name))
	return resolution.snapshot, symbol, err
}

// accountForAll returns a symbol's references. Unless forced, it fails if there may be more.
func accountForAll(
	ctx context.Context, view *workspace.View, snapshot *workspace.Snapshot, symbol lang.Symbol, answer *proposal, options EditOptions,
) ([]lang.Reference, error) {
	wanted := map[string][]lang.Symbol{symbol.Name: {symbol}}
	r, err := prepareRenaming(ctx, view, snapshot, wanted, answer, RenameOptions{EditOptions: options})
	if err != nil {
		return nil, err
	}
	return r.list[0].Uses, nil
}

// refuseDispatch fails for a method of which the receiver's class decides which body runs.
func refuseDispatch(root string, group lang.OverrideGroupResult) error {
	others := slices.Concat(group.Symbols[1:], group.Inherited)
	if len(others) == 0 {
		return nil
	}
	return fault.New(fault.Unsupported, "%s overrides, implements or is overridden by %s, so a call may run another body",
		NameOf(root, group.Symbols[0]), NameOf(root, others[0])).
		WithHint("No files were changed. Make this change by hand.")
}

// useAt returns the one of some uses that a target's position names.
func useAt(project *workspace.Project, target Target, symbol lang.Symbol, uses []lang.Reference) ([]lang.Reference, error) {
	path := text.Canonical(project.Absolute(target.Path))
	uses = slices.DeleteFunc(uses, func(use lang.Reference) bool {
		return use.Imports || use.Path != path || use.At.Line != target.Line || target.Column != 0 && use.At.Column > target.Column
	})
	switch {
	case len(uses) == 0:
		return nil, fault.New(fault.InvalidArgument, "`onlyHere` needs the position of a use of %s", symbol.Name).
			WithHint("Pass the `path` and `line` of the use, with `column` or `symbol`.")
	case len(uses) > 1 && target.Column == 0:
		return nil, fault.New(fault.InvalidArgument, "line %d has %d uses of %s", target.Line, len(uses), symbol.Name).
			WithHint("Pass the `column` of one.")
	}
	return uses[len(uses)-1:], nil
}

// entity is one, except that declarations of one name in one file are the same thing where there is no overloading, as
// TypeScript's overload signatures are.
func (r resolved) entity(root string) (lang.Symbol, error) {
	first := r.symbols[0]
	isOther := func(symbol lang.Symbol) bool { return symbol.ID != first.ID || symbol.Path != first.Path }
	if !r.snapshot.Language.Overloads && first.ID != "" && !slices.ContainsFunc(r.symbols, isOther) {
		return first, nil
	}
	return r.one(root)
}

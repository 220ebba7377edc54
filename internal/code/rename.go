package code

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

var identifier = regexp.MustCompile(`^#?[\pL_$][\pL\p{Nd}_$]*$`)

func checkName(name string) error {
	if identifier.MatchString(name) {
		return nil
	}
	return fault.New(fault.InvalidArgument, "%q is not a valid name", name).
		WithHint("Pass the simple name alone, with no package, type or parameters.")
}

// RenameOptions say what a rename changes besides the symbol and its references.
type RenameOptions struct {
	EditOptions
	// Accessors renames a field's getters and setters.
	Accessors bool
	// PossibleUses and Mentions select those that change too.
	PossibleUses, Mentions Places
	// canInclude is set if the calling tool has those two arguments.
	canInclude bool
	// followsSubclasses is set if the edit finds the calls of an inherited constructor by itself.
	followsSubclasses bool
}

// Rename renames a symbol and its overrides. It returns the renamed declarations as they were before the edit.
func Rename(
	ctx context.Context, project *workspace.Project, target Target, newName string, options RenameOptions,
) (Edited, []lang.Symbol, error) {
	if err := checkName(newName); err != nil {
		return Edited{}, nil, err
	}
	options.canInclude = true
	var renamed []lang.Symbol
	edited, err := write(ctx, project, options.EditOptions, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		resolution, err := resolveInProject(ctx, view, target, &answer.Completeness)
		if err != nil {
			return answer, err
		}
		first := resolution.symbols[0]
		answer.subject = first.Name
		renamed = nil
		switch {
		case first.Kind == lang.Package:
			return answer, fault.New(fault.InvalidArgument,
				"%s is a package or a module, whose name comes from its path", first.Name).
				WithHint("Use move_file.")
		case first.Kind == lang.Constructor || first.Embedded:
			return answer, fault.New(fault.InvalidArgument,
				"the name of %s is determined by its type", NameOf(project.Root, first)).
				WithHint("Rename the type.")
		case first.Name == newName:
			return answer, nil
		}
		wanted := map[string][]lang.Symbol{newName: resolution.symbols}
		if options.Accessors {
			if err := addAccessors(ctx, resolution, newName, wanted); err != nil {
				return answer, err
			}
		}
		r, err := prepareRenaming(ctx, view, resolution.snapshot, wanted, answer, options)
		if err != nil {
			return answer, err
		}
		for _, renaming := range r.list {
			renamed = append(renamed, renaming.Symbols...)
		}
		answer.Edit, err = planOnly(
			ctx,
			project,
			resolution.snapshot,
			workspace.KeyOf("rename", newName, options.Accessors, r.replacements(), keyOf(resolution.symbols...)),
			func(ctx context.Context, refactorer lang.Refactorer, plan *edit.Plan) error {
				return refactorer.Rename(ctx, plan, r.list)
			},
		)
		if err == nil && answer.Changes == nil {
			err = fault.New(fault.Unsupported,
				"%s found no text to change for %s",
				resolution.snapshot.Language.EngineName, NameOf(project.Root, first)).
				WithHint("It may be generated or implicit. Rename the declaration that it is generated from.")
		}
		r.finish(answer)
		if slices.ContainsFunc(r.list, func(renaming lang.Renaming) bool {
			return r.occurrences.inSources(answer.language, trimPrivatePrefix(renaming.NewName))
		}) {
			answer.postCheck = checkSameBindings(answer.Edit, r.list)
		}
		return answer, err
	})
	return edited, renamed, err
}

// addAccessors adds the methods of a field's type that are named after it.
func addAccessors(ctx context.Context, field resolved, newName string, wanted map[string][]lang.Symbol) error {
	first := field.symbols[0]
	if !first.Kind.HoldsValue() || first.ID == "" {
		return nil
	}
	capital := func(name string) string {
		r, size := utf8.DecodeRuneInString(name)
		return string(unicode.ToUpper(r)) + name[size:]
	}
	from := strings.TrimLeft(first.Name, "#_")
	to := strings.TrimLeft(newName, "#_")
	names := map[string]string{from: to, capital(from): capital(to)}
	for _, verb := range []string{"get", "set", "is", "has", "with"} {
		names[verb+capital(from)] = verb + capital(to)
		names[capital(verb)+capital(from)] = capital(verb) + capital(to)
		names[verb+"_"+from] = verb + "_" + to
	}
	declared, err := workspace.Query(
		ctx,
		field.snapshot,
		workspace.KeyOf("accessors", from),
		func(ctx context.Context, engine lang.Engine) (partialList[lang.Symbol], error) {
			return withGaps(engine.Declarations(ctx, slices.Collect(maps.Keys(names)), false))
		},
	)
	owner := strings.TrimSuffix(first.ID, first.Name)
	for _, method := range declared.items {
		name := names[method.Name]
		isOwnMethod := method.Kind == lang.Method && withoutParameters(method.ID) == owner+method.Name
		if isOwnMethod && name != method.Name {
			wanted[name] = append(slices.Clip(wanted[name]), method)
		}
	}
	return err
}

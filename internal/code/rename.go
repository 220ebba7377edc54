package code

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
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

// Rename renames a symbol and its overrides. With accessors, it also renames a field's getters and setters. It
// returns the renamed declarations as they were before the edit.
func Rename(
	ctx context.Context,
	project *workspace.Project,
	target Target,
	newName string,
	accessors bool,
	options EditOptions,
) (Edited, []lang.Symbol, error) {
	if err := checkName(newName); err != nil {
		return Edited{}, nil, err
	}
	var renamed []lang.Symbol
	edited, err := write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		resolution, err := resolveInProject(ctx, view, target, &answer.Completeness)
		if err != nil {
			return answer, err
		}
		first := resolution.symbols[0]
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
		if accessors {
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
			workspace.KeyOf("rename", newName, accessors, keyOf(resolution.symbols...)),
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

// renamings are the override groups that one refactoring changes.
type renamings struct {
	list        []lang.Renaming
	occurrences *occurrences
}

// prepareRenaming finds the override group of the symbols for each new name, and refuses those that cannot be changed as a whole.
func prepareRenaming(
	ctx context.Context,
	view *workspace.View,
	snapshot *workspace.Snapshot,
	wanted map[string][]lang.Symbol,
	answer *proposal,
	options EditOptions,
) (r renamings, err error) {
	answer.refactoring = true
	answer.language = snapshot.Language
	var words []string
	for newName, symbols := range wanted {
		words = append(words, trimPrivatePrefix(newName), trimPrivatePrefix(symbols[0].Name))
	}
	r.occurrences, err = occurrencesOf(ctx, view, words...)
	if err != nil {
		return r, err
	}
	answer.occurrences = r.occurrences
	for _, newName := range slices.Sorted(maps.Keys(wanted)) {
		group, err := overrideGroupOf(ctx, snapshot, wanted[newName])
		if err == nil && !options.Force {
			err = refuseInherited(group, view.Project.Root)
		}
		if err == nil {
			err = checkGroupCoverage(group, r.occurrences, snapshot.Language, answer, options)
		}
		if err != nil {
			return r, err
		}
		r.list = append(r.list, lang.Renaming{OverrideGroup: group.OverrideGroup, NewName: newName})
	}
	return r, nil
}

// finish lists the remaining mentions of the old names.
func (r renamings) finish(answer *proposal) {
	var words []string
	for _, renaming := range r.list {
		name := renaming.Symbols[0].Name
		if name != renaming.NewName {
			words = append(words, trimPrivatePrefix(name))
		}
	}
	answer.Mentions = r.occurrences.left(answer.Edit, answer.language, words...)
	first := r.list[0].Symbols[0]
	if first.ID == "" && first.Kind == lang.Variable {
		answer.Mentions = slices.DeleteFunc(answer.Mentions, func(m TextMatch) bool { return m.Path != first.Path })
	}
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

// checkSameBindings returns a post-check that fails unless each renamed symbol is used on the same lines as before.
// A name that shadows or overrides another often still compiles.
func checkSameBindings(after edit.Edit, list []lang.Renaming) func(context.Context, lang.Engine) error {
	return func(ctx context.Context, engine lang.Engine) error {
		for _, renaming := range list {
			renaming = belowImports(after, renaming)
			symbols, err := renamedSymbols(ctx, engine, after, renaming)
			if err != nil {
				return err
			}
			group, err := findOverrideGroup(ctx, engine, symbols)
			if err != nil {
				return err
			}
			if len(group.Inherited) > 0 {
				return refuse("%s would then override or implement %s", renaming.NewName, NameOf(after.Root, group.Inherited[0]))
			}
			if err := sameLines(after, renaming, group.Uses); err != nil {
				return err
			}
		}
		return nil
	}
}

// belowImports shifts an override group's positions down by the import lines that the edit adds to their files.
func belowImports(after edit.Edit, renaming lang.Renaming) lang.Renaming {
	added := map[string]int{}
	for _, change := range after.Changes {
		path := after.Absolute(change.Path)
		added[after.Moved(path)] += bytes.Count(change.After.Content, []byte("\n")) - bytes.Count(change.Before.Content, []byte("\n"))
	}
	renaming.Symbols = slices.Clone(renaming.Symbols)
	renaming.Uses = slices.Clone(renaming.Uses)
	for i, symbol := range renaming.Symbols {
		renaming.Symbols[i].At.Line += added[after.Moved(symbol.Path)]
	}
	for i, use := range renaming.Uses {
		renaming.Uses[i].At.Line += added[after.Moved(use.Path)]
	}
	return renaming
}

// renamedSymbols finds an override group's declarations again. A rename moves them only within their lines.
func renamedSymbols(ctx context.Context, engine lang.Engine, after edit.Edit, renaming lang.Renaming) ([]lang.Symbol, error) {
	var symbols []lang.Symbol
	for _, old := range renaming.Symbols {
		path := after.Moved(old.Path)
		column := old.At.Column
		for _, use := range renaming.Uses {
			if use.Path == old.Path && use.At.Line == old.At.Line && use.At.Column < old.At.Column {
				column += utf8.RuneCountInString(renaming.NewName) - utf8.RuneCountInString(old.Name)
			}
		}
		source, err := engine.Source(ctx, path)
		if err != nil {
			return nil, err
		}
		places := source.Document.FindWord(old.At.Line, trimPrivatePrefix(renaming.NewName))
		if places == nil {
			continue // It has no source position.
		}
		distance := func(at text.Position) int { return max(at.Column-column, column-at.Column) }
		there, err := engine.SymbolsAt(
			ctx, path, slices.MinFunc(places, func(a, b text.Position) int { return distance(a) - distance(b) }),
		)
		if err != nil {
			return nil, err
		}
		symbols = append(symbols, there...)
	}
	return symbols, nil
}

func sameLines(after edit.Edit, renaming lang.Renaming, uses []lang.Reference) error {
	type line struct {
		path   string
		number int
	}
	surplus := map[line]int{}
	for _, use := range renaming.Uses {
		if use.Access != lang.Doc && !use.Imports {
			surplus[line{after.Moved(use.Path), use.At.Line}]--
		}
	}
	for _, use := range uses {
		if use.Access != lang.Doc && !use.Imports {
			surplus[line{use.Path, use.At.Line}]++
		}
	}
	oldName := renaming.Symbols[0].Name
	refusal := refuse("the name %s is already in use, so the edit would change what some references resolve to", renaming.NewName)
	note := func(path string, use lang.Reference, sign int, message string) {
		key := line{path, use.At.Line}
		if surplus[key]*sign > 0 && len(refusal.Usages) < maxPlaces {
			refusal.Usages = append(refusal.Usages, placeOf(after.Root, use.Path, use.At, message, use.Text))
			surplus[key] = 0
		}
	}
	for _, use := range uses {
		note(use.Path, use, 1, fmt.Sprintf("this use of %s would resolve to the renamed %s", renaming.NewName, oldName))
	}
	for _, use := range renaming.Uses {
		note(after.Moved(use.Path), use, -1, fmt.Sprintf("%s would resolve to a different %s here", oldName, renaming.NewName))
	}
	if refusal.Usages == nil {
		return nil
	}
	return refusal
}

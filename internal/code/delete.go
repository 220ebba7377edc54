package code

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Delete removes a declaration, or a file if the target has only a path, unless it is still used.
func Delete(ctx context.Context, project *workspace.Project, target Target, options EditOptions) (Edited, error) {
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		answer.refactoring = true
		d := &deletion{view: view, answer: answer, EditOptions: options}
		if target.Path != "" && target == (Target{Path: target.Path}) {
			return answer, d.file(ctx, target.Path)
		}
		return answer, d.declaration(ctx, target)
	})
}

type deletion struct {
	EditOptions
	view     *workspace.View
	answer   *proposal
	snapshot *workspace.Snapshot
	// isDeleted reports whether a use is inside the code being deleted.
	isDeleted func(lang.Reference) bool
}

func (d *deletion) file(ctx context.Context, path string) error {
	project := d.view.Project
	file, err := writableNoFollow(project, path)
	if err != nil {
		return err
	}
	if info, err := os.Lstat(file.Path); err == nil && info.IsDir() {
		return fault.New(fault.InvalidArgument, "%s is a folder", path).
			WithHint("Delete its files one by one. The folder is removed with the last file.")
	}
	plan := edit.NewPlan(project.Bounds(), nil)
	if err := plan.Delete(file.Path); err != nil {
		return err
	}
	d.answer.Edit, err = plan.Finish()
	if err != nil {
		return err
	}
	var symbols []lang.Symbol
	if file.Language != nil && file.Language.Start != nil {
		d.snapshot, err = d.view.Open(ctx, file.Language)
		if err != nil {
			return err
		}
		d.answer.language = file.Language
		outline, err := outlineOf(ctx, d.snapshot, file.Path)
		if err != nil {
			return err
		}
		d.answer.add(outline.gaps...)
		symbols = slices.DeleteFunc(slices.Clone(outline.items), func(symbol lang.Symbol) bool {
			return symbol.Depth > 0 || symbol.Name == "_" || symbol.Kind == lang.Package
		})
	}
	d.isDeleted = func(use lang.Reference) bool { return use.Path == file.Path }
	o, err := d.refuseIfUsed(ctx, text.Relative(project.Root, file.Path), symbols, stemOf(file.Path))
	if err == nil {
		d.answer.Mentions = mentionsOfPath(o, d.answer, file.Path, "")
	}
	return err
}

func (d *deletion) declaration(ctx context.Context, target Target) error {
	project := d.view.Project
	resolution, err := resolveInProject(ctx, d.view, target, &d.answer.Completeness)
	if err != nil {
		return err
	}
	first := resolution.symbols[0]
	if first.Kind == lang.Package {
		return fault.New(fault.InvalidArgument, "%s is a package or a module", first.Name).
			WithHint("Pass the `path` of a file, with no symbol.")
	}
	d.answer.subject = first.Name
	d.snapshot = resolution.snapshot
	d.answer.language = d.snapshot.Language
	detached, err := d.detachedMembers(ctx, first)
	if err != nil {
		return err
	}
	symbols, err := describe(ctx, d.snapshot, slices.Concat(resolution.symbols, detached), false)
	if err != nil {
		return err
	}
	d.isDeleted = func(use lang.Reference) bool {
		return slices.ContainsFunc(symbols, func(symbol lang.Symbol) bool {
			// The extent of a local may be its whole line.
			return symbol.Path == use.Path && (symbol.At == use.At || symbol.ID != "" && symbol.Extent.Contains(use.At))
		})
	}
	o, err := d.refuseIfUsed(ctx, OverloadSetName(project.Root, first), resolution.symbols)
	if err != nil {
		return err
	}
	if err := d.refuseEffects(ctx, symbols[0]); err != nil {
		return err
	}
	d.answer.Edit, err = planOnly(
		ctx,
		project,
		d.snapshot,
		workspace.KeyOf("delete", keyOf(symbols...)),
		func(ctx context.Context, refactorer lang.Refactorer, plan *edit.Plan) error {
			return refactorer.Delete(ctx, plan, symbols)
		},
	)
	d.answer.Mentions = o.mentionsLeft(d.answer.Edit, d.snapshot.Language, first)
	return err
}

// refuseEffects fails if a declaration that nothing names still matters to the program.
func (d *deletion) refuseEffects(ctx context.Context, symbol lang.Symbol) error {
	if d.Force {
		return nil
	}
	key := workspace.KeyOf("deletionEffect", keyOf(symbol))
	effect, err := workspace.Query(ctx, d.snapshot, key, func(ctx context.Context, engine lang.Engine) (string, error) {
		if reviewer, ok := engine.(lang.DeletionReviewer); ok {
			return reviewer.DeletionEffect(ctx, symbol)
		}
		return "", nil
	})
	if err == nil && effect != "" {
		return refuse("%s", effect)
	}
	return err
}

// detachedMembers returns the members of a type that are declared outside it.
func (d *deletion) detachedMembers(ctx context.Context, owner lang.Symbol) ([]lang.Symbol, error) {
	if !owner.Kind.IsType() || owner.ID == "" {
		return nil, nil
	}
	group, err := overrideGroupOf(ctx, d.snapshot, []lang.Symbol{owner})
	if err != nil {
		return nil, err
	}
	files := map[string]bool{}
	for _, use := range group.Uses {
		if strings.HasPrefix(use.Enclosing, owner.ID+"#") {
			files[use.Path] = true
		}
	}
	var members []lang.Symbol
	for _, path := range slices.Sorted(maps.Keys(files)) {
		outline, err := outlineOf(ctx, d.snapshot, path)
		if err != nil {
			return nil, err
		}
		for _, symbol := range outline.items {
			if strings.HasPrefix(symbol.ID, owner.ID+"#") && (path != owner.Path || !owner.Extent.Contains(symbol.At)) {
				members = append(members, symbol)
			}
		}
	}
	return members, nil
}

// refuseIfUsed fails if the symbols are still used. It returns the occurrences of their names and of the extra words.
func (d *deletion) refuseIfUsed(ctx context.Context, what string, symbols []lang.Symbol, words ...string) (*occurrences, error) {
	for _, symbol := range symbols {
		words = append(words, trimPrivatePrefix(symbol.Name))
	}
	o, err := occurrencesOf(ctx, d.view, words...)
	if err != nil {
		return nil, err
	}
	d.answer.occurrences = o
	root := d.view.Project.Root
	var usages []fault.Place
	var refusal error
	for _, symbol := range symbols {
		group, err := overrideGroupOf(ctx, d.snapshot, []lang.Symbol{symbol})
		if err != nil {
			return nil, err
		}
		for _, use := range group.Uses {
			place := placeOf(root, use.Path, use.At, "", use.Text)
			if !use.Declares && use.Access != lang.Doc && !d.isDeleted(use) && !slices.Contains(usages, place) {
				usages = append(usages, place)
			}
		}
		// A member that overrides a library method may be deleted along with its type.
		isOwner := func(other lang.Symbol) bool { return strings.HasPrefix(symbol.ID, other.ID+"#") }
		if len(symbols) == 1 || !slices.ContainsFunc(symbols, isOwner) {
			if err := refuseInherited(group, root); refusal == nil {
				refusal = err
			}
		}
		isDeleted := func(path string, at text.Position) bool { return d.isDeleted(lang.Reference{Path: path, At: at}) }
		group.Gaps = slices.DeleteFunc(slices.Clone(group.Gaps), func(gap lang.Gap) bool { return gap.Local && isDeleted(gap.Path, gap.At) })
		others, err := accountForGroup(ctx, group, o, d.answer, d.EditOptions)
		if err != nil && !fault.Is(err, fault.Conflict) {
			return nil, err
		}
		d.answer.addPossible(slices.DeleteFunc(others.Possible, func(use PossibleUse) bool { return isDeleted(use.Path, use.At) })...)
		refusal = cmp.Or(refusal, err)
	}
	switch {
	case d.Force:
		return o, nil
	case usages != nil:
		refusal := refuse("%s has %s", what, text.Count(len(usages), "usage"))
		refusal.Usages = usages[:min(len(usages), maxPlaces)]
		return nil, refusal
	}
	return o, cmp.Or(refusal, refusePossible(root, what, d.answer.Possible, false))
}

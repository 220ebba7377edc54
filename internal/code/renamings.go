package code

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/workspace"
)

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
	options RenameOptions,
) (r renamings, err error) {
	root := view.Project.Root
	possibleUses, err := options.PossibleUses.compile(view.Project, "includePossibleUses")
	if err != nil {
		return r, err
	}
	mentions, err := options.Mentions.compile(view.Project, "includeMentions")
	if err != nil {
		return r, err
	}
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
	var left []PossibleUse
	for _, newName := range slices.Sorted(maps.Keys(wanted)) {
		group, err := overrideGroupOf(ctx, snapshot, wanted[newName])
		if err == nil && !options.Force {
			err = refuseInherited(group, root)
		}
		if err != nil {
			return r, err
		}
		group.Gaps = slices.DeleteFunc(slices.Clone(group.Gaps),
			func(gap lang.Gap) bool { return gap.Subclasses && options.followsSubclasses })
		others, err := accountForGroup(ctx, group, r.occurrences, answer, options.EditOptions)
		if err != nil {
			return r, err
		}
		renaming := lang.Renaming{OverrideGroup: group.OverrideGroup, NewName: newName}
		respell := respeller(snapshot.Language, group.Symbols[0], newName)
		for _, use := range others.Possible {
			if replacement, ok := respell(use.TextMatch); possibleUses.takes(use.TextMatch) && ok {
				renaming.Replacements = append(renaming.Replacements, replacement)
			} else {
				left = append(left, use)
			}
		}
		for _, mention := range others.Mentions {
			if replacement, ok := respell(mention.TextMatch); mentions.takes(mention.TextMatch) && ok {
				renaming.Replacements = append(renaming.Replacements, replacement)
			}
		}
		r.list = append(r.list, renaming)
	}
	if err := cmp.Or(possibleUses.refuseUnmatched(root), mentions.refuseUnmatched(root)); err != nil {
		return r, err
	}
	// What is possible for a field may be a reference of its accessor.
	answer.addPossible(slices.DeleteFunc(left, r.changes)...)
	if options.Force {
		return r, nil
	}
	first := r.list[0]
	return r, refusePossible(root, first.Symbols[0].Name, answer.Possible, options.canInclude)
}

// respeller returns the replacement that gives an occurrence of one of a symbol's spellings the new name. There is none
// for an alias, nor in a file that is not on disk.
func respeller(language *lang.Language, symbol lang.Symbol, newName string) func(TextMatch) (lang.Replacement, bool) {
	before := spellings(language, symbol)
	symbol.Name = newName
	after := spellings(language, symbol)
	return func(m TextMatch) (lang.Replacement, bool) {
		at := slices.IndexFunc(before, func(spelling lang.Spelling) bool { return spelling.Word == m.Matched })
		if at < 0 || len(after) != len(before) || after[at].Word == "" {
			return lang.Replacement{}, false
		}
		return lang.Replacement{Path: m.Path, At: m.At, Old: m.Matched, New: after[at].Word}, true
	}
}

// changes reports whether one of the renamings changes the name at a place.
func (r renamings) changes(use PossibleUse) bool {
	return slices.ContainsFunc(r.list, func(renaming lang.Renaming) bool {
		return slices.ContainsFunc(renaming.Uses, func(other lang.Reference) bool { return other.Path == use.Path && other.At == use.At })
	})
}

func (r renamings) replacements() []lang.Replacement {
	var all []lang.Replacement
	for _, renaming := range r.list {
		all = append(all, renaming.Replacements...)
	}
	return all
}

// finish lists the remaining mentions of the old names.
func (r renamings) finish(answer *proposal) {
	var symbols []lang.Symbol
	for _, renaming := range r.list {
		if renaming.Symbols[0].Name != renaming.NewName {
			symbols = append(symbols, renaming.Symbols[0])
		}
	}
	answer.Mentions = r.occurrences.mentionsLeft(answer.Edit, answer.language, symbols...)
}

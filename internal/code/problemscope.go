package code

import (
	"slices"

	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// languagesToCheck returns the languages that can have a problem in the selected files, and the project's others.
// A file that another language's build compiles needs that language, and not its own. Paths that select no source or
// build file may name something else that a checker reads, so they need every language.
func languagesToCheck(view *workspace.View, selection compiledFilter) (needed, leftOut []*lang.Language) {
	named := selection.pathPredicate()
	if named == nil {
		return view.Languages(), nil
	}
	isClaimed := view.Project.ClaimedFiles()
	all := view.LanguagesWith(func(path string) bool { return named(path) && !isClaimed(path) })
	for _, language := range all {
		if view.HasFileOf(language, func(path string) bool { return named(path) && !isClaimed(path) }) ||
			language.Claims != nil && view.HasClaimedFile(named) {
			needed = append(needed, language)
		} else {
			leftOut = append(leftOut, language)
		}
	}
	if needed == nil {
		return all, nil
	}
	return needed, leftOut
}

// lacking returns those of the languages that the check left out.
func (c *problemSet) lacking(languages []*lang.Language) (lacking []*lang.Language) {
	for _, language := range languages {
		if slices.Contains(c.leftOut, language) {
			lacking = append(lacking, language)
		}
	}
	return lacking
}

// markGaps returns a gap for each of the languages that a mark cannot be compared in. The check may be nil.
func (c *problemSet) markGaps(root string, languages []*lang.Language) (gaps []lang.Gap) {
	if c == nil {
		return nil
	}
	for _, language := range c.lacking(languages) {
		reason := "the mark was created for `paths` with no " + language.Title + " file, so all those problems count as new"
		gaps = append(gaps, lang.Gap{Path: root, Reason: reason})
	}
	return gaps
}

package workspace

import (
	"slices"

	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// ignoreRules returns the project's ignore rules as they are on disk.
func (p *Project) ignoreRules() *git.Ignores {
	rules := p.ignores.Load()
	if rules == nil || rules.Outdated() {
		rules = git.NewIgnores(p.Folders())
		p.ignores.Store(rules)
	}
	return rules
}

// countSources returns the tracker's counts, without the languages whose sources git ignores altogether.
// Those are build output, such as a bundle in a Go project, and must not start an engine.
// Where that goes for every language, the ignore rules are what is unusual, and all count.
func (p *Project) countSources(tracker *watch.Tracker) map[string]int {
	counts := tracker.Counts()
	served := slices.DeleteFunc(p.languages.present(counts), func(l *lang.Language) bool { return l.Start == nil })
	if len(served) < 2 {
		return counts
	}
	rules := p.ignoreRules()
	isSource := func(path string) bool { return !rules.Match(path, false) }
	outputOnly := slices.DeleteFunc(slices.Clone(served), func(l *lang.Language) bool {
		return slices.ContainsFunc(tracker.Files(l.Name), isSource)
	})
	if len(outputOnly) < len(served) {
		for _, language := range outputOnly {
			delete(counts, language.Name)
		}
	}
	return counts
}

// Languages returns the languages of the project that have an engine.
func (v *View) Languages() []*lang.Language { return v.LanguagesWith(nil) }

// LanguagesWith is Languages for a call that names files. It adds the languages whose sources
// git ignores altogether, if named accepts one of those. named may be nil.
func (v *View) LanguagesWith(named func(path string) bool) []*lang.Language {
	return slices.DeleteFunc(slices.Clone(v.Project.languages.all), func(language *lang.Language) bool {
		if language.Start == nil {
			return true
		}
		return v.counts[language.Name] == 0 && (named == nil || !slices.ContainsFunc(v.tracker.Files(language.Name), named))
	})
}

// IgnoredLanguages returns a gap for each language that Languages leaves out because git ignores its sources.
func (v *View) IgnoredLanguages() []lang.Gap {
	var gaps []lang.Gap
	for _, language := range v.LanguagesWith(func(string) bool { return true }) {
		if files := v.tracker.Files(language.Name); v.counts[language.Name] == 0 && len(files) > 0 {
			reason := "git ignores all " + language.Title + " files, so they are included only when a call names one of " +
				"them or its folder"
			gaps = append(gaps, lang.Gap{Path: files[0], Reason: reason})
		}
	}
	return gaps
}

// LanguagesIn returns the languages with an engine that have a source at or below a path.
func (v *View) LanguagesIn(path string) []*lang.Language {
	isBelow := func(file string) bool { return text.Within(path, file) }
	return slices.DeleteFunc(v.LanguagesWith(isBelow), func(language *lang.Language) bool {
		return !slices.ContainsFunc(v.tracker.Files(language.Name), isBelow)
	})
}

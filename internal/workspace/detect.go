package workspace

import (
	"fmt"
	"path/filepath"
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
// Nor must files that another language's build has claimed.
// Where that goes for every language, the ignore rules are what is unusual, and all count.
func (p *Project) countSources(tracker *watch.Tracker) map[string]int {
	counts := tracker.Counts()
	served := slices.DeleteFunc(p.languages.present(counts), func(l *lang.Language) bool { return l.Start == nil })
	if len(served) < 2 {
		return counts
	}
	rules := p.ignoreRules()
	isClaimed := p.ClaimedFiles()
	isSource := func(path string) bool { return !rules.Match(path, false) && !isClaimed(path) }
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

// ClaimedFiles returns a predicate for the files that another language's build compiles. It reads each folder once.
func (p *Project) ClaimedFiles() func(path string) bool {
	byDir := map[string][]string{}
	return func(path string) bool {
		dir := filepath.Dir(path)
		own := p.LanguageOf(path)
		if own == nil || own.Claims != nil {
			return false
		}
		if _, known := byDir[dir]; !known {
			byDir[dir] = nil
			for _, language := range p.languages.all {
				if language.Claims != nil {
					byDir[dir] = append(byDir[dir], language.Claims(dir)...)
				}
			}
		}
		return slices.Contains(byDir[dir], filepath.Ext(path))
	}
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
	return v.leftOut(false, "git ignores all %s files, so they are included only when a call names one of them or its folder")
}

// ClaimedLanguages returns a gap for each language that Languages leaves out because another's build compiles its sources.
func (v *View) ClaimedLanguages() []lang.Gap {
	return v.leftOut(true, "the %s files are part of another language's build, so they are searched only when a call names "+
		"one of them or its folder")
}

func (v *View) leftOut(claimed bool, reason string) (gaps []lang.Gap) {
	isClaimed := v.Project.ClaimedFiles()
	for _, language := range v.LanguagesWith(func(string) bool { return true }) {
		if v.counts[language.Name] > 0 {
			continue
		}
		files := v.tracker.Files(language.Name)
		if at := slices.IndexFunc(files, func(path string) bool { return isClaimed(path) == claimed }); at >= 0 {
			gaps = append(gaps, lang.Gap{Path: files[at], Reason: fmt.Sprintf(reason, language.Title)})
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

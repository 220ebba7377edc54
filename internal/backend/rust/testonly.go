package rust

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/testfiles"
	"sextant/internal/text"
)

// testOnly matches the attributes of an item that is compiled only for tests.
var testOnly = regexp.MustCompile(`#!?\[(cfg\((all\(\s*)?test\s*[,)]|(\w+::)*test\b)`)

var itemKeyword = regexp.MustCompile(`\b(mod|fn|impl|trait)\b`)

// withoutTests returns a function that keeps the coverage of some sources, less the tests that stand among their code.
func withoutTests(sources []string) func(lang.FileCoverage) (lang.FileCoverage, bool) {
	slices.Sort(sources)
	return func(file lang.FileCoverage) (lang.FileCoverage, bool) {
		if _, found := slices.BinarySearch(sources, file.Path); !found {
			return file, false
		}
		document, err := text.ReadFile(file.Path, "")
		if err != nil {
			return file, false
		}
		masked := syntax.Rust.Mask(document.Text)
		for _, attribute := range testOnly.FindAllStringIndex(masked, -1) {
			start := attribute[0]
			end := syntax.Until(masked, start, "{;")
			switch {
			case masked[start+1] == '!':
				end = syntax.Until(masked, start, "")
			case !itemKeyword.MatchString(masked[start:end]):
				continue
			case strings.HasPrefix(masked[end:], "{"):
				end = syntax.Until(masked, end+1, "")
			}
			for line := document.AtByte(start).Line; line <= document.AtByte(end).Line; line++ {
				delete(file.Lines, line)
			}
		}
		return file, true
	}
}

// testModules decides by the `mod` item that includes a file, whatever the file's name.
func testModules(e *generic.Engine) func(path string) testfiles.Verdict {
	var verdicts sync.Map
	var verdictOf func(path string) testfiles.Verdict
	verdictOf = func(path string) testfiles.Verdict {
		if known, found := verdicts.Load(path); found {
			return known.(testfiles.Verdict)
		}
		parent, attributes := declarationOfModule(e, path)
		verdict := testfiles.NotCollected
		if parent == "" {
			verdict = testfiles.Undecided
		} else if testOnly.MatchString(attributes) || verdictOf(parent) == testfiles.Collected {
			verdict = testfiles.Collected
		}
		verdicts.Store(path, verdict)
		return verdict
	}
	return verdictOf
}

// declarationOfModule returns the file whose `mod` item includes another, and the code of that item's attributes.
func declarationOfModule(e *generic.Engine, path string) (parent, attributes string) {
	module := strings.TrimSuffix(path, ".rs")
	switch filepath.Base(module) {
	case "lib", "main":
		return "", ""
	case "mod":
		module = filepath.Dir(module)
	}
	dir := filepath.Dir(module)
	item := regexp.MustCompile(`\bmod\s+(r#)?` + regexp.QuoteMeta(filepath.Base(module)) + `\s*;`)
	for _, parent := range []string{dir + ".rs", filepath.Join(dir, "mod.rs"), filepath.Join(dir, "lib.rs"), filepath.Join(dir, "main.rs")} {
		code, err := e.ReadMasked(parent)
		if err != nil {
			continue
		}
		if at := item.FindStringIndex(code.Masked); at != nil {
			return parent, code.Masked[strings.LastIndexAny(code.Masked[:at[0]], ";}")+1 : at[0]]
		}
	}
	return "", ""
}

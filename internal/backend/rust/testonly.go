package rust

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"sextant/internal/backend/generic"
	"sextant/internal/testfiles"
)

// testOnly matches the attributes of an item that is compiled only for tests.
var testOnly = regexp.MustCompile(`#!?\[(cfg\((all\(\s*)?test\s*[,)]|(\w+::)*test\b)`)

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

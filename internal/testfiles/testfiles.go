// Package testfiles tells a project's tests from its production code, by the rules of each language's test runners.
package testfiles

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sextant/internal/text"
)

var javaScript = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}

// The names by which runners find tests unless they are configured otherwise.
var (
	javaScriptName = regexp.MustCompile(`(^|[._-])test\.\w+$|(^|\.)spec\.\w+$|\.(test|spec)-d\.ts$`)
	pythonName     = regexp.MustCompile(`^(test_.*|.*_test|tests|conftest)\.pyi?$`)
	// In these languages a test's class is named after it.
	className = regexp.MustCompile(`[a-z\d](Test|Tests|Spec|Suite)\.(java|kt|scala|groovy|cs|php|swift)$`)
	otherName = regexp.MustCompile(`(^|[._-])(unit)?tests?\.\w+$|^test_|_spec\.rb$`)
)

var (
	// reservedFolders hold nothing but tests and their data, wherever they are.
	reservedFolders = []string{"__tests__", "__mocks__", "testdata", "tests"}
	// usualFolders hold tests, unless they are part of a product's own sources, as django/test is.
	usualFolders = []string{"test", "spec", "specs", "e2e"}
	manifests    = []string{"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "CMakeLists.txt", "composer.json", "Gemfile"}
)

// Classifier answers for one state of the disk, and is safe for concurrent use.
type Classifier struct {
	folders text.Folders
	// These map a folder to a bool and to its runnerGlobs.
	testFolders, runnerGlobs sync.Map
}

// New returns the classifier for a project's folders.
func New(folders text.Folders) *Classifier { return &Classifier{folders: folders} }

// A Verdict is what a test runner's configuration says of a file.
type Verdict int

// The verdicts.
const (
	// Undecided leaves it to the runner's default names.
	Undecided Verdict = iota
	Collected
	// NotCollected means that the configuration names other files, so this one's name means nothing.
	NotCollected
	// Excluded means that the runner is told to skip the file. It may still be a test.
	Excluded
)

// Verdict returns what the configurations that this package reads say of a file.
func (c *Classifier) Verdict(file string) Verdict {
	if !c.folders.Contain(file) {
		return Undecided
	}
	return c.byJavaScriptRunner(file)
}

// IsTest reports whether a file is a test, or lies among the helpers and data of tests.
func (c *Classifier) IsTest(file string) bool { return c.IsTestGiven(file, c.Verdict(file)) }

// IsTestGiven is IsTest with a verdict from a configuration that a back end has read.
func (c *Classifier) IsTestGiven(file string, verdict Verdict) bool {
	if !c.folders.Contain(file) {
		return false
	}
	if verdict == Collected || verdict != NotCollected && hasTestName(file) {
		return true
	}
	root := c.folders.Of(file)
	for dir := filepath.Dir(file); dir != root && text.Within(root, dir); dir = filepath.Dir(dir) {
		if c.isTestFolder(root, dir) {
			return true
		}
	}
	return false
}

func hasTestName(file string) bool {
	name, extension := filepath.Base(file), filepath.Ext(file)
	switch {
	case slices.Contains(javaScript, extension):
		return javaScriptName.MatchString(name)
	case extension == ".py" || extension == ".pyi":
		return pythonName.MatchString(name)
	default:
		return className.MatchString(name) || otherName.MatchString(name)
	}
}

func (c *Classifier) isTestFolder(root, dir string) bool {
	name := strings.ToLower(filepath.Base(dir))
	if !slices.Contains(usualFolders, name) {
		return slices.Contains(reservedFolders, name)
	}
	if known, found := c.testFolders.Load(dir); found {
		return known.(bool)
	}
	parent := filepath.Dir(dir)
	atTop := parent == root || slices.ContainsFunc(manifests, func(name string) bool { return text.Exists(filepath.Join(parent, name)) })
	isTests := name == "test" && (atTop || filepath.Base(parent) == "src") || holdsTests(dir)
	c.testFolders.Store(dir, isTests)
	return isTests
}

func holdsTests(dir string) (found bool) {
	// A folder that cannot be read shows no tests.
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		found = err == nil && !entry.IsDir() && hasTestName(file)
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

package suite

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/text"
)

var update = flag.Bool("update", false, "rewrite the expected outputs of the scripts")

// A testLanguage is a language under test. Its scripts are testdata/<name>/*.txtar, and
// the tests in Go work on the project in the archive testdata/<name>/sample.txt.
type testLanguage struct {
	name string
	// variant tells the subtests apart where a language has a second subject, whose sample prepare changes.
	variant string
	prepare func(f *fixture)
	// caches are folders of the scratch home that are kept between runs, such as ".m2".
	caches []string
	// setUp prepares the scratch home and the environment, once. It may be nil.
	setUp func(home string) error
	// places names folders of this machine, so that scripts can write $NAME for them.
	places map[string]string
	// only names the tests that run for the language, where not all apply or they would take too long.
	only []string
	// allWhenLong has every test run for it under `make test-long`, whatever only says.
	allWhenLong bool
	// languages replaces the built-in ones in its scripts.
	languages []lang.Language
	// detection is that of its sample.
	detection detection

	// The sample has no errors. It declares the function symbol in the file
	// declaration, and calls it as often as uses says.
	symbol, declaration string
	uses                int
	// member is a symbol that needs the engine once addMemberUse has run, where the function's uses are found without it.
	member       string
	addMemberUse func(*fixture)
	// Replacing valid with broken, which is as long, in the declaration's file
	// gives errors in the file caller and in no other.
	valid, broken, caller string
	// newCaller returns a file that calls the function once from the nth new package.
	newCaller func(n int) (path, content string)

	// runFixture describes the project for runs.
	runFixture *runFixture
}

// subjects gets an entry from each language's file.
var subjects []*testLanguage

// sharedEngines finds the installed engines for all tests, and installs none.
var sharedEngines *engines.Manager

// machineEnv is the environment from before the home was moved.
var machineEnv = os.Environ()

// onlyLanguage, if set, names the one subject to test. `make test-lang` sets it.
var onlyLanguage = os.Getenv("SEXTANT_TEST_LANGUAGE")

func TestMain(m *testing.M) {
	flag.Parse()
	if onlyLanguage != "" && !slices.ContainsFunc(subjects, func(s *testLanguage) bool { return s.name == onlyLanguage }) {
		fmt.Fprintf(os.Stderr, "SEXTANT_TEST_LANGUAGE is %q, which is not a language under test\n", onlyLanguage)
		os.Exit(2)
	}
	home, err := os.MkdirTemp("", "sextant-home-")
	if err == nil {
		if err = moveHome(text.Canonical(home)); err == nil {
			m.Run()
		}
		err = errors.Join(err, os.RemoveAll(home))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// moveHome keeps the tests, and all that they start, out of the user's own files.
func moveHome(home string) error {
	installed := engines.DefaultDir()
	sharedEngines = engines.NewManager(engines.Options{Dir: installed})
	var err error
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "GIT_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	err = errors.Join(err, setVariables(
		"HOME="+home, "USERPROFILE="+home, "SEXTANT_HOME="+filepath.Join(home, "sextant"), "SEXTANT_ENGINES="+installed,
		"SHELL=/bin/sh", "GIT_CONFIG_NOSYSTEM=1",
	))
	const gitConfig = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
	err = errors.Join(err, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600))
	for _, s := range subjects {
		if !s.selected() {
			continue
		}
		for _, cache := range s.caches {
			kept, link := filepath.Join(installed, "test-home", cache), filepath.Join(home, cache)
			if text.Exists(link) {
				continue // Two subjects share it.
			}
			err = errors.Join(err, os.MkdirAll(kept, 0o700), os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(kept, link))
		}
		if err == nil && s.setUp != nil {
			err = s.setUp(home)
		}
	}
	return err
}

func setVariables(entries ...string) (err error) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

// selected reports whether the language is set up and tested in this run. With -short none is, so no engine is needed.
func (s *testLanguage) selected() bool {
	return !testing.Short() && (onlyLanguage == "" || onlyLanguage == s.name)
}

// isServedBy reports whether a language's engine is the subject's.
func (s *testLanguage) isServedBy(language lang.Language) bool {
	return language.Name == s.name || slices.Contains(language.AlsoServes, s.name)
}

// skipUnlessSelected is for a test that needs the language's engine.
func (s *testLanguage) skipUnlessSelected(t testing.TB) {
	t.Helper()
	if !s.selected() {
		t.Skipf("%s is left out by -short or SEXTANT_TEST_LANGUAGE", s.name)
	}
}

// skipUnlessFullRun is for a test that needs programs which only `make test` installs.
func skipUnlessFullRun(t testing.TB) {
	t.Helper()
	if testing.Short() || onlyLanguage != "" {
		t.Skip("left out by -short or SEXTANT_TEST_LANGUAGE")
	}
}

// fullSubjects returns those for which every test runs.
func fullSubjects() []*testLanguage {
	return slices.DeleteFunc(slices.Clone(subjects), func(s *testLanguage) bool { return s.only != nil })
}

// inEachLanguage runs beside other tests, since much of an engine's life is spent on one core or none.
func inEachLanguage(t *testing.T, test func(*testing.T, *testLanguage)) {
	t.Helper()
	t.Parallel()
	for _, s := range subjects {
		if s.only == nil || s.allWhenLong && rounds(1) > 1 || slices.Contains(s.only, t.Name()) {
			t.Run(s.name+s.variant, func(t *testing.T) {
				s.skipUnlessSelected(t)
				t.Parallel()
				test(t, s)
			})
		}
	}
}

// rounds returns how often a loop runs: `make test-long` asks for ten times as many.
func rounds(usual int) int {
	if os.Getenv("SEXTANT_TEST_LONG") != "" {
		return usual * 10
	}
	return usual
}

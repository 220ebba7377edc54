//go:build unix

package suite

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/backend/cpp"
	"sextant/internal/backend/golang"
	"sextant/internal/backend/python"
	"sextant/internal/backend/rust"
	"sextant/internal/backend/selftest"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/structure"
	"sextant/internal/watch"
)

// withUntested returns a manager on whose PATH is the real program, claiming a version from the future.
func withUntested(t *testing.T, p engines.Program, banner string) (*engines.Manager, string) {
	t.Helper()
	found, err := sharedEngines.Find(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), p.Command)
	script := "#!/bin/sh\ncase \"$*\" in version | --version) echo '" + banner + "'; exit;; esac\nexec '" + found.Path + "' \"$@\"\n"
	if err := os.WriteFile(path, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	env := engines.PrependPath(sharedEngines.Environ(t.Context()), filepath.Dir(path))
	return engines.NewManager(engines.Options{Dir: t.TempDir(), Env: env}), path
}

func TestAnUntestedVersionThatWorksIsUsed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		subject *testLanguage
		program engines.Program
		banner  string
	}{
		{cppSubject, cpp.Clangd(), "Apple clangd version 99.0.0 (clang-9900.0.13.5)"},
		{goSubject, golang.Gopls(), "golang.org/x/tools/gopls v0.99.0"},
		{pythonSubject, python.Ty(), "ty 99.0.0"},
		{pythonSubject, python.Ruff(), "ruff 99.0.0"},
		{pythonSubject, structure.Program(), "ast-grep 99.0.0"},
	} {
		t.Run(c.program.Name, func(t *testing.T) {
			c.subject.skipUnlessSelected(t)
			t.Parallel()
			programs, path := withUntested(t, c.program, c.banner)
			// As a setting, it is not passed over for a tested copy that this machine may have.
			programs.Configure(engines.Config{Paths: map[string]string{c.program.Name: path}})
			found, err := programs.Find(t.Context(), c.program)
			if err != nil || found.Warning != "" || !strings.Contains(found.Version, "99.0") {
				t.Errorf("found %+v, %v", found, err)
			}
		})
	}
}

func TestTheSelfTestsOfPyrightAndRustAnalyzerPass(t *testing.T) {
	t.Parallel()
	for subject, program := range map[*testLanguage]engines.Program{pythonSubject: python.Pyright(), rustSubject: rust.Analyzer()} {
		t.Run(program.Name, func(t *testing.T) {
			subject.skipUnlessSelected(t)
			t.Parallel()
			if err := program.SelfTest(t.Context(), sharedEngines); err != nil {
				t.Error(err)
			}
		})
	}
}

// A deafEngine hears only of new files.
type deafEngine struct{ lang.Engine }

func (e deafEngine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	var heard []watch.Change
	for _, change := range changes {
		if change.Kind == watch.Created {
			heard = append(heard, change)
		}
	}
	return e.Engine.Sync(ctx, heard)
}

func TestAnEngineWithStaleAnswersFailsItsSelfTest(t *testing.T) {
	cppSubject.skipUnlessSelected(t)
	t.Parallel()
	sample, err := os.ReadFile("../backend/cpp/selftest.txtar")
	if err != nil {
		t.Fatal(err)
	}
	deaf := func() lang.Language {
		language := cpp.Language()
		start := language.Start
		language.Start = func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
			engine, err := start(ctx, options)
			return deafEngine{engine}, err
		}
		return language
	}
	err = selftest.Of(deaf, string(sample))(t.Context(), sharedEngines)
	if err == nil || !strings.Contains(err.Error(), "instead of [added.cpp:3]") {
		t.Errorf("got %v", err)
	}
}

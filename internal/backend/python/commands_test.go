package python

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMypysArgumentsAreReadFromEachKindOfScript(t *testing.T) {
	dir := t.TempDir()
	for _, folder := range []string{"src", "tests", "cache"} {
		if err := os.Mkdir(filepath.Join(dir, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for script, want := range map[string]string{
		"export FILES=\"src tests\"\n${PREFIX}mypy $FILES\n":                     "src tests",
		"commands =\n    types: mypy --strict {posargs:src}\n":                   "--strict src",
		"session.install(\"mypy\", \"tests\")\nsession.run(\"mypy\", \"src\")\n": "src",
		"  - run: uv run mypy -p shop --ignore-missing-imports\n":                "--ignore-missing-imports -p shop",
		"\tmypy --install-types --cache-dir cache src && pytest tests\n":         "src",
		"mypy src\nmypy tests src\nmypy --strict cache\n":                        "src tests",
		"mypy --python-version 3.9 --exclude tests .\n":                          "--python-version=3.9 --exclude=tests .",
		"# mypy src\npip install mypy tests\nmypy\n":                             "",
	} {
		run := invocationIn(dir, script, "mypy")
		got := strings.Join(slices.Concat(run.flags, run.targets), " ")
		got = strings.NewReplacer(dir+string(filepath.Separator), "", dir, ".").Replace(got)
		if got != want {
			t.Errorf("%q gives %q; want %q", script, got, want)
		}
	}
}

func TestAPyrightThatOnlyVerifiesTypesIsNoChecker(t *testing.T) {
	const verifies = "typing = [\n    \"pyright\",\n]\ncommands = [\n    [\"pyright\", \"--verifytypes\", \"shop\"],\n"
	for script, want := range map[string]bool{verifies: true, verifies + "    [\"pyright\"],\n": false, "\tpyright\n": false} {
		if got := invocationIn(t.TempDir(), script, "pyright").isOtherUse; got != want {
			t.Errorf("%q gives %v", script, got)
		}
	}
}

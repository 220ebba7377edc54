package suite

import (
	"os"
	"testing"
)

func TestRunningAndDebuggingWithOtherRunners(t *testing.T) {
	t.Parallel()
	venv := func(sets ...string) func(*fixture) {
		return func(f *fixture) { f.run("python3", append([]string{pythonSubject.places["MAKE_VENV"]}, sets...)...) }
	}
	django := []string{"lab-unittest.txt", "lab-django.txt"}
	dropVitest := func(f *fixture) { f.check(os.RemoveAll(f.path("src"))) }
	useMocha := func(f *fixture) {
		dropVitest(f)
		f.check(os.Symlink(typescriptSubject.places["MOCHA"], f.path("node_modules")))
		f.replace("package.json", "node --test", "mocha --timeout 0 --bail --reporter dot")
		f.replace("test/cart.js", `"node:test"`, `"mocha"`)
		f.replace("test/trouble.js", `"node:test"`, `"mocha"`)
	}
	for name, c := range map[string]struct {
		language *testLanguage
		runFixture
	}{
		"unittest":  {pythonSubject, runFixture{overlays: []string{"lab-unittest.txt"}, branches: true, prepare: venv()}},
		"Django":    {pythonSubject, runFixture{overlays: django, branches: true, prepare: venv("django")}},
		"node:test": {typescriptSubject, runFixture{overlays: []string{"lab-node.txt"}, prepare: dropVitest}},
		"Mocha":     {typescriptSubject, runFixture{overlays: []string{"lab-node.txt"}, prepare: useMocha}},
	} {
		t.Run(name, func(t *testing.T) {
			c.language.skipUnlessSelected(t)
			t.Parallel()
			c.size = "cart.size()"
			runAndDebug(t, &testLanguage{name: c.language.name, runFixture: &c.runFixture})
		})
	}
}

package suite

import (
	"errors"
	"fmt"
	"path/filepath"
)

var pythonSubject = &testLanguage{
	name:        "python",
	symbol:      "store.lookup",
	declaration: "store/__init__.py",
	uses:        3,
	valid:       "key: str",
	broken:      "key: int",
	caller:      "app/main.py",
	runFixture: &runFixture{
		size:     "cart.size()",
		branches: true,
		own:      []string{".venv/bin/python", "-m", "pytest", "tests/test_cart.py::test_sizes"},
	},
	newCaller: func(n int) (string, string) {
		return fmt.Sprintf("extra%d/extra.py", n), "import store\n\nfound = store.lookup(\"extra\")\n"
	},
}

func init() {
	pythonSubject.setUp = func(string) error {
		script, err := filepath.Abs(filepath.Join("testdata", "python", "make_venv.py"))
		pythonSubject.places = map[string]string{"MAKE_VENV": script}
		pythonSubject.runFixture.prepare = func(f *fixture) { f.run("python3", script, "pytest") }
		return errors.Join(err, setVariables("VIRTUAL_ENV=", "CONDA_PREFIX=", "PYTHONPATH=", "PYTEST_ADDOPTS="))
	}
	subjects = append(subjects, pythonSubject)
}

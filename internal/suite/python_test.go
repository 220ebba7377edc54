package suite

import "fmt"

var pythonSubject = &subject{
	name:   "python",
	symbol: "store.lookup", declaration: "store/__init__.py", uses: 3,
	sound: "key: str", broken: "key: int", caller: "app/main.py",
	newCaller: func(n int) (string, string) {
		return fmt.Sprintf("extra%d/extra.py", n), "import store\n\nfound = store.lookup(\"extra\")\n"
	},
}

func init() {
	pythonSubject.setUp = func(string) error { return setVariables("VIRTUAL_ENV=", "CONDA_PREFIX=", "PYTHONPATH=") }
	subjects = append(subjects, pythonSubject)
}

package suite

import "fmt"

var typescriptSubject = &subject{
	name:   "typescript",
	symbol: "store#lookup", declaration: "store/store.ts", uses: 3,
	sound: "key: string", broken: "key: number", caller: "app/app.ts",
	// The callers are in a project of their own, which nothing refers to.
	newCaller: func(n int) (string, string) {
		return fmt.Sprintf("app/extra%d/extra.ts", n), "import * as store from \"../../store/store\";\n\nexport const found = store.lookup(\"extra\");\n"
	},
}

func init() { subjects = append(subjects, typescriptSubject) }

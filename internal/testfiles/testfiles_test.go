package testfiles

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"sextant/internal/text"
)

func TestOnlyWhatARunnerWouldTakeIsATest(t *testing.T) {
	files := map[string]bool{
		"src/openapi/spec/parser.ts": false, "src/api/openApiSpec.ts": false, "src/experiments/abTest.ts": false,
		"pkg/column_spec.py": false, "django/test/client.py": false, "src/latest.ts": false, "src/Contest.java": false,

		"src/cart.test.ts": true, "src/cart.spec.tsx": true, "src/__tests__/cart.js": true, "test/helper.js": true,
		"pkg/test_cart.py": true, "pkg/conftest.py": true, "tests/helper.py": true, "cart_test.go": true,
		"app/src/test/java/Helper.java": true, "app/CartTest.kt": true, "lib/cart_unittest.cc": true,
		"lib/spec/cart.spec.js": true, "lib/spec/helper.js": true,
		"web/checks/cart.js": true, "web/package.json": false, "checks/cart.js": false,
	}
	root := t.TempDir()
	for name := range files {
		path := filepath.Join(root, name)
		content := []byte(`{"jest": {"testMatch": ["<rootDir>/checks/*.js"]}}`)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	classifier := New(text.Folders{root})
	for name, want := range files {
		if classifier.IsTest(filepath.Join(root, name)) != want {
			t.Errorf("%s is a test: %v", name, !want)
		}
	}
}

func TestLiteralPatternsOfAConfigurationInCodeDecide(t *testing.T) {
	const vitest = `export default defineConfig({ test: {
		// include: ['old/**'],
		coverage: { include: ['src/**'], exclude: ['checks/**'] },
		include: ['checks/**/*.check.?(m)ts', "src/**/*.test.ts"],
		exclude: [...configDefaults.exclude, '**/skip.test.ts', 'src/vendor'],
	} })`
	for _, c := range []struct {
		name, config, file string
		want               Verdict
	}{
		{"vitest.config.ts", vitest, "checks/a.check.ts", Collected},
		{"vitest.config.ts", vitest, "checks/b/a.check.mts", Collected},
		{"vitest.config.ts", vitest, "src/api.spec.ts", NotCollected},
		{"vitest.config.ts", vitest, "old/a.ts", NotCollected},
		{"vitest.config.ts", vitest, "src/skip.test.ts", Excluded},
		{"vitest.config.ts", vitest, "src/vendor/a.test.ts", Excluded},
		{"vite.config.js", "export default { test: { include: ['a/*', ...more] } }", "b/a.test.js", Undecided},
		{"vite.config.js", "export default { test: { include: [`${dir}/*`] } }", "b/a.test.js", Undecided},
		{"vite.config.js", "export default { test: { root: 'b', include: ['*'] } }", "b/a.test.js", Undecided},
		{"vite.config.js", "export default { optimizeDeps: { include: ['x'] } }", "b/a.test.js", Undecided},
		{"jest.config.cjs", "module.exports = { testMatch: ['**/?(*.)+(check|it).[jt]s'] }", "b/a.it.js", Collected},
	} {
		root := t.TempDir()
		if err := os.WriteFile(filepath.Join(root, c.name), []byte(c.config), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := New(text.Folders{root}).Verdict(filepath.Join(root, c.file)); got != c.want {
			t.Errorf("%s gives %s the verdict %d, and not %d", c.config, c.file, got, c.want)
		}
	}
}

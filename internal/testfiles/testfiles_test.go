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

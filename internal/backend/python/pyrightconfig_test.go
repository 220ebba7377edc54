package python

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestPyrightsBaseChoosesFilesFromItsOwnFolder(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"app/pyrightconfig.json": {Data: []byte(`{"extends": "../base.toml", "ignore": ["old"]}`)},
		"base.toml": {Data: []byte("[tool.pyright]\nextends = 'top.json'\n" +
			"exclude = ['**/made', 'app/tools', 'lib']\nignore = ['app']")},
		"top.json": {Data: []byte(`{"extends": "base.toml", "include": ["."]}`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(root, "app")
	settings := pyrightSettings(dir, "pyright")
	excluded := append(settings.strings("exclude"), settings.strings("ignore")...)
	for file, want := range map[string]bool{"a.py": true, "lib/a.py": true, "b/made/a.py": false, "tools/a.py": false, "old/a.py": false} {
		if got := isSelected(dir, filepath.Join(dir, file), settings.strings("include"), excluded); got != want {
			t.Errorf("%s gave %v with %v", file, got, settings)
		}
	}
}

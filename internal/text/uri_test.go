package text

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEverySpellingOfAURINamesTheSameFile(t *testing.T) {
	for _, c := range []struct {
		windows bool
		path    string
		// The first is the one that we write.
		uris []string
	}{
		{true, `C:\a b\é.go`,
			[]string{"file:///C:/a%20b/%C3%A9.go", "file:///c%3A/a%20b/%C3%A9.go", "file:/c:/a b/é.go", "file://c:/a%20b/é.go"}},
		{true, `\\host\share\a.go`, []string{"file://host/share/a.go"}},
		{false, "/a b/café #1/x?.go",
			[]string{"file:///a%20b/caf%C3%A9%20%231/x%3F.go", "file:/a b/café #1/x?.go", "FILE://localhost/a b/./café #1/x?.go"}},
		{false, "/100%/a.go", []string{"file:///100%25/a.go", "file:///100%/a.go"}},
	} {
		if got := uriOf(c.path, c.windows); got != c.uris[0] {
			t.Errorf("the URI of %s is %s", c.path, got)
		}
		for _, uri := range c.uris {
			if got, ok := pathOf(uri, c.windows); !ok || got != c.path {
				t.Errorf("%s names %s, %v; want %s", uri, got, ok, c.path)
			}
		}
	}
	for _, other := range []string{"", "/a.go", "jdt://contents/a.class", "file://elsewhere/a.go"} {
		if got, ok := pathOf(other, false); ok {
			t.Errorf("%q was taken for the file %s", other, got)
		}
	}
}

func TestRelativeTellsAFolderFromOneWithALongerName(t *testing.T) {
	root := filepath.Join(t.TempDir(), "app")
	for file, want := range map[string]string{root: ".", filepath.Join(root, "a", "b.go"): "a/b.go", root + "le": root + "le"} {
		if got := Relative(root, file); got != want {
			t.Errorf("%s is shown as %s", file, got)
		}
	}
}

func TestCanonicalFollowsLinksAboveAFileThatDoesNotExist(t *testing.T) {
	target, link := Canonical(t.TempDir()), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if got, want := Canonical(filepath.Join(link, "new", "a.go")), filepath.Join(target, "new", "a.go"); got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}

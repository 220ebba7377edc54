//go:build unix

package text

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

func TestAJunctionIsALinkAndAMountedVolumeIsAFolder(t *testing.T) {
	for _, c := range []struct {
		reported fs.FileMode
		target   string
		want     fs.FileMode
	}{
		{fs.ModeIrregular, `C:\code\shared`, fs.ModeSymlink},
		{fs.ModeIrregular, `\\?\Volume{26a21bda-a627-11d7-9931-806e6f6e6963}\`, fs.ModeDir},
		{fs.ModeIrregular, `\\?\Volume{26a21bda-a627-11d7-9931-806e6f6e6963}\code`, fs.ModeSymlink},
		{fs.ModeIrregular, "", fs.ModeIrregular},
		{fs.ModeIrregular | fs.ModeDir, "", fs.ModeIrregular | fs.ModeDir},
		{0, "", 0},
	} {
		got := fileType(c.reported, func() (string, error) {
			if c.target == "" {
				return "", syscall.ENOENT
			}
			return c.target, nil
		})
		if got != c.want {
			t.Errorf("%v to %q is %v; want %v", c.reported, c.target, got, c.want)
		}
	}
}

func TestCanonicalResolvesJunctions(t *testing.T) {
	junctions := map[string]string{"/p/j": "/real", "/real/inner": "/p/j/sub"}
	// As on Windows, a junction is kept at the end of a path, and is no folder in the middle of one.
	windows := resolver{
		evalSymlinks: func(file string) (string, error) {
			for junction := range junctions {
				if strings.HasPrefix(file, junction+"/") {
					return "", syscall.ENOTDIR
				}
			}
			if strings.Contains(file, "new") {
				return "", syscall.ENOENT
			}
			return strings.ReplaceAll(file, "A.GO", "a.go"), nil
		},
		unresolvedLink: func(file string) string { return junctions[file] },
	}
	for file, want := range map[string]string{
		"/p/a.go": "/p/a.go", "/p/j": "/real", "/p/j/A.GO": "/real/a.go", "/p/j/new/b.go": "/real/new/b.go",
		"/p/j/inner/a.go": "/real/sub/a.go",
	} {
		if got := windows.canonical(file); got != want {
			t.Errorf("%s is %s; want %s", file, got, want)
		}
	}
}

func TestAPathIsSpelledAsTheDiskStoresIt(t *testing.T) {
	const composed, decomposed = "Caf\u00e9", "Cafe\u0301"
	stored := map[string]string{
		"/users/jane/code":              "/Users/jane/Code",
		"/users/jane/code/app":          "/Users/jane/Code/app",
		"/Users/jane/" + decomposed:     "/Users/jane/" + composed,
		"/Users/jane/CAF\u00c9/a.go":    "/Users/jane/" + decomposed + "/a.go",
		"/users/jane/code/link.go":      "/Users/jane/other/first.go",
		"/users/jane/code/twin.go":      "/Users/jane/other/Twin.go",
		"/System/Volumes/Data/Users/JO": "/Users/jo",
	}
	for file, want := range map[string]string{
		"/users/jane/code/app":          "/Users/jane/Code/app",
		"/Users/jane/" + decomposed:     "/Users/jane/" + composed,
		"/Users/jane/CAF\u00c9/a.go":    "/Users/jane/" + decomposed + "/a.go",
		"/users/jane/code/link.go":      "/Users/jane/Code/link.go",
		"/users/jane/code/twin.go":      "/Users/jane/Code/twin.go",
		"/users/jane/code/Unreadable":   "/Users/jane/Code/Unreadable",
		"/System/Volumes/Data/Users/JO": "/System/Volumes/Data/Users/jo",
		"/":                             "/",
	} {
		if got := respell(file, func(file string) string { return stored[file] }); got != want {
			t.Errorf("%+q is spelled %+q; want %+q", file, got, want)
		}
	}
}

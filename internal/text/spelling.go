package text

import (
	"path"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// respell returns a path that has no links as a disk stores it that ignores case or Unicode form, as those of macOS do.
//
// stored gives the system's path for a file, or "". That can be another hard link of it, or take another
// route, as /System/Volumes/Data/Users does for /Users. So it counts only where it spells the same names.
func respell(file string, stored func(path string) string) string {
	found := stored(file)
	if found == file || fold(found) == fold(file) {
		return found
	}
	parent, name := path.Dir(file), path.Base(file)
	if parent == file {
		return file
	}
	sameName := func(a, b string) bool { return fold(path.Base(a)) == fold(path.Base(b)) }
	if sameName(found, file) && sameName(path.Dir(found), parent) {
		name = path.Base(found)
	}
	return path.Join(respell(parent, stored), name)
}

func fold(name string) string { return norm.NFD.String(cases.Fold().String(norm.NFD.String(name))) }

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
	if SameName(found, file) {
		return found
	}
	parent, name := path.Dir(file), path.Base(file)
	if parent == file {
		return file
	}
	sameBase := func(a, b string) bool { return SameName(path.Base(a), path.Base(b)) }
	if sameBase(found, file) && sameBase(path.Dir(found), parent) {
		name = path.Base(found)
	}
	return path.Join(respell(parent, stored), name)
}

// SameName reports whether two names or paths differ at most in case and Unicode form.
func SameName(a, b string) bool { return a == b || fold(a) == fold(b) }

func fold(name string) string { return norm.NFD.String(cases.Fold().String(norm.NFD.String(name))) }

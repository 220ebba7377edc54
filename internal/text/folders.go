package text

import "slices"

// Folders are those of a project: its root, and then any that are joined to it. None lies in another.
type Folders []string

// Of returns the folder that holds a path, or else the first.
func (f Folders) Of(path string) string { return f[max(f.index(path), 0)] }

// Contain reports whether a path is in one of the folders.
func (f Folders) Contain(path string) bool { return f.index(path) >= 0 }

func (f Folders) index(path string) int {
	return slices.IndexFunc(f, func(dir string) bool { return Within(dir, path) })
}

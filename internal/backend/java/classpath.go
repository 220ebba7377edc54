package java

import (
	"path/filepath"
	"slices"
	"strings"
)

func (e *engine) Visible(owns func(path string) bool) func(path string) bool {
	s := e.current.Load()
	// A jar that no unit names is the JDK's, which all can see.
	sources, jars := map[string]bool{}, map[string]bool{}
	for _, p := range s.projects {
		owned := slices.ContainsFunc(p.files, owns)
		for _, entry := range p.unit.Classpath {
			jars[filepath.ToSlash(entry)] = jars[filepath.ToSlash(entry)] || owned
		}
		if !owned {
			continue
		}
		for _, other := range s.closure(p) {
			for _, path := range other.files {
				sources[path] = true
			}
		}
	}
	return func(path string) bool {
		if !isLibraryPath(path) {
			return sources[path]
		}
		jar, _, _ := strings.Cut(filepath.ToSlash(path), "!/")
		seen, named := jars[jar]
		return seen || !named
	}
}

package java

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// splitLibraryPath returns the jar of a library file, and the file's name in it.
func splitLibraryPath(path string) (jar, inside string) {
	jar, inside, _ = strings.Cut(filepath.ToSlash(path), "!/")
	return filepath.FromSlash(jar), inside
}

// fetchSources downloads the sources of a class's jar, once. It reports whether the next Sync may find them.
func (r *reader) fetchSources(ctx context.Context, path string) bool {
	jar, _ := splitLibraryPath(path)
	at := slices.IndexFunc(r.projects, func(p *project) bool { return p.unit.Tool() != "" && slices.Contains(p.unit.Classpath, jar) })
	if _, tried := r.engine.fetched.Load(jar); tried || at < 0 {
		return false
	}
	err := r.engine.importer.FetchSources(ctx, r.projects[at].unit, jar)
	if ctx.Err() != nil {
		return false
	}
	r.engine.fetched.Store(jar, true)
	if err != nil {
		r.engine.options.Log.Debug("a library's sources could not be fetched", "jar", jar, "error", err)
	}
	return true
}

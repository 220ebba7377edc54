package java

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sextant/internal/atomicfile"
	"sextant/internal/backend/java/build"
	"sextant/internal/lsp"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// indexLifetime is how long an index that no project uses is kept.
const indexLifetime = 30 * 24 * time.Hour

// stamps holds the state in which files outside the project were last seen.
type stamps map[string]watch.Stamp

func (s stamps) note(path string) { s[path] = watch.StampOf(path) }

func (s stamps) changed() bool {
	for path, stamp := range s {
		if watch.StampOf(path) != stamp {
			return true
		}
	}
	return false
}

// libraries follows the jars on the class paths. Their indexes are kept for all
// projects, since indexing the JDK alone takes longer than the rest of a start.
type libraries struct {
	indexDir, version string
	// archives are the jars, and folders the places where their sources may turn up.
	archives, folders stamps
	known             map[string]library
	// indexed says, for an index file, whether it was there when first wanted. The
	// answer is kept, because a changed class path makes the compiler start over.
	indexed map[string]bool
}

type library struct{ sources, index string }

func newLibraries(cacheDir, version string) *libraries {
	l := &libraries{indexDir: filepath.Join(cacheDir, "indexes"), version: version, indexed: map[string]bool{}}
	l.forget()
	return l
}

func (l *libraries) forget() {
	l.archives = stamps{}
	l.folders = stamps{}
	l.known = map[string]library{}
}

// entry returns the class path entry of a jar. Without sources, they are looked
// for where Maven and Gradle put them.
func (l *libraries) entry(jar, sources string) entry {
	found, known := l.known[jar]
	if !known {
		l.archives.note(jar)
		digest := sha256.Sum256(fmt.Append(nil, l.version, jar, l.archives[jar]))
		found = library{sources: l.findSources(jar, sources), index: filepath.Join(l.indexDir, fmt.Sprintf("%x.index", digest[:12]))}
		if _, asked := l.indexed[found.index]; !asked {
			l.indexed[found.index] = os.Chtimes(found.index, time.Now(), time.Now()) == nil
		}
		l.known[jar] = found
	}
	e := entry{Library: jar, Sources: found.sources, Attributes: map[string]string{}}
	if l.indexed[found.index] {
		e.Attributes["index_location"] = text.URI(found.index)
	}
	return e
}

func (l *libraries) findSources(jar, named string) string {
	dir := filepath.Dir(jar)
	name := strings.TrimSuffix(filepath.Base(jar), filepath.Ext(jar)) + "-sources.jar"
	candidates := []string{named, filepath.Join(dir, name)}
	if strings.Contains(filepath.ToSlash(dir), "/files-2.1/") {
		// Gradle keeps each file in a folder that is named by its hash.
		l.folders.note(filepath.Dir(dir))
		siblings, _ := os.ReadDir(filepath.Dir(dir))
		for _, sibling := range siblings {
			candidates = append(candidates, filepath.Join(filepath.Dir(dir), sibling.Name(), name))
		}
	}
	for _, candidate := range candidates {
		l.folders.note(candidate)
		if build.IsArchive(candidate) {
			return candidate
		}
	}
	return ""
}

// keepIndexes waits for the server to index the new libraries, and keeps the
// results. A failure to keep one costs only time.
func (e *engine) keepIndexes(ctx context.Context) error {
	l := e.libraries
	jars := []string{}
	for jar, found := range l.known {
		if _, err := os.Stat(found.index); err != nil {
			jars = append(jars, jar)
		}
	}
	var indexes map[string]string
	if err := e.ask(ctx, "indexes", lsp.Object{"files": jars}, &indexes); err != nil {
		return err
	}
	_ = os.MkdirAll(l.indexDir, 0o700)
	for jar, index := range indexes {
		if content, err := os.ReadFile(index); err == nil && watch.StampOf(jar) == l.archives[jar] {
			_ = atomicfile.Write(l.known[jar].index, content, 0o600)
		}
	}
	kept, _ := os.ReadDir(l.indexDir)
	for _, index := range kept {
		if info, err := index.Info(); err == nil && time.Since(info.ModTime()) > indexLifetime {
			_ = os.Remove(filepath.Join(l.indexDir, index.Name()))
		}
	}
	return nil
}

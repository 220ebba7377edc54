package java

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sextant/internal/lsp"
	"sextant/internal/watch"
)

// classArchive is the JVM's archive of the server's classes, parsed and verified. It expires with the indexes.
func (e *engine) classArchive(plugin string) string {
	digest := sha256.Sum256(fmt.Append(nil, e.kit.JDK, watch.StampOf(filepath.Join(e.kit.JDK, "lib", "modules")), e.kit.Server, plugin))
	return filepath.Join(e.libraries.indexDir, fmt.Sprintf("%x.jsa", digest[:12]))
}

// archiveOptions have the JVM use the archive, or else prepare to write it. It ignores one that is damaged or does
// not fit. It writes none while it has an agent, or if the JDK lacks the archive that ours extends.
func (e *engine) archiveOptions(plugin string, hasAgent bool) []string {
	archive := e.classArchive(plugin)
	bases, _ := filepath.Glob(filepath.Join(e.kit.JDK, "*", "server", "classes.jsa"))
	switch {
	case len(bases) == 0 || strings.ContainsAny(strings.TrimPrefix(archive, filepath.VolumeName(archive)), `:;"`):
		return nil
	case os.Chtimes(archive, time.Now(), time.Now()) == nil:
		return []string{"-XX:SharedArchiveFile=" + archive, "-XX:+VerifySharedSpaces"}
	case hasAgent:
		return nil
	default:
		e.missingArchive.Store(&archive)
		return []string{"-XX:+RecordDynamicDumpInfo"}
	}
}

// archiveClasses writes the archive if it is missing, which halts the server for a few seconds. It tries once.
func (e *engine) archiveClasses(ctx context.Context) {
	archive := e.missingArchive.Swap(nil)
	r := e.newReader()
	if archive == nil || watch.StampOf(*archive) != (watch.Stamp{}) {
		return
	}
	// The plugin first compiles a few files, to load the classes that a search needs.
	sample := r.outlined(r.Sorted[:min(len(r.Sorted), 10)], nil).served
	partial := filepath.Join(filepath.Dir(*archive), "partial-"+rand.Text())
	// It cannot be interrupted, and a cancelled request would lose the result.
	err := e.ask(context.WithoutCancel(ctx), "archive", lsp.Object{"file": partial, "files": sample}, nil)
	if err = errors.Join(err, os.Chmod(partial, 0o600), os.Rename(partial, *archive)); err != nil {
		e.options.Log.Debug("the server's classes were not archived", "error", err)
	}
}

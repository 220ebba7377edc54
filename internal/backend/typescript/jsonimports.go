package typescript

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"sextant/internal/backend/generic"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// jsonImports are the JSON files that sources import, which neither the tracker nor the native server watches.
type jsonImports struct {
	mu sync.Mutex // Guards stamps.
	// stamps has the state of each file when the server was last told of it.
	stamps map[string]string
}

var jsonImport = regexp.MustCompile(`\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+\.json)["']`)

// find adds the files that are imported now, and has the server read again those that are new to us.
func (j *jsonImports) find(ctx context.Context, e *generic.Engine) error {
	var paths []string
	for _, source := range e.SourcesContaining("json") {
		code, err := e.ReadMasked(source)
		if err != nil {
			continue // It has a gap of its own.
		}
		for _, found := range jsonImport.FindAllStringSubmatchIndex(code.Text, -1) {
			if module := code.Text[found[2]:found[3]]; strings.HasPrefix(module, ".") {
				paths = append(paths, filepath.Join(filepath.Dir(source), module))
				continue
			}
			locations, _ := e.Definition(ctx, source, code, found[2]) // The check that follows reports a failure.
			for _, location := range locations {
				if path, _ := text.PathOf(location.URI); filepath.Ext(path) == ".json" {
					paths = append(paths, path)
				}
			}
		}
	}
	_, err := j.report(e, paths...)
	return err
}

// report tells the server of the files that have changed or are added, and returns whether there were any.
func (j *jsonImports) report(e *generic.Engine, added ...string) (bool, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stamps == nil {
		j.stamps = map[string]string{}
	}
	for _, path := range added {
		if _, isKnown := j.stamps[path]; !isKnown {
			j.stamps[path] = ""
		}
	}
	var changes []watch.Change
	for path, before := range j.stamps {
		j.stamps[path] = generic.Stamps([]string{path})
		switch {
		case j.stamps[path] == before:
		case text.Exists(path):
			// It may be either.
			changes = append(changes, watch.Change{Path: path, Kind: watch.Created}, watch.Change{Path: path, Kind: watch.Changed})
		default:
			changes = append(changes, watch.Change{Path: path, Kind: watch.Deleted})
		}
	}
	if changes == nil {
		return false, nil
	}
	return true, e.DidChangeWatchedFiles(changes)
}

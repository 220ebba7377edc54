package java

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/backend/java/build"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// generatedFiles are what a unit's annotation processors wrote, by their paths, which begin with sources or classes.
type generatedFiles map[string][]byte

func readGenerated(dir string) (generatedFiles, error) {
	files := generatedFiles{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return files, nil // They did not get as far as writing.
	}
	return files, err
}

// isProcessorOutput reports whether a file is in our own folder for what annotation processors write.
func (e *engine) isProcessorOutput(path string) bool { return text.Within(e.generated, path) }

// isGeneratedFile reports whether a build or a processor would write a file anew, so that no edit may change it.
func (e *engine) isGeneratedFile(path string) bool {
	return e.isProcessorOutput(path) || e.isByProduct(path)
}

// addGeneratedRoots makes our folder for each unit one of its source folders.
func (e *engine) addGeneratedRoots(report *build.Report) {
	for i, unit := range report.Units {
		if unit.Tool() != "" && len(unit.Roots) > 0 {
			root := build.Root{Dir: filepath.Join(e.generated, projectName(unit), "sources"), Test: unit.Roots[0].Test}
			report.Units[i].Roots = append(report.Units[i].Roots, root)
			if unit.Kotlin != nil {
				root.Dir = filepath.Join(e.generated, projectName(unit)+stubsSuffix)
				report.Units[i].Roots = append(report.Units[i].Roots, root)
			}
		}
	}
}

// publish makes a project's folder hold these files and no others, and has the server load those that changed.
func (e *engine) publish(ctx context.Context, name string, files generatedFiles) error {
	before := e.published[name]
	var changes []watch.Change
	var err error
	for relative := range before {
		if _, stays := files[relative]; !stays {
			path := filepath.Join(e.generated, name, relative)
			err = errors.Join(err, os.RemoveAll(path))
			changes = append(changes, watch.Change{Path: path, Kind: watch.Deleted})
		}
	}
	for relative, content := range files {
		old, existed := before[relative]
		if existed && bytes.Equal(old, content) {
			continue
		}
		change := watch.Change{Path: filepath.Join(e.generated, name, relative), Kind: watch.Created}
		if existed {
			change.Kind = watch.Changed
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(change.Path), 0o700), os.WriteFile(change.Path, content, 0o600))
		changes = append(changes, change)
	}
	e.published[name] = files
	changes = slices.DeleteFunc(changes, func(change watch.Change) bool { return !isSource(change.Path) })
	if err != nil || len(changes) == 0 {
		return err
	}
	old := e.current.Load()
	next, err := rescan(ctx, e.options.Disk, old, changes)
	if err != nil {
		return err
	}
	if hasMoved(old, next, changes) {
		next.layout = arrange(e.options.Folders(), e.report, next.Index, next.paths)
	}
	return e.apply(ctx, old, next, false)
}

// generationGaps says where generated code may be missing or old.
func (e *engine) generationGaps(s *snapshot) (gaps []lang.Gap) {
	add := func(p *project, reason string) {
		gap := lang.Gap{Path: p.unit.BuildFile, Reason: reason, Generated: true}
		if !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	for _, p := range s.projects {
		if run := s.processed[p.name]; run != nil && run.shortfall != "" {
			add(p, fmt.Sprintf("the annotation processors of %s %s, so their code and their errors may be missing or old",
				p.unit.Name, run.shortfall))
		}
		for _, outdated := range e.importer.Outdated(p.unit) {
			state := "is older than that file"
			if outdated.Missing {
				state = "does not exist yet"
			}
			add(p, fmt.Sprintf("the code that %s generates from %s %s; call build",
				outdated.Generator, text.Relative(e.options.Root, outdated.Input), state))
		}
	}
	return append(gaps, e.stubGaps...)
}

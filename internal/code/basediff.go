package code

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// A baseDiff is the files of a project that differ from a commit.
type baseDiff struct {
	commit, fork string
	// changed is sorted.
	changed []string
	// old has the commit's content of the changed sources. It is nil for those that are new.
	old text.Overlay
}

func diffFromBase(ctx context.Context, project *workspace.Project, revision string) (baseDiff, error) {
	diff := baseDiff{old: text.Overlay{}}
	for _, folder := range slices.Backward(project.Folders()) {
		base, err := git.ReadBase(ctx, project.Environ(ctx), folder, revision)
		if err != nil {
			return diff, err
		}
		diff.commit = base.Commit
		diff.fork = base.Fork
		changed := slices.Sorted(maps.Keys(base.Changed))
		diff.changed = append(diff.changed, changed...)
		var committed []string
		for _, path := range changed {
			if language := project.LanguageOf(path); language != nil && slices.Contains(language.Extensions, filepath.Ext(path)) {
				diff.old[path] = nil
				if base.Blobs[path] != "" {
					committed = append(committed, path)
				}
			}
		}
		contents, err := base.Contents(ctx, committed)
		if err != nil {
			return diff, err
		}
		for i, path := range committed {
			diff.old[path] = append([]byte{}, contents[i]...)
		}
	}
	slices.Sort(diff.changed)
	// Git also lists a file that has only left the index, or whose mode has changed.
	diff.changed = slices.DeleteFunc(diff.changed, func(path string) bool {
		if diff.old[path] == nil || !isFile(path) {
			return false
		}
		current, err := os.ReadFile(path)
		if err == nil && bytes.Equal(current, diff.old[path]) {
			delete(diff.old, path)
		}
		return diff.old[path] == nil
	})
	return diff, nil
}

func (d baseDiff) changes() lang.Changes {
	return lang.Changes{Paths: d.changed, Old: d.old, Commit: d.commit}
}

func (d baseDiff) touches(path string) bool {
	_, found := slices.BinarySearch(d.changed, path)
	return found
}

// The ways in which a declaration changes.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// DeclarationChange is a declaration that is new, is gone, or has another signature.
type DeclarationChange struct {
	Change string
	// Symbol is as it is now, or for one that is gone as it was. Old is the zero value for one that is new.
	Symbol, Old lang.Symbol
}

// A sourceVersion is the text of a file at one time, with its declarations. The zero value is for no file.
type sourceVersion struct {
	document *text.Document
	scanned  *syntax.File
	symbols  []lang.Symbol
}

// A sourceChange is a file as a commit has it and as it is now.
type sourceChange struct {
	path     string
	old, now sourceVersion
}

// compareSources outlines both versions of the changed sources of a language. A file with a gap in either is left out.
func (d baseDiff) compareSources(
	ctx context.Context, view *workspace.View, snapshot *workspace.Snapshot,
) (changes []sourceChange, gaps []lang.Gap, err error) {
	tracked := view.Files()
	old := text.Overlay{}
	for _, path := range d.changed {
		content, isSource := d.old[path]
		_, exists := slices.BinarySearch(tracked, path)
		if isSource && view.Project.LanguageOf(path) == snapshot.Language && (exists || content != nil && !text.Exists(path)) {
			changes = append(changes, sourceChange{path: path})
			if content != nil {
				old[path] = content
			}
		}
	}
	outlines, err := outlinesOfTexts(ctx, snapshot, d.commit, old)
	if err != nil {
		return nil, nil, err
	}
	var compared []sourceChange
	for _, change := range changes {
		grammar := snapshot.Language.GrammarOf(change.path)
		missing := outlines[change.path].gaps
		if old[change.path] != nil {
			document := text.Decode(old[change.path], snapshot.Charset(change.path))
			change.old = sourceVersion{document, grammar.Scan(document.Text), outlines[change.path].items}
		}
		if text.Exists(change.path) {
			outline, err := outlineOf(ctx, snapshot, change.path)
			source, unread := sourceOf(ctx, snapshot, change.path)
			if err = cmp.Or(err, unread); fault.Is(err, fault.Unsupported, fault.InvalidArgument, fault.OutsideProject) {
				outline.gaps = []lang.Gap{{Reason: fault.From(err).Message}}
			} else if err != nil {
				return nil, nil, err
			} else {
				change.now = sourceVersion{source.Document, grammar.Scan(source.Document.Text), outline.items}
			}
			missing = slices.Concat(missing, outline.gaps)
		}
		if missing != nil {
			gaps = append(gaps, lang.Gap{Path: change.path, Reason: "its declarations are not compared: " + missing[0].Reason, Local: true})
		} else {
			compared = append(compared, change)
		}
	}
	return compared, gaps, nil
}

type outlinesByPath = map[string]partialList[lang.Symbol]

// outlinesOfTexts outlines the versions that a commit has of some files.
func outlinesOfTexts(ctx context.Context, snapshot *workspace.Snapshot, commit string, old text.Overlay) (outlinesByPath, error) {
	paths := slices.Sorted(maps.Keys(old))
	key := workspace.KeyOf("outlines of a commit", commit, paths)
	ask := func(ctx context.Context, engine lang.Engine, isOverlaid bool) (outlinesByPath, error) {
		outlines := outlinesByPath{}
		for _, path := range paths {
			var err error
			if outliner, can := engine.(lang.TextOutliner); can {
				outlines[path], err = withGaps(outliner.OutlineText(ctx, path, old[path]))
			} else if isOverlaid {
				outlines[path], err = withGaps(engine.Outline(ctx, path))
			} else {
				return nil, errNeedsOverlay
			}
			if fault.Is(err, fault.Unsupported, fault.InvalidArgument, fault.NotFound, fault.OutsideProject) {
				outlines[path] = partialList[lang.Symbol]{gaps: []lang.Gap{{Reason: fault.From(err).Message}}}
			} else if err != nil {
				return nil, err
			}
		}
		return outlines, nil
	}
	outlines, err := workspace.CachedQuery(ctx, snapshot, key, func(ctx context.Context, engine lang.Engine) (outlinesByPath, error) {
		return ask(ctx, engine, false)
	})
	if !errors.Is(err, errNeedsOverlay) {
		return outlines, err
	}
	return workspace.WithOverlay(ctx, snapshot, key, old, func(ctx context.Context, engine lang.Engine) (outlinesByPath, error) {
		return ask(ctx, engine, true)
	})
}

var errNeedsOverlay = fault.New(fault.Unsupported, "the engine outlines only the files that it has")

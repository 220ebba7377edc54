package code

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/testfiles"
	"sextant/internal/text"
	"sextant/internal/textindex"
	"sextant/internal/workspace"
)

// FolderMap is an overview of a folder.
type FolderMap struct {
	Completeness
	Path    string
	Modules []lang.Module
	// Sources are its source files, tests included.
	Sources     []string
	EntryPoints []TextMatch
	// Ranked has its most used types and then its most used functions. Declared counts all of those.
	Ranked   []RankedSymbol
	Declared int
}

// IsFolder reports whether a path of a call names a folder of the project.
func IsFolder(project *workspace.Project, path string) bool {
	file, err := project.File(path)
	if err != nil || file.Library {
		return false
	}
	info, err := os.Stat(file.Path)
	return err == nil && info.IsDir()
}

// MapOf returns the map of a folder, with up to limit types and as many functions.
func MapOf(ctx context.Context, project *workspace.Project, path string, limit int) (FolderMap, error) {
	folder, err := project.File(path)
	if err != nil {
		return FolderMap{}, err
	}
	isInside := func(path string) bool { return folder.Path == project.Root || text.Within(folder.Path, path) }
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *FolderMap) error {
		view.DependsOn()
		view.Texts.Prefetch(ctx)
		answer.Path = folder.Path
		answer.Modules = slices.DeleteFunc(view.Modules(), func(module lang.Module) bool { return !isInside(module.Path) })
		slices.SortStableFunc(answer.Modules, func(a, b lang.Module) int { return strings.Compare(a.Path, b.Path) })
		files := slices.DeleteFunc(view.Files(), func(path string) bool { return !isInside(path) })
		answer.Sources = sourcesAmong(project, files)
		answer.add(view.UnsupportedLanguageGaps(nil, isInside)...)
		languages := slices.DeleteFunc(view.LanguagesWith(isInside), func(language *lang.Language) bool {
			return !slices.ContainsFunc(answer.Sources, language.Owns)
		})
		declared, err := declarationsIn(ctx, view, languages, isInside, &answer.Completeness)
		if err != nil {
			return err
		}
		declared = slices.DeleteFunc(declared, func(h hit) bool {
			return h.Test || h.Generated || h.Constructs() || !h.Kind.IsType() && !h.Kind.IsCallable()
		})
		answer.Declared = len(declared)
		if answer.Ranked, err = mostUsed(ctx, view, declared, limit); err != nil {
			return err
		}
		answer.EntryPoints, err = entryPoints(ctx, view, languages, files)
		return err
	})
}

// sourcesAmong drops build files, and what git ignores.
func sourcesAmong(project *workspace.Project, files []string) []string {
	ignores := git.NewIgnores(project.Folders())
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		language := project.LanguageOf(path)
		return language == nil || !slices.Contains(language.Extensions, filepath.Ext(path)) || ignores.Match(path, false)
	})
}

// declarationsIn returns all that some files declare.
func declarationsIn(
	ctx context.Context, view *workspace.View, languages []*lang.Language, keep func(path string) bool, answer *Completeness,
) ([]hit, error) {
	replies, err := queryAll(ctx, view, languages, allDeclarations)
	var hits []hit
	ignores := git.NewIgnores(view.Project.Folders())
	for _, r := range replies {
		if r.err != nil {
			answer.add(r.gap(view))
			continue
		}
		gaps := slices.Concat(r.value.gaps, view.SkippedPaths(r.language))
		answer.add(slices.DeleteFunc(gaps, func(gap lang.Gap) bool { return gap.Local && !keep(gap.Path) })...)
		for _, symbol := range r.value.items {
			if keep(symbol.Path) && !ignores.Match(symbol.Path, false) {
				hits = append(hits, hit{Symbol: symbol, snapshot: r.snapshot})
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return compareSymbols(a.Symbol, b.Symbol) })
	return hits, err
}

func allDeclarations(ctx context.Context, snapshot *workspace.Snapshot) (partialList[lang.Symbol], error) {
	key := workspace.KeyOf("all declarations")
	return workspace.Query(ctx, snapshot, key, func(ctx context.Context, engine lang.Engine) (partialList[lang.Symbol], error) {
		names, err := engine.Names(ctx, false)
		if err != nil {
			return partialList[lang.Symbol]{}, err
		}
		return withGaps(engine.Declarations(ctx, names, false))
	})
}

// entryPoints finds where programs start, in those of some files that are no tests.
func entryPoints(ctx context.Context, view *workspace.View, languages []*lang.Language, files []string) ([]TextMatch, error) {
	tests := testfiles.New(view.Project.Folders())
	var found []TextMatch
	for _, language := range languages {
		for _, pattern := range language.EntryPoints {
			candidates, err := filesFor(ctx, view, pattern, files)
			if err != nil {
				return nil, err
			}
			for _, file := range candidates {
				// A file that cannot be read is a gap of the declarations.
				if content, err := view.Texts.Read(file); err == nil && !tests.IsTest(file.Path) {
					found = append(found, entryPointsIn(file.Path, content, pattern)...)
				}
			}
		}
	}
	depth := func(m TextMatch) int { return strings.Count(filepath.ToSlash(m.Path), "/") }
	slices.SortStableFunc(found, func(a, b TextMatch) int { return cmp.Or(depth(a)-depth(b), a.compare(b)) })
	return found, nil
}

// filesFor returns those of some sorted paths in which a pattern may match.
func filesFor(ctx context.Context, view *workspace.View, pattern lang.EntryPattern, paths []string) (files []*textindex.File, err error) {
	if pattern.Word != "" {
		files, err = view.Texts.FilesContaining(ctx, pattern.Word)
	} else {
		for _, path := range paths {
			files = append(files, &textindex.File{Path: path})
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file *textindex.File) bool {
		_, isAmong := slices.BinarySearch(paths, file.Path)
		fits, _ := filepath.Match(pattern.Files, filepath.Base(file.Path)) // The patterns are our own.
		return !isAmong || !fits
	}), err
}

func entryPointsIn(path string, content *textindex.Content, pattern lang.EntryPattern) []TextMatch {
	var found []TextMatch
	for _, match := range pattern.Text.FindAllStringIndex(content.Text, -1) {
		// What begins a file may be a comment to the language, as a #! line is.
		if match[0] == 0 || content.Scan().KindAt(match[0]) == syntax.Code {
			last := max(match[1]-1, 0)
			found = append(found, TextMatch{Path: path, At: content.AtByte(last), Text: content.ExcerptAt(last)})
		}
	}
	return found
}

package code

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/testfiles"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// The reasons why a file search skips a file by design.
const (
	skippedIgnored      = "ignored by git; includeIgnored searches them"
	skippedDependencies = "installed dependencies; scope `libraries` searches them"
	skippedWorktree     = "git worktrees, which are separate projects"
	skippedLink         = "symbolic links, which are not followed"
	skippedSpecial      = "not regular files"
	skippedBinary       = "binary files"
)

// FileFilter narrows a search of the project's files, whatever they hold.
type FileFilter struct {
	Filter
	IncludeIgnored bool
}

// FileCompleteness says which files a search did not read.
type FileCompleteness struct {
	Completeness
	// Skipped holds the files and folders that were left out by design, for each reason.
	Skipped map[string][]string
}

func (c *FileCompleteness) skip(reason, path string) {
	if c.Skipped == nil {
		c.Skipped = map[string][]string{}
	}
	c.Skipped[reason] = append(c.Skipped[reason], path)
}

// A treeFile is a file that passes the filter.
type treeFile struct {
	path       string
	link, test bool
	library    bool
}

// A treeWalk lists files straight from the disk, so it needs no barrier and no engine.
type treeWalk struct {
	project        *workspace.Project
	filter         compiledFilter
	includeIgnored bool
	tests          *testfiles.Classifier
	ignores        *git.Ignores
	completeness   *FileCompleteness
	files          []treeFile
}

// listFiles returns the files that a filter keeps: production code, then tests, then dependencies.
func listFiles(
	ctx context.Context,
	project *workspace.Project,
	filter FileFilter,
	completeness *FileCompleteness,
) ([]treeFile, error) {
	selection, err := filter.compile(project)
	if err != nil {
		return nil, err
	}
	w := &treeWalk{project: project, filter: selection, includeIgnored: filter.IncludeIgnored, completeness: completeness}
	w.tests = testfiles.New(project.Folders())
	w.ignores = git.NewIgnores(project.Folders())
	for _, folder := range project.Folders() {
		if err := w.visit(ctx, folder, false); err != nil {
			return nil, err
		}
	}
	if selection.libraries() {
		completeness.add(lang.Gap{
			Path:   project.Root,
			Reason: "file searches cover only the libraries inside the project folder",
		})
	}
	if len(w.files) == 0 && selection.include != nil {
		completeness.Hint = "No searchable file matches `paths`. Patterns are relative to `root`."
	}
	slices.SortFunc(w.files, func(a, b treeFile) int {
		return cmp.Or(rank(a.library, a.test)-rank(b.library, b.test), strings.Compare(a.path, b.path))
	})
	return w.files, nil
}

func (w *treeWalk) visit(ctx context.Context, dir string, library bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.completeness.add(lang.Gap{Path: dir, Reason: "the folder cannot be read"})
	}
	for _, entry := range entries {
		if slices.Contains([]string{".git", ".hg", ".svn", ".jj"}, entry.Name()) {
			continue
		}
		child := filepath.Join(dir, entry.Name())
		kind := text.FileType(child, entry.Type())
		ignored := !w.includeIgnored && !library && w.ignores.Match(child, kind.IsDir())
		if !kind.IsDir() {
			w.note(child, kind, ignored, library)
			continue
		}
		dependencies := entry.Name() == "node_modules" || isFile(filepath.Join(child, "pyvenv.cfg"))
		switch {
		case !w.filter.reaches(child):
		case w.project.IsOtherProject(child):
			w.completeness.skip(skippedWorktree, child)
		case dependencies && !w.filter.libraries():
			w.completeness.skip(skippedDependencies, child)
		case ignored && !dependencies:
			w.completeness.skip(skippedIgnored, child)
		default:
			if err := w.visit(ctx, child, library || dependencies); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *treeWalk) note(file string, kind fs.FileMode, ignored, library bool) {
	test := w.tests.IsTest(file)
	link := kind == fs.ModeSymlink
	switch {
	case link && !isFile(text.Canonical(file)) && w.filter.reaches(file) && !ignored:
		w.completeness.skip(skippedLink, file) // It may point to a folder that the filter names.
	case !w.filter.keeps(file, library, test):
	case ignored:
		w.completeness.skip(skippedIgnored, file)
	case link && !w.project.Contains(text.Canonical(file)):
		w.completeness.skip(skippedLink, file)
	case !link && !kind.IsRegular():
		w.completeness.skip(skippedSpecial, file)
	default:
		w.files = append(w.files, treeFile{path: file, link: link, test: test, library: library})
	}
}

// isFile reports whether a path is a regular file, without following links.
func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

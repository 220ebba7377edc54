package code

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/textindex"
	"sextant/internal/workspace"
)

// occurrences holds the text of each file that may contain one of a set of words, whatever it means there.
type occurrences struct {
	view  *workspace.View
	words []string
	files map[string]*textindex.Content
	// unread are the sources that could not be read, each with the reason.
	unread []lang.Gap
}

// occurrencesOf reads the text files that git does not ignore.
func occurrencesOf(ctx context.Context, view *workspace.View, words ...string) (*occurrences, error) {
	o := newOccurrences(view)
	return o, o.include(ctx, words...)
}

func newOccurrences(view *workspace.View) *occurrences {
	return &occurrences{view: view, files: map[string]*textindex.Content{}}
}

// include adds the files that contain some more words.
func (o *occurrences) include(ctx context.Context, words ...string) error {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" || slices.Contains(o.words, word) })
	o.words = append(o.words, words...)
	o.view.DependsOn(words...)
	var keys []string
	for _, word := range words {
		// The name of a file may have other characters than an identifier. Any of its words finds it.
		keys = append(keys, slices.MaxFunc(append(text.Words(word), ""), func(a, b string) int { return len(a) - len(b) }))
	}
	return o.lookUp(ctx, keys...)
}

// lookUp adds the files that the index has under some keys.
func (o *occurrences) lookUp(ctx context.Context, keys ...string) error {
	if len(keys) == 0 {
		return nil
	}
	files, err := o.view.Texts.FilesContaining(ctx, keys...)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fault.New(fault.NotReady, "the project's text files are still being indexed").
			WithHint("Repeat the call: the work that was done is kept.")
	} else if err != nil {
		return err
	}
	return o.load(ctx, files)
}

// includePaths adds sources whatever they contain. An engine also reads those that git ignores.
func (o *occurrences) includePaths(ctx context.Context, paths ...string) error {
	var files []*textindex.File
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		language := o.view.Project.LanguageOf(path)
		isLibrary := language != nil && language.IsLibraryPath != nil && language.IsLibraryPath(path)
		if language != nil && !isLibrary && o.view.Project.Contains(path) {
			files = append(files, &textindex.File{Path: path})
		}
	}
	return o.load(ctx, files)
}

func (o *occurrences) load(ctx context.Context, files []*textindex.File) error {
	files = slices.DeleteFunc(files, func(f *textindex.File) bool { return o.files[f.Path] != nil })
	contents := make([]*textindex.Content, len(files))
	failures := make([]error, len(files))
	var group safe.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		group.Go(func() error {
			if ctx.Err() == nil {
				contents[i], failures[i] = o.view.Texts.Read(f)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, f := range files {
		err := failures[i]
		if err == nil {
			o.files[f.Path] = contents[i]
			continue
		}
		gap := lang.Gap{Path: f.Path, Reason: strings.ReplaceAll(fault.From(err).Message, f.Path, "it")}
		isSource := o.view.Project.LanguageOf(f.Path) != nil
		if isSource && !fault.Is(err, fault.NotFound) && !slices.Contains(o.unread, gap) && o.mayContainWords(f.Path) {
			o.unread = append(o.unread, gap)
		}
	}
	return nil
}

func (o *occurrences) paths() []string { return slices.Sorted(maps.Keys(o.files)) }

// document returns nil for a file that has none of the words.
func (o *occurrences) document(path string) *text.Document {
	if content := o.files[path]; content != nil {
		return content.Document
	}
	return nil
}

// mayContainWords reports whether a file that cannot be loaded as source could contain one of the words. A large
// file is searched as bytes.
func (o *occurrences) mayContainWords(path string) bool {
	if !isFile(path) {
		return false // Reading a named pipe would block.
	}
	content, err := os.ReadFile(path)
	return err != nil ||
		slices.ContainsFunc(o.words, func(word string) bool { return text.WordOffsets(string(content), word) != nil })
}

// refuseUnreadable fails if a file or a folder that could use the language's symbols cannot be read.
func (o *occurrences) refuseUnreadable(language *lang.Language) error {
	project := o.view.Project
	languages := append([]string{language.Name}, language.ReferencedFrom...)
	ignores := git.NewIgnores(project.Folders())
	gaps := o.view.Unreadable(languages...)
	for _, gap := range o.unread {
		if slices.Contains(languages, project.LanguageOf(gap.Path).Name) && !ignores.Match(gap.Path, false) {
			gaps = append(gaps, gap)
		}
	}
	if gaps == nil {
		return nil
	}
	what := text.Relative(project.Root, gaps[0].Path)
	if len(gaps) > 1 {
		what += " and " + text.Count(len(gaps)-1, "other place")
	}
	return fault.New(fault.Conflict, "%s could not be searched for uses: %s", what, gaps[0].Reason).
		WithHint("No files were changed. Make it readable, or pass `force` and then check it by hand.")
}

// linesIn returns the text of the lines that contain one of the words. The document may be nil.
func (o *occurrences) linesIn(document *text.Document) []string {
	if document == nil {
		return nil
	}
	var lines []string
	for _, line := range document.LinesWith(o.words...) {
		lines = append(lines, document.Line(line))
	}
	return lines
}

// differsIn reports whether the lines containing the words differ in a new version of a file. Only sources that
// git does not ignore count.
func (o *occurrences) differsIn(path string, version *text.Document, ignores *git.Ignores) bool {
	return o.view.Project.LanguageOf(path) != nil &&
		!slices.Equal(o.linesIn(o.document(path)), o.linesIn(version)) &&
		!ignores.Match(path, false)
}

// matches reports whether a later search found the words on the same lines. Either may be nil, for an edit that
// involves no name.
func (o *occurrences) matches(later *occurrences) bool {
	if o == nil || later == nil {
		return o == later
	}
	ignores := git.NewIgnores(o.view.Project.Folders())
	paths := append(o.paths(), later.paths()...)
	return !slices.ContainsFunc(paths, func(path string) bool { return o.differsIn(path, later.document(path), ignores) })
}

// outdatedBy returns the first changed file whose lines containing the words have changed, or "".
func (o *occurrences) outdatedBy(changed []string) string {
	if o == nil {
		return ""
	}
	ignores := git.NewIgnores(o.view.Project.Folders())
	for _, path := range changed {
		document, _ := text.ReadFile(path, "") // A deleted file has no lines.
		if o.differsIn(path, document, ignores) {
			return path
		}
	}
	return ""
}

// inSources reports whether a word occurs in any source file of a language.
func (o *occurrences) inSources(language *lang.Language, word string) bool {
	for path, document := range o.files {
		if o.view.Project.LanguageOf(path) == language && text.WordOffsets(document.Text, word) != nil {
			return true
		}
	}
	return false
}

// stemOf returns the word that code uses to refer to a file or a folder.
func stemOf(path string) string {
	stem, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "."), ".")
	return stem
}

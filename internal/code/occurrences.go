package code

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// occurrences holds the text of each file that contains one of a set of words, whatever it means there.
type occurrences struct {
	view      *workspace.View
	words     []string
	documents map[string]*text.Document
	// unread are the sources that could not be read, each with the reason.
	unread []lang.Gap
}

type occurrence struct {
	TextMatch
	// context is always InCode in a file whose comment syntax is unknown.
	context string
}

// occurrencesOf reads the project's sources, and its other files unless git ignores them.
func occurrencesOf(ctx context.Context, view *workspace.View, words ...string) (*occurrences, error) {
	view.DependsOn(words...)
	files, err := listFiles(ctx, view.Project, FileFilter{}, &FileCompleteness{})
	if err != nil {
		return nil, err
	}
	paths := view.Files()
	for _, f := range files {
		if !f.link {
			paths = append(paths, f.path)
		}
	}
	slices.Sort(paths)
	o := &occurrences{view: view, words: words, documents: map[string]*text.Document{}}
	for _, path := range slices.Compact(paths) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if view.Project.LanguageOf(path) == nil && beginsAsBinary(path) {
			continue
		}
		document, err := text.ReadFile(path, "")
		switch {
		case err == nil && slices.ContainsFunc(words, func(word string) bool { return text.WordOffsets(document.Text, word) != nil }):
			o.documents[path] = document
		case err != nil && !fault.Is(err, fault.NotFound) && view.Project.LanguageOf(path) != nil && o.mayContainWords(path):
			o.unread = append(o.unread, lang.Gap{Path: path, Reason: strings.ReplaceAll(fault.From(err).Message, path, "it")})
		}
	}
	return o, nil
}

// mayContainWords reports whether a file that cannot be loaded as source could contain one of the words. A large
// file is searched as bytes.
func (o *occurrences) mayContainWords(path string) bool {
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
		what += " and " + pluralize(len(gaps)-1, "other place")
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
		!slices.Equal(o.linesIn(o.documents[path]), o.linesIn(version)) &&
		!ignores.Match(path, false)
}

// matches reports whether a later search found the words on the same lines. Either may be nil, for an edit that
// involves no name.
func (o *occurrences) matches(later *occurrences) bool {
	if o == nil || later == nil {
		return o == later
	}
	ignores := git.NewIgnores(o.view.Project.Folders())
	paths := slices.AppendSeq(slices.Collect(maps.Keys(o.documents)), maps.Keys(later.documents))
	return !slices.ContainsFunc(paths, func(path string) bool { return o.differsIn(path, later.documents[path], ignores) })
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

func (o *occurrences) in(path string, document *text.Document, word string) []occurrence {
	offsets := text.WordOffsets(document.Text, word)
	var grammar *syntax.Grammar
	language := o.view.Project.LanguageOf(path)
	if language != nil && offsets != nil {
		grammar = language.Grammar
	}
	scanned := grammar.Scan(document.Text)
	found := make([]occurrence, len(offsets))
	for i, offset := range offsets {
		at := document.AtByte(offset)
		found[i] = occurrence{TextMatch{Path: path, At: at, Text: document.Excerpt(at)}, contextAt(scanned, offset)}
	}
	return found
}

// inSources reports whether a word occurs in any source file of a language.
func (o *occurrences) inSources(language *lang.Language, word string) bool {
	for path, document := range o.documents {
		if o.view.Project.LanguageOf(path) == language && text.WordOffsets(document.Text, word) != nil {
			return true
		}
	}
	return false
}

// left returns the lines that still contain the words after an edit. It skips the language's own code, where
// the engine has already ruled them out as references.
func (o *occurrences) left(after edit.Edit, language *lang.Language, words ...string) []TextMatch {
	documents := maps.Clone(o.documents)
	for path, raw := range after.Overlay() {
		documents[path] = text.Decode(raw, "")
	}
	var mentions []TextMatch
	for _, path := range slices.Sorted(maps.Keys(documents)) {
		var found []TextMatch
		for _, word := range words {
			for _, m := range o.in(path, documents[path], word) {
				if m.context != InCode || language == nil || o.view.Project.LanguageOf(path) != language {
					found = append(found, m.TextMatch)
				}
			}
		}
		slices.SortFunc(found, func(a, b TextMatch) int { return a.At.Compare(b.At) })
		mentions = append(mentions, slices.CompactFunc(found, func(a, b TextMatch) bool { return a.At.Line == b.At.Line })...)
	}
	return mentions
}

// refuseUncovered fails if a word has an unexplained occurrence in a file that one of the gaps applies to.
func (o *occurrences) refuseUncovered(
	language *lang.Language,
	gaps []lang.Gap,
	word string,
	doubtful func(occurrence) bool,
) error {
	refusal := refuse("")
	files := 0
	for _, path := range slices.Sorted(maps.Keys(o.documents)) {
		at := slices.IndexFunc(gaps, func(gap lang.Gap) bool { return o.hides(gap, language, path) })
		if at < 0 {
			continue
		}
		found := slices.DeleteFunc(o.in(path, o.documents[path], word), func(m occurrence) bool { return !doubtful(m) })
		if len(found) == 0 {
			continue
		}
		files++
		if files <= maxPlaces {
			shown := found[max(0, slices.IndexFunc(found, func(m occurrence) bool { return m.At.Line == gaps[at].Line }))]
			refusal.Usages = append(refusal.Usages, placeOf(o.view.Project.Root, path, shown.At, gaps[at].Reason, shown.Text))
		}
	}
	if files == 0 {
		return nil
	}
	refusal.Message = word + " occurs in " + pluralize(files, "file") + " that " + language.EngineName + " could not analyse"
	return refusal.WithHint("No files were changed. Pass `force`, and then check those files by hand.")
}

// hides reports whether a gap applies to a file that could use the language's symbols.
func (o *occurrences) hides(gap lang.Gap, language *lang.Language, path string) bool {
	own := o.view.Project.LanguageOf(path)
	sample := o.view.Project.LanguageOf(gap.Path)
	switch {
	case gap.Path == path && own != nil:
		return true
	case own == nil || own != language && !slices.Contains(language.ReferencedFrom, own.Name) || gap.Local:
		return false
	case sample != nil && (language.IsBuildFile == nil || !language.IsBuildFile(gap.Path)):
		return sample != language && sample == own // For a language with no engine, one file represents them all.
	}
	if info, err := os.Stat(gap.Path); err == nil && info.IsDir() {
		return text.Within(gap.Path, path)
	}
	return text.Within(filepath.Dir(gap.Path), path)
}

// stemOf returns the word that code uses to refer to a file or a folder.
func stemOf(path string) string {
	stem, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "."), ".")
	return stem
}

package code

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// occurrences holds the text of each file in which one of some words stands, whatever it means there.
type occurrences struct {
	view      *workspace.View
	documents map[string]*text.Document
}

type occurrence struct {
	TextMatch
	// context is InCode all over a file whose comments cannot be told.
	context string
}

// occurrencesOf reads the project's sources, and its other files unless git ignores them.
func occurrencesOf(ctx context.Context, view *workspace.View, words ...string) (*occurrences, error) {
	files, err := listFiles(ctx, view.Project, FileFilter{}, &FileCoverage{})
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
	o := &occurrences{view: view, documents: map[string]*text.Document{}}
	for _, path := range slices.Compact(paths) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if view.Project.LanguageOf(path) == nil && beginsAsBinary(path) {
			continue
		}
		// A source that cannot be read is a gap of the engine's.
		if document, err := text.ReadFile(path, ""); err == nil && slices.ContainsFunc(words, func(word string) bool { return text.WordOffsets(document.Text, word) != nil }) {
			o.documents[path] = document
		}
	}
	return o, nil
}

func (o *occurrences) in(path string, document *text.Document, word string) []occurrence {
	offsets := text.WordOffsets(document.Text, word)
	var spans []lang.Span
	if language := o.view.Project.LanguageOf(path); language != nil && offsets != nil {
		spans = language.Lexis.Spans(document.Text)
	}
	found := make([]occurrence, len(offsets))
	for i, offset := range offsets {
		at := document.AtByte(offset)
		found[i] = occurrence{TextMatch{Path: path, At: at, Text: document.Excerpt(at)}, contextAt(spans, offset)}
	}
	return found
}

// inSources reports whether a word stands in any source of a language.
func (o *occurrences) inSources(language *lang.Language, word string) bool {
	for path, document := range o.documents {
		if o.view.Project.LanguageOf(path) == language && text.WordOffsets(document.Text, word) != nil {
			return true
		}
	}
	return false
}

// left returns the lines on which the words remain after an edit, other than in the language's
// code. There the engine has told them from what was changed.
func (o *occurrences) left(after edit.Edit, language *lang.Language, words ...string) []TextMatch {
	documents := maps.Clone(o.documents)
	for path, raw := range after.Drafts() {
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

// refuseUncovered fails if a word has a doubtful occurrence in a file that one of the gaps stands for.
func (o *occurrences) refuseUncovered(language *lang.Language, gaps []lang.Gap, word string, doubtful func(occurrence) bool) error {
	refusal, files := refuse(""), 0
	for _, path := range slices.Sorted(maps.Keys(o.documents)) {
		at := slices.IndexFunc(gaps, func(gap lang.Gap) bool { return o.hides(gap, language, path) })
		if at < 0 {
			continue
		}
		found := slices.DeleteFunc(o.in(path, o.documents[path], word), func(m occurrence) bool { return !doubtful(m) })
		if len(found) == 0 {
			continue
		}
		if files++; files <= maxPlaces {
			shown := found[max(0, slices.IndexFunc(found, func(m occurrence) bool { return m.At.Line == gaps[at].Line }))]
			refusal.Usages = append(refusal.Usages, lineOf(o.view.Project.Root, path, shown.At, gaps[at].Reason, shown.Text))
		}
	}
	if files == 0 {
		return nil
	}
	refusal.Message = word + " occurs in " + counted(files, "file") + " that " + language.EngineName + " could not cover"
	return refusal.WithHint("Every file is as it was. Pass `force`, and then check those files by hand.")
}

// hides reports whether a gap stands for a file that could use the language's symbols.
func (o *occurrences) hides(gap lang.Gap, language *lang.Language, path string) bool {
	own, sample := o.view.Project.LanguageOf(path), o.view.Project.LanguageOf(gap.Path)
	switch {
	case gap.Path == path && own != nil:
		return true
	case own == nil || own != language && !slices.Contains(language.Callers, own.Name) || gap.Local:
		return false
	case sample != nil && (language.IsBuildFile == nil || !language.IsBuildFile(gap.Path)):
		return sample != language && sample == own // One file stands for all of a language with no engine.
	}
	if info, err := os.Stat(gap.Path); err == nil && info.IsDir() {
		return text.Within(gap.Path, path)
	}
	return text.Within(filepath.Dir(gap.Path), path)
}

// stemOf returns the word by which code names a file or a folder.
func stemOf(path string) string {
	stem, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "."), ".")
	return stem
}

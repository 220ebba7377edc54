package code

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/structure"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// StructuralSearch is a search by syntax.
type StructuralSearch struct {
	FileFilter
	Pattern, Language string
	// Replacement is nil to only search.
	Replacement *string
}

// ReplaceStructure returns the matches of a pattern, and rewrites them if there is a replacement.
func ReplaceStructure(
	ctx context.Context,
	project *workspace.Project,
	search StructuralSearch,
	options EditOptions,
) (Edited, []TextMatch, error) {
	if search.Replacement == nil {
		options.DryRun = true
	} else {
		unbound := structure.Unbound(search.Pattern, *search.Replacement)
		if unbound != "" {
			return Edited{}, nil, fault.New(fault.InvalidArgument,
				"the replacement uses %s, which the pattern does not capture", unbound).
				WithHint("Use the same named variables in both.")
		}
	}
	var s structuralRun
	edited, err := write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		s = structuralRun{StructuralSearch: search, view: view, answer: answer}
		byGrammar, err := s.candidates(ctx)
		if err != nil {
			return answer, err
		}
		answer.Edit, err = planText(ctx, view, func(plan *edit.Plan) error {
			for _, grammar := range slices.Sorted(maps.Keys(byGrammar)) {
				if err := s.run(ctx, plan, grammar, byGrammar[grammar]); err != nil {
					return err
				}
			}
			return nil
		})
		if len(s.matches) == 0 && answer.Hint == "" {
			answer.Hint = "A pattern must be valid code on its own. " +
				"If this one is a fragment, write the whole statement or declaration."
		}
		return answer, err
	})
	return edited, s.matches, err
}

type structuralRun struct {
	StructuralSearch
	view    *workspace.View
	answer  *proposal
	matches []TextMatch
}

// candidates returns the files of the selected language, grouped by grammar.
func (s *structuralRun) candidates(ctx context.Context) (map[string][]string, error) {
	project := s.view.Project
	var completeness FileCompleteness
	files, err := listFiles(ctx, project, s.FileFilter, &completeness)
	if err != nil {
		return nil, err
	}
	s.answer.Completeness = completeness.Completeness
	byLanguage := map[string]map[string][]string{}
	for _, f := range files {
		language := project.LanguageOf(f.path)
		if language == nil || f.link || language.TreeSitterNames[filepath.Ext(f.path)] == "" {
			continue
		}
		if byLanguage[language.Name] == nil {
			byLanguage[language.Name] = map[string][]string{}
		}
		grammar := language.TreeSitterNames[filepath.Ext(f.path)]
		byLanguage[language.Name][grammar] = append(byLanguage[language.Name][grammar], f.path)
	}
	names := slices.Sorted(maps.Keys(byLanguage))
	switch {
	case s.Language != "":
		language, err := s.view.Language(s.Language)
		if err == nil && language.TreeSitterNames == nil {
			err = fault.New(fault.Unsupported, "Sextant has no grammar for %s", language.Title).
				WithHint("Use search_text and replace_text.")
		}
		if err != nil {
			return nil, err
		}
		byGrammar := byLanguage[language.Name]
		if len(language.AlsoServes) > 0 { // The grammars of languages that share an engine have their names.
			maps.DeleteFunc(byGrammar, func(grammar string, _ []string) bool { return grammar != s.Language })
		}
		return byGrammar, nil
	case len(names) > 1:
		return nil, fault.New(fault.Ambiguous, "the files are in %d languages, but a pattern applies to only one", len(names)).
			WithHint("Pass one of the candidates as `language`.").
			WithCandidates(names)
	case len(names) == 0:
		return nil, fault.New(fault.NotFound, "Sextant has no grammar for any of the searched files").WithHint("Check `paths`.")
	}
	return byLanguage[names[0]], nil
}

func (s *structuralRun) run(ctx context.Context, plan *edit.Plan, grammar string, paths []string) error {
	language := s.view.Project.LanguageOf(paths[0])
	query := structure.Query{Grammar: grammar, Pattern: s.Pattern, Replacement: s.Replacement}
	if language.WrapPattern != nil && language.Grammars[filepath.Ext(paths[0])] == nil {
		query.Pattern, query.Kind = language.WrapPattern(s.Pattern)
	}
	words := structure.Words(language.Grammar.Mask(s.Pattern))
	var kept, sources []string
	var documents []*text.Document
	for _, path := range paths {
		document, err := text.ReadFile(path, "")
		if err == nil && slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(document.Text, word) }) {
			continue
		}
		if err == nil && s.Replacement != nil {
			document, err = plan.Read(path)
		}
		if err != nil {
			s.answer.add(lang.Gap{Path: path, Reason: fault.From(err).Message, Local: true})
			continue
		}
		document = withNewlines(document)
		kept = append(kept, path)
		documents = append(documents, document)
		sources = append(sources, document.Text)
	}
	found, err := structure.Find(ctx, s.view.Project.Programs(), query, sources)
	if err != nil {
		return err
	}
	rewritten := map[int]string{}
	done := map[int]int{}
	for _, match := range found {
		path := kept[match.Source]
		document := documents[match.Source]
		if s.Replacement != nil && match.Start < done[match.Source] {
			s.answer.add(lang.Gap{
				Path:   path,
				Reason: "a match nested in another match was not replaced; call again to replace it",
				Local:  true,
			})
			continue
		}
		at := document.AtByte(match.Start)
		s.matches = append(s.matches, TextMatch{
			Path:    path,
			At:      at,
			Matched: text.Cut(document.Text[match.Start:match.End], maxContextWidth),
			Text:    document.Excerpt(at),
		})
		if s.Replacement != nil {
			rewritten[match.Source] += document.Text[done[match.Source]:match.Start] + match.Replacement
			done[match.Source] = match.End
		}
	}
	for i, head := range rewritten {
		if err := plan.Rewrite(kept[i], head+sources[i][done[i]:]); err != nil {
			return err
		}
	}
	return nil
}

package kotlin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/progress"
)

// A report is a file's problems as Problems.java writes them.
type report struct {
	Problems []struct {
		Offset        int
		Severity      lang.Severity
		Code, Message string
	}
	Failure string
}

// Problems checks the files that a change since their last check can reach.
func (s *State) Problems(ctx context.Context) (problems lang.Problems, err error) {
	files, gaps, err := s.searchable(ctx, slices.DeleteFunc(slices.Clone(s.sorted), func(f *file) bool {
		return f.Generated && s.Excluded(f.Path) != ""
	}))
	if err != nil {
		return problems, err
	}
	problems.Gaps = slices.DeleteFunc(gaps, func(gap lang.Gap) bool { return gap.Reason == lang.SyntaxErrors })
	reports := map[*file]report{}
	var missing []*file
	for _, f := range files {
		var found bool
		if reports[f], found = s.model.checked.Get(s.keyFor(f)); !found {
			missing = append(missing, f)
		}
	}
	left := len(missing)
	for batch := range slices.Chunk(missing, filesAtOnce) {
		progress.Report(ctx, "checking Kotlin, with %d files to go", left)
		left -= len(batch)
		var replies []report
		if err := s.ask(ctx, "problems", lsp.Object{"files": copiesOf(batch)}, &replies); err != nil {
			return problems, err
		}
		for i, f := range batch {
			reports[f] = replies[i]
			s.model.checked.Add(s.keyFor(f), replies[i])
		}
	}
	for _, f := range files {
		s.addReport(&problems, f, reports[f])
	}
	problems.List = append(problems.List, missingActuals(files)...)
	if len(files) > 0 {
		problems.Checkers = []lang.Checker{{Name: "kotlinc", Version: Version, Note: "its front end, at the project's language version"}}
	}
	return problems, nil
}

func (s *State) addReport(problems *lang.Problems, f *file, checked report) {
	if checked.Failure != "" {
		reason := "the Kotlin compiler failed on it: " + checked.Failure
		problems.Gaps = append(problems.Gaps, lang.Gap{Path: f.Path, Reason: reason, Local: true})
	}
	module := s.moduleOf(f)
	for _, found := range checked.Problems {
		if f.Common != "" && found.Code == "OPTIONAL_DECLARATION_USAGE_IN_NON_COMMON_SOURCE" {
			continue // The helper has every source set as one for the JVM.
		}
		at := f.document.AtUTF16(found.Offset)
		problems.List = append(problems.List, lang.Problem{
			Path: f.Path, At: at, Severity: found.Severity, Message: found.Message, Code: found.Code,
			Text: f.document.Excerpt(at), Test: f.Test,
		})
		gap := lang.Gap{Path: cmp.Or(module.BuildFile, s.model.Root), Reason: module.doubtAbout(found.Severity, found.Code)}
		if gap.Reason != "" && !slices.Contains(problems.Gaps, gap) {
			problems.Gaps = append(problems.Gaps, gap)
		}
	}
}

// doubtAbout says why the build may not have a problem that the check found, or returns "".
func (m *Module) doubtAbout(severity lang.Severity, code string) string {
	switch {
	case strings.HasPrefix(code, "UNRESOLVED") && m.Unresolved != "":
		return m.Unresolved
	case severity == lang.Error && strings.HasPrefix(m.Version, "1."):
		return "Kotlin 1 is checked by the front end of Kotlin 2, which rejects some of its code"
	default:
		return ""
	}
}

package code

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Files is the answer of a search for files by name.
type Files struct {
	FileCompleteness
	Paths []string
}

// FindFiles returns the files whose name or path matches a query, best first.
func FindFiles(ctx context.Context, project *workspace.Project, query string, filter FileFilter) (answer Files, err error) {
	wanted := foldName(project.Pattern(strings.TrimSpace(query)))
	isGlob := strings.ContainsAny(wanted, "*?[{") && doublestar.ValidatePattern(wanted)
	if !isGlob {
		wanted = strings.ReplaceAll(wanted, `\`, "/")
	} else if err := CheckGlobs("query", wanted); err != nil {
		return answer, err
	}
	if wanted == "" {
		return answer, fault.New(fault.InvalidArgument, "%q contains no file name", query).
			WithHint("Pass part of a name, or * for all files.")
	}
	files, err := listFiles(ctx, project, filter, &answer.FileCompleteness)
	grades := map[string]int{}
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return answer, err
		}
		relative := foldName(filepath.ToSlash(text.Relative(project.Root, f.path)))
		if grade, fits := gradeFile(relative, wanted, isGlob); fits {
			grades[f.path] = grade
			answer.Paths = append(answer.Paths, f.path)
		}
	}
	slices.SortStableFunc(answer.Paths, func(a, b string) int { return grades[a] - grades[b] })
	return answer, err
}

// foldName folds case and Unicode normalization, which differ between file systems.
func foldName(name string) string { return norm.NFC.String(strings.ToLower(name)) }

// gradeFile scores how closely a path matches the query. Brackets may be literal, as in [id].tsx.
func gradeFile(relative, wanted string, isGlob bool) (grade int, fits bool) {
	name := path.Base(relative)
	for grade, fits := range []bool{
		strings.HasSuffix("/"+relative, "/"+wanted),
		strings.TrimSuffix(name, path.Ext(name)) == wanted,
		strings.HasPrefix(name, wanted),
		strings.Contains(name, wanted),
		isGlob && doublestar.MatchUnvalidated("**/"+wanted, relative),
		strings.Contains(relative, wanted),
	} {
		if fits {
			return grade, true
		}
	}
	return 0, false
}

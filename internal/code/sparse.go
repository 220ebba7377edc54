package code

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// outsideSparseCheckout returns the occurrences of a word in the sources that git tracks but has not checked out.
func outsideSparseCheckout(
	ctx context.Context, project *workspace.Project, language *lang.Language, word string,
) (uses []PossibleUse, gaps []lang.Gap) {
	const reason = "the file is outside the sparse checkout; `git sparse-checkout add` its folder to have it searched"
	var patterns []string
	for _, extension := range language.Extensions {
		patterns = append(patterns, "*"+extension)
	}
	for _, folder := range project.Folders() {
		if word == "" || !git.MayBeSparse(folder) {
			continue
		}
		// A partial clone must not fetch the missing files.
		grep := []string{
			"-c", "protocol.allow=never", "grep", "--cached", "--no-recurse-submodules", "--no-color", "--no-column",
			"--no-full-name", "-I", "-z", "-n", "-w", "-F", "-e", word, "--",
		}
		report, err := runGit(ctx, project, folder, append(grep, patterns...)...)
		deleted, listErr := runGit(ctx, project, folder, "ls-files", "-z", "--deleted")
		if err := cmp.Or(err, listErr); err != nil {
			gaps = append(gaps, lang.Gap{
				Path: folder, Reason: "the files outside the sparse checkout could not be searched: " + fault.From(err).Message,
			})
		}
		for row := range strings.Lines(report) {
			fields := strings.SplitN(row, "\x00", 3)
			path := filepath.Join(folder, fields[0])
			if len(fields) < 3 || text.Exists(path) || strings.Contains("\x00"+deleted, "\x00"+fields[0]+"\x00") {
				continue
			}
			line := text.Decode([]byte(fields[2]), "")
			number, _ := strconv.Atoi(fields[1]) // git prints a number.
			for _, at := range line.FindWord(1, word) {
				match := TextMatch{Path: path, At: text.Position{Line: number, Column: at.Column}, Text: line.Excerpt(at)}
				uses = append(uses, PossibleUse{match, reason})
			}
		}
	}
	return uses, gaps
}

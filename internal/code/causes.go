package code

import (
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

const (
	// minFolded is the least number of problems that fold into their cause. Fewer are better read one by one.
	minFolded = 10
	maxCauses = 10
)

// Cause is a problem that stands for many.
type Cause struct {
	lang.Problem
	// Count includes the problem itself.
	Count, Files int
}

// FoldProblems returns the causes that have many problems, the largest first, and the problems of none of them.
//
// Problems have one cause if they have one message. One that names what a failed import of its file would have
// provided has that import's cause.
func FoldProblems(project *workspace.Project, problems []lang.Problem) (causes []Cause, rest []lang.Problem) {
	imported := failedImports(project, problems)
	keys := make([]string, len(problems))
	groups := map[string][]lang.Problem{}
	for i, problem := range problems {
		keys[i] = causeKey(problem)
		for _, word := range text.Words(problem.Message) {
			if failed, found := imported[[2]string{problem.Path, word}]; found && failed.At.Line < problem.At.Line {
				keys[i] = causeKey(failed)
				break
			}
		}
		groups[keys[i]] = append(groups[keys[i]], problem)
	}
	for i, problem := range problems {
		group := groups[keys[i]]
		if len(group) >= minFolded && group[0] == problem {
			files := map[string]bool{}
			for _, member := range group {
				files[member.Path] = true
			}
			causes = append(causes, Cause{problem, len(group), len(files)})
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return b.Count - a.Count })
	causes = causes[:min(len(causes), maxCauses)]
	for i, problem := range problems {
		if !slices.ContainsFunc(causes, func(cause Cause) bool { return cause.Problem == groups[keys[i]][0] }) {
			rest = append(rest, problem)
		}
	}
	return causes, rest
}

func causeKey(problem lang.Problem) string {
	return problem.Severity.String() + " " + problem.Code + " " + problem.Message
}

// failedImports returns the errors in imports, by their files and the last name of each.
func failedImports(project *workspace.Project, problems []lang.Problem) map[[2]string]lang.Problem {
	imported := map[[2]string]lang.Problem{}
	for _, problem := range problems {
		grammar := project.GrammarOf(problem.Path)
		if grammar == nil || problem.Severity != lang.Error {
			continue
		}
		line := grammar.Scan(problem.Text)
		words := text.Words(line.Masked)
		if len(words) < 2 {
			continue
		}
		last := words[len(words)-1]
		if line.InImport(strings.LastIndex(line.Masked, last)) {
			imported[[2]string{problem.Path, last}] = problem
		}
	}
	return imported
}

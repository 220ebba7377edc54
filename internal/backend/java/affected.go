package java

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/reach"
)

// Affected selects the tests that can reach a changed method or type. All of them are affected by an error.
func (e *engine) Affected(ctx context.Context, changes lang.Changes) (lang.Selection, error) {
	r := e.newReader()
	describesMore := func(path string) bool {
		f := r.Lookup(path)
		return f == nil || f.isModuleInfo() || filepath.Base(path) == "package-info.java"
	}
	if slices.ContainsFunc(changes.Paths, describesMore) {
		return lang.Selection{All: true}, nil
	}
	problems, err := e.Problems(ctx, false)
	if err != nil || slices.ContainsFunc(problems.List, func(problem lang.Problem) bool { return problem.Severity == lang.Error }) {
		return lang.Selection{All: true}, err
	}
	tests, _, err := e.Tests(ctx)
	if err != nil {
		return lang.Selection{}, err
	}
	graph, err := r.reachGraph(ctx, tests, changes)
	if graph == nil {
		return lang.Selection{All: true}, err
	}
	chosen := lang.Selection{Reasons: map[string]string{}}
	start := graph.Start().With(everyTest)
	for len(tests) > 0 && ctx.Err() == nil {
		path := tests[0].Path
		count := slices.IndexFunc(tests, func(test lang.Test) bool { return test.Path != path })
		if count < 0 {
			count = len(tests)
		}
		if slices.Contains(changes.Paths, path) {
			chosen.Files = append(chosen.Files, path)
		} else if r.isRunByBuild(tests[0]) {
			graph.chooseInFile(&chosen, start, tests[:count])
		}
		tests = tests[count:]
	}
	return chosen, ctx.Err()
}

// isRunByBuild reports whether the build's test goal takes a class. It leaves out integration tests, for example.
func (s *snapshot) isRunByBuild(class lang.Test) bool {
	return slices.ContainsFunc(s.projects, func(p *project) bool {
		return p.unit.Running.Takes(class.Handle) && slices.Contains(p.files, class.Path)
	})
}

// sharesState matches the annotations of a class whose tests may depend on each other.
var sharesState = regexp.MustCompile(`(Order|TestInstance)$`)

// chooseInFile takes a whole class if what all of its tests run reaches a change, since it may have unlisted ones.
func (g *reachGraph) chooseInFile(chosen *lang.Selection, start reach.Walk, tests []lang.Test) {
	var reached []lang.Test
	classes := map[string]reach.Walk{}
	for _, test := range tests {
		class, method, _ := strings.Cut(test.ID, "#")
		walk := classes[class]
		switch declared := g.types[class]; {
		case !test.Group:
			walk = walk.With(methodFact(class, method), called(method)) // A method of its name may supply its arguments.
		case declared == nil || declared.source.imports("org.testng.") ||
			slices.ContainsFunc(declared.Annotations, sharesState.MatchString):
			walk = start.With(typeFact(class), testsFact(class))
		default:
			walk = start.With(typeFact(class))
		}
		if test.Group {
			classes[class] = walk
		}
		if walk.Change != "" {
			chosen.Reasons[test.ID] = walk.Change
			reached = append(reached, test)
		}
	}
	if len(reached) == len(tests) {
		chosen.Files = append(chosen.Files, tests[0].Path)
	} else {
		chosen.Tests = append(chosen.Tests, reached...)
	}
}

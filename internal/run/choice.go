package run

import (
	"context"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// maxExplained bounds the changed files that are traced one by one, to say why a test is chosen.
const maxExplained = 30

// Choice is what a run would consist of.
type Choice struct {
	Tests []ChosenTest
	Gaps  []lang.Gap
}

// ChosenTest is a test with why it is affected, if that is how it was chosen.
type ChosenTest struct {
	lang.Test
	Reason string
}

// Choose returns the tests that a request selects, and runs nothing.
func Choose(ctx context.Context, project *workspace.Project, request Request) (choice Choice, err error) {
	config, err := request.complete(ctx, project)
	if err != nil {
		return choice, err
	}
	changing, err := project.Read(ctx, func(view *workspace.View) error {
		s, err := request.inventory(ctx, view, config)
		choice = Choice{Gaps: s.unrun}
		if request.Tests == nil {
			choice.Gaps = slices.Concat(s.unrun, s.unlisted)
		}
		for _, found := range s.suites {
			if err != nil {
				break
			}
			var reasons map[string]string
			reasons, err = s.reasons(ctx, view, found)
			for _, test := range found.chosenTests() {
				choice.Tests = append(choice.Tests, ChosenTest{test, reasons[test.ID]})
			}
		}
		return err
	})
	slices.SortStableFunc(choice.Tests, func(a, b ChosenTest) int { return compareTests(a.Test, b.Test) })
	choice.Gaps = append(choice.Gaps, changing...)
	return choice, err
}

// reasons says of each affected test of a suite which change it reaches.
func (s *testInventory) reasons(ctx context.Context, view *workspace.View, found *suite) (map[string]string, error) {
	changed := s.changes.Paths
	reasons := map[string]string{}
	explain := func(reached *suite, reason string) {
		for _, test := range reached.chosenTests() {
			if reasons[test.ID] == "" {
				reasons[test.ID] = reason
			}
		}
	}
	for _, test := range found.chosenTests() {
		reasons[test.ID] = found.chosen.Reasons[test.ID]
		if _, isChanged := slices.BinarySearch(changed, test.Path); isChanged {
			reasons[test.ID] = "its file has changed"
		}
	}
	if found.chosen.Reasons != nil {
		return reasons, nil
	}
	for _, path := range changed[:min(len(changed), maxExplained)] {
		one := s.changes
		one.Paths = []string{path}
		alone := testInventory{suites: []*suite{{snapshot: found.snapshot, tests: found.tests}}}
		if err := alone.chooseReaching(ctx, view, one); err != nil {
			return nil, err
		}
		if name := text.Relative(s.root, path); alone.suites[0].chosen.All {
			explain(alone.suites[0], name+" has changed, and any test may depend on it")
		} else {
			explain(alone.suites[0], "it can reach "+name)
		}
	}
	if changed != nil {
		explain(found, "it can reach one of the changed files")
	}
	return reasons, nil
}

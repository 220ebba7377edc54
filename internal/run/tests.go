package run

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/testfiles"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Request is a run of tests that a caller asks for.
type Request struct {
	// Tests are names as the caller wrote them. None means all.
	Tests    []string
	Affected bool
	// Language and Config may be empty.
	Language, Config string
	Mode             lang.Mode
	// Args, Env and Runner are as in lang.TestRequest and its template.
	Args, Env []string
	Runner    string
	// Limit is DefaultLimit if it is 0.
	Limit time.Duration
}

// A suite is one language's tests.
type suite struct {
	snapshot *workspace.Snapshot
	tests    []lang.Test
	gaps     []lang.Gap
	chosen   lang.Selection
}

// leaves returns the tests that keep accepts. A group is among them only if none of its tests is known.
func (s *suite) leaves(keep func(lang.Test) bool) (tests []lang.Test) {
	for i, test := range s.tests {
		if (!test.Group || i+1 == len(s.tests) || !isInside(test.ID, s.tests[i+1].ID)) && keep(test) {
			tests = append(tests, test)
		}
	}
	return tests
}

// chosenTests lists what is in the selection.
func (s *suite) chosenTests() []lang.Test {
	return s.leaves(func(test lang.Test) bool {
		return s.chosen.All || slices.Contains(s.chosen.Files, test.Path) ||
			slices.ContainsFunc(s.chosen.Tests, func(chosen lang.Test) bool { return chosen.ID == test.ID || isInside(chosen.ID, test.ID) })
	})
}

// A testInventory is the suites of a project. The gaps are where more tests might be.
type testInventory struct {
	root   string
	suites []*suite
	// unlisted are gaps for single tests, and unrun for whole languages.
	unlisted, unrun []lang.Gap
	// failure is that of a language's engine, if one failed.
	failure error
	// changes are those since HEAD, if the affected tests are chosen.
	changes lang.Changes
}

func (s *testInventory) hasChosen() bool {
	return slices.ContainsFunc(s.suites, func(found *suite) bool { return !found.chosen.IsEmpty() })
}

// refuseUnrunnable fails if some files have tests that Sextant cannot run, and says what those are for.
func (s *testInventory) refuseUnrunnable(keep func(path string) bool) error {
	for _, gap := range slices.Concat(s.unlisted, s.unrun) {
		if gap.Unrunnable && keep(gap.Path) {
			return fault.New(fault.Unsupported, "%s: %s", text.Relative(s.root, gap.Path), gap.Reason).
				WithHint("Use the project's own test command.")
		}
	}
	return nil
}

func ask[T any](
	ctx context.Context,
	snapshot *workspace.Snapshot,
	key workspace.Key,
	question func(context.Context, lang.Tester) (T, error),
) (T, error) {
	return workspace.Query(ctx, snapshot, key, func(ctx context.Context, engine lang.Engine) (value T, err error) {
		tester, can := engine.(lang.Tester)
		if !can {
			return value, fault.New(fault.Unsupported, "%s cannot run tests or builds", snapshot.Language.EngineName).
				WithHint("Use the project's own commands.")
		}
		return question(ctx, tester)
	})
}

// inventoryOf lists the tests in the files that keep accepts.
func inventoryOf(ctx context.Context, view *workspace.View, keep func(path string) bool) (s testInventory, err error) {
	root := view.Project.Root
	tests := testfiles.New(view.Project.Folders())
	looksLikeTest := func(path string) bool { return keep(path) && tests.IsTest(path) }
	s.root = root
	s.unrun = view.UnsupportedLanguageGaps(nil, looksLikeTest)
	for i := range s.unrun {
		s.unrun[i].Unrunnable = true
	}
	for _, language := range view.Languages() {
		holds := func(path string) bool { return view.Project.LanguageOf(path) == language }
		if language.TestRunner == "" && view.HasFile(func(path string) bool { return holds(path) && looksLikeTest(path) }) {
			s.unrun = append(s.unrun, lang.Gap{Path: root, Reason: "Sextant cannot run tests in " + language.Title, Unrunnable: true})
		}
		if language.TestRunner == "" || !view.HasFile(func(path string) bool { return holds(path) && keep(path) }) {
			continue
		}
		found, err := suiteOf(ctx, view, language)
		if fault.Is(err, fault.EngineMissing, fault.EngineFailed, fault.Unsupported) {
			s.unrun = append(s.unrun, lang.Gap{Path: root, Reason: language.Title + " is not covered: " + err.Error()})
			s.failure = err
			continue
		} else if err != nil {
			return s, err
		}
		// A joined folder that is left out as a whole is missing from a run too.
		elsewhere := func(gap lang.Gap) bool { return slices.Contains(view.Project.Folders()[1:], gap.Path) }
		for _, gap := range slices.Concat(found.gaps, view.SkippedPaths(language)) {
			if elsewhere(gap) {
				s.unrun = append(s.unrun, gap)
			} else {
				s.unlisted = append(s.unlisted, gap)
			}
		}
		found.gaps = slices.DeleteFunc(slices.Clone(found.gaps), elsewhere)
		s.suites = append(s.suites, found)
	}
	if s.suites == nil && s.failure != nil {
		return s, s.failure
	}
	return s, nil
}

func suiteOf(ctx context.Context, view *workspace.View, language *lang.Language) (*suite, error) {
	snapshot, err := view.Open(ctx, language)
	if err != nil {
		return nil, err
	}
	found, err := ask(
		ctx,
		snapshot,
		workspace.KeyOf("tests"),
		func(ctx context.Context, tester lang.Tester) (found suite, err error) {
			found.tests, found.gaps, err = tester.Tests(ctx)
			return found, err
		},
	)
	found.snapshot = snapshot
	return &found, err
}

// Listing is a project's tests and launch configurations.
type Listing struct {
	Tests   []lang.Test
	Configs []Config
	Gaps    []lang.Gap
}

// List returns the tests that pass a filter. A group is listed only if none of its tests is known.
func List(ctx context.Context, project *workspace.Project, filter code.Filter) (listing Listing, err error) {
	keep, err := filter.PathMatcher(project)
	if err != nil {
		return listing, err
	}
	moved, err := project.Read(ctx, func(view *workspace.View) error {
		s, err := inventoryOf(ctx, view, keep)
		listing = Listing{
			Gaps: append(s.unrun, slices.DeleteFunc(s.unlisted, func(gap lang.Gap) bool { return gap.Local && !keep(gap.Path) })...),
		}
		for _, found := range s.suites {
			listing.Tests = append(listing.Tests, found.leaves(func(test lang.Test) bool { return keep(test.Path) })...)
		}
		if err == nil && listing.Tests == nil {
			return s.refuseUnrunnable(func(path string) bool { return path == s.root || keep(path) })
		}
		return err
	})
	if err != nil {
		return listing, err
	}
	slices.SortStableFunc(listing.Tests, compareTests)
	configs, gaps, err := configsOf(ctx, project)
	listing.Configs = configs
	listing.Gaps = slices.Concat(listing.Gaps, gaps, moved)
	return listing, err
}

// Tests starts a run, and waits until it ends or the call's deadline nears.
func Tests(ctx context.Context, project *workspace.Project, request Request) (Report, error) {
	config, err := request.complete(ctx, project)
	if err != nil {
		return Report{}, err
	}
	template, err := config.templateWith(nil, request.Env)
	if err != nil {
		return Report{}, err
	}
	name := cmp.Or(strings.Join(request.Tests, ", "), "all tests")
	if request.Affected {
		name = "affected tests"
	}
	r := newRun(project, name, request.Mode, cmp.Or(request.Limit, DefaultLimit))
	return start(ctx, r, func(ctx context.Context, view *workspace.View, r *Run) ([]step, []lang.Gap, error) {
		s, err := request.inventory(ctx, view, config)
		if err != nil {
			return nil, nil, err
		}
		if request.Affected && !s.hasChosen() {
			if len(s.changes.Paths) == 0 {
				return nil, s.unrun, nil
			}
			return nil, slices.Concat(s.unrun, s.unlisted), nil // A test that is not listed may be affected.
		}
		return s.steps(ctx, r.ID, lang.TestRequest{Mode: request.Mode, Template: template, Args: request.Args, Runner: request.Runner})
	})
}

// complete checks a request, and returns its launch configuration, whose tests it takes if it names none.
func (q *Request) complete(ctx context.Context, project *workspace.Project) (Config, error) {
	if q.Affected && q.Tests != nil {
		return Config{}, fault.New(fault.InvalidArgument, "`affected` and `tests` cannot be combined").
			WithHint("Pass only one of them.")
	}
	config, err := configNamed(ctx, project, q.Config)
	if !q.Affected && len(q.Tests) == 0 {
		q.Tests = config.tests
	}
	return config, err
}

// inventory returns the project's tests, with those of the request chosen.
func (q *Request) inventory(ctx context.Context, view *workspace.View, config Config) (testInventory, error) {
	keep, err := q.languageFilter(view, config)
	if err != nil {
		return testInventory{}, err
	}
	s, err := inventoryOf(ctx, view, keep)
	if err == nil {
		err = s.choose(ctx, view, *q)
	}
	return s, err
}

// languageFilter returns a predicate for the files in the languages that the request can refer to, so that no other
// engine starts.
func (q *Request) languageFilter(view *workspace.View, config Config) (func(path string) bool, error) {
	var languages []*lang.Language
	for _, written := range q.Tests {
		file, _, _ := strings.Cut(strings.ReplaceAll(written, " > ", ":"), ":")
		language := view.Project.LanguageOf(file)
		if language == nil || !view.HasFile(func(path string) bool { return path == view.Project.Absolute(file) }) {
			languages = nil
			break
		}
		languages = append(languages, language)
	}
	at := slices.IndexFunc(view.Languages(), func(l *lang.Language) bool { return slices.Contains(l.LaunchTypes, config.Type) })
	if at >= 0 {
		languages = view.Languages()[at : at+1]
	}
	if q.Language != "" {
		language, err := view.Language(q.Language)
		if err != nil {
			return nil, err
		}
		languages = []*lang.Language{language}
	}
	if len(languages) == 1 && languages[0].TestRunner == "" {
		return nil, fault.New(fault.Unsupported, "Sextant cannot run tests in %s", languages[0].Title).
			WithHint("Use the project's own test command.")
	}
	return func(path string) bool {
		return languages == nil || slices.Contains(languages, view.Project.LanguageOf(path))
	}, nil
}

func (s *testInventory) choose(ctx context.Context, view *workspace.View, request Request) error {
	if request.Affected {
		return s.chooseAffected(ctx, view)
	}
	for _, written := range request.Tests {
		if err := s.chooseNamed(view.Project, written); err != nil {
			return err
		}
	}
	if len(request.Tests) > 0 {
		s.unrun = slices.DeleteFunc(s.unrun, func(lang.Gap) bool { return s.failure == nil })
		return nil
	}
	if !slices.ContainsFunc(s.suites, func(found *suite) bool { return len(found.tests) > 0 }) {
		if err := s.refuseUnrunnable(func(string) bool { return true }); err != nil {
			return err
		}
	}
	// With one language, its runner may know of tests that the sources do not show.
	for _, found := range s.suites {
		found.chosen.All = len(found.tests)+len(found.gaps) > 0 || len(s.suites) == 1
	}
	return nil
}

func (s *testInventory) chooseNamed(project *workspace.Project, written string) error {
	choices := make([]lang.Selection, len(s.suites))
	exacts := make([]bool, len(s.suites))
	for i, found := range s.suites {
		choices[i], exacts[i] = testList{project, found.tests, found.gaps}.choose(written)
	}
	if !slices.ContainsFunc(choices, func(chosen lang.Selection) bool { return !chosen.IsEmpty() }) {
		if _, err := project.File(written); fault.Is(err, fault.OutsideProject) {
			return err
		}
		// With no test of its own to match, any name may be one of theirs.
		file, _, _ := strings.Cut(strings.ReplaceAll(written, " > ", ":"), ":")
		isMeant := func(path string) bool { return s.ids() == nil || text.Within(project.Absolute(file), path) }
		if err := s.refuseUnrunnable(isMeant); err != nil {
			return err
		}
		missing := noTest(written, s.ids())
		gaps := slices.Concat(s.unrun, s.unlisted)
		if len(gaps) > 0 {
			missing.Hint += " It may be in a file whose tests could not be listed, such as " +
				text.Relative(s.root, gaps[0].Path) + ": " + gaps[0].Reason
		}
		return cmp.Or(s.failure, error(missing))
	}
	for i, found := range s.suites {
		chosen := &found.chosen
		if exacts[i] || !slices.Contains(exacts, true) {
			chosen.All = chosen.All || choices[i].All
			chosen.Files = append(chosen.Files, choices[i].Files...)
			chosen.Tests = append(chosen.Tests, choices[i].Tests...)
		}
	}
	return nil
}

func (s *testInventory) ids() (ids []string) {
	for _, found := range s.suites {
		for _, test := range found.tests {
			ids = append(ids, test.ID)
		}
	}
	return ids
}

// steps reports a language that does not support the mode as a gap. It fails if none does.
func (s *testInventory) steps(
	ctx context.Context,
	id string,
	request lang.TestRequest,
) (steps []step, gaps []lang.Gap, err error) {
	var refusal error
	for _, found := range s.suites {
		request.Selection = deduplicated(found.chosen)
		if request.IsEmpty() {
			continue
		}
		job, err := ask(
			ctx,
			found.snapshot,
			workspace.KeyOf("run", id),
			func(ctx context.Context, tester lang.Tester) (lang.Job, error) { return tester.TestJob(ctx, request) },
		)
		if fault.Is(err, fault.Unsupported, fault.EngineMissing) {
			refusal = err
			gaps = append(gaps, lang.Gap{
				Path:   s.root,
				Reason: found.snapshot.Language.Title + " is not covered: " + err.Error(),
			})
			continue
		} else if err != nil {
			return nil, nil, err
		}
		cases := slices.DeleteFunc(slices.Clone(request.Tests), func(test lang.Test) bool { return test.Case == "" })
		steps = append(steps, step{found.snapshot.Language, job, cases})
	}
	if steps == nil {
		hint := "Call list_tests to see what could not be searched."
		return nil, nil, cmp.Or(
			refusal,
			s.failure,
			error(fault.New(fault.NotFound, "the project has no test that Sextant can run").WithHint("%s", hint)),
		)
	}
	return steps, append(gaps, s.unrun...), nil
}

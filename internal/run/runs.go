package run

import (
	"slices"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// keptRuns is how many finished runs are kept for each project.
const keptRuns = 10

// runs are those of one project.
type runs struct {
	mu sync.Mutex // Guards list. It is taken before a run's own mutex.
	// list has the latest first.
	list []*Run
}

func runsOf(project *workspace.Project) *runs { return workspace.State[runs](project) }

func (s *runs) add(r *Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = slices.Insert(s.list, 0, r)
}

func (s *runs) remove(r *Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = slices.DeleteFunc(s.list, func(other *Run) bool { return other == r })
	r.follow(nil)
}

// claim reserves languages for a run, unless another run holds one of them, and evicts old runs.
func (s *runs) claim(r *Run, languages []*lang.Language) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.IsProgram {
		languages = nil // A server may run beside tests.
		running := slices.DeleteFunc(slices.Clone(s.list), func(other *Run) bool { return !other.IsProgram || other.Ended() })
		isDebugging := func(other *Run) bool { return other != r && other.Mode == lang.DebugMode && !other.Ended() }
		if at := slices.IndexFunc(s.list, isDebugging); at >= 0 && r.Mode == lang.DebugMode {
			return fault.New(fault.Busy, "run %s is being debugged in this project", s.list[at].ID).
				WithHint("End it with terminate, or omit `mode`.")
		}
		if len(running) > maxPrograms {
			return fault.New(fault.Busy, "%d programs are running already", maxPrograms).
				WithHint("End one with terminate; list_runs lists them.")
		}
	}
	for _, other := range s.list {
		for _, language := range languages {
			if slices.Contains(other.languages, language) && !other.Ended() {
				return fault.New(fault.Busy, "the %s run %s is still %s", language.Title, other.ID, other.Status()).
					WithHint("Wait for it with get_test_results, or end it with terminate.")
			}
		}
	}
	r.update(func() { r.languages = languages })
	ended := 0
	s.list = slices.DeleteFunc(s.list, func(other *Run) bool {
		if other.Ended() {
			ended++
			if ended >= keptRuns {
				other.follow(nil)
				return true
			}
		}
		return false
	})
	return nil
}

// All returns a project's runs, the latest first.
func All(project *workspace.Project) []*Run {
	s := runsOf(project)
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.list)
}

// Find returns the run with an id, in any project.
func Find(w *workspace.Workspace, id string) (*Run, error) {
	for _, project := range w.Projects() {
		r := Latest(project, func(r *Run) bool { return r.ID == id })
		if r != nil {
			return r, nil
		}
	}
	return nil, fault.New(fault.NotFound,
		"no run has the runId %q: a project's last %d are kept, until Sextant exits", id, keptRuns).
		WithHint("Call list_runs to list the runs.")
}

// Latest returns the latest of a project's runs that keep accepts, or nil.
func Latest(project *workspace.Project, keep func(*Run) bool) *Run {
	for _, r := range All(project) {
		if keep(r) {
			return r
		}
	}
	return nil
}

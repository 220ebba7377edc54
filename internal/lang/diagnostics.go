package lang

import "sync/atomic"

// DiagnosticsCache caches the problems for one state of the disk. It suits an engine whose check reads only
// files that its Sync tracks. The zero value is ready to use.
type DiagnosticsCache struct{ cached atomic.Pointer[Problems] }

// GetOrCompute returns the cached problems, or else computes them. Stale results are not cached.
func (k *DiagnosticsCache) GetOrCompute(check func() (Problems, error)) (Problems, error) {
	known := k.cached.Load()
	if known != nil {
		return *known, nil
	}
	problems, err := check()
	if err == nil && !problems.Stale {
		k.cached.Store(&problems)
	}
	return problems, err
}

// RemoveMatching removes each pair of an eligible old problem and a current one that have the same key.
func RemoveMatching(current, old []Problem, eligible func(Problem) bool, key func(Problem) string) (added, resolved []Problem) {
	waiting := map[string][]int{}
	for i, problem := range old {
		if eligible(problem) {
			k := key(problem)
			waiting[k] = append(waiting[k], i)
		}
	}
	paired := make([]bool, len(old))
	for _, problem := range current {
		k := key(problem)
		if queue := waiting[k]; len(queue) > 0 {
			paired[queue[0]] = true
			waiting[k] = queue[1:]
		} else {
			added = append(added, problem)
		}
	}
	for i, problem := range old {
		if !paired[i] {
			resolved = append(resolved, problem)
		}
	}
	return added, resolved
}

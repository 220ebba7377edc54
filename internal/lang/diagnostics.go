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

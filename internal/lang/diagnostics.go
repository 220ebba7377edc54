package lang

import "sync/atomic"

// DiagnosticsCache holds the problems of one state of the disk, for an engine whose check reads nothing
// that its Sync does not follow. The zero value is ready.
type DiagnosticsCache struct{ cached atomic.Pointer[Problems] }

// GetOrCompute returns the problems that are kept, or else has them checked. Stale ones are not kept.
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

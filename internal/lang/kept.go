package lang

import "sync/atomic"

// KeptProblems holds the problems of one state of the disk, for an engine whose check reads nothing
// that its Sync does not follow. The zero value is ready.
type KeptProblems struct{ kept atomic.Pointer[Problems] }

// Or returns the problems that are kept, or else has them checked. Stale ones are not kept.
func (k *KeptProblems) Or(check func() (Problems, error)) (Problems, error) {
	if known := k.kept.Load(); known != nil {
		return *known, nil
	}
	problems, err := check()
	if err == nil && !problems.Stale {
		k.kept.Store(&problems)
	}
	return problems, err
}

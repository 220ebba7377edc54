package generic

// Revision returns a comparable value that changes whenever a source does, so that a hook can keep a cache.
func (e *Engine) Revision() any { return e.current.Load() }

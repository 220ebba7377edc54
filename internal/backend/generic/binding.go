package generic

// Revision returns a comparable value that changes whenever a source does, so that a hook can keep a cache.
func (e *Engine) Revision() any { return e.current.Load() }

// SourcesContaining returns the paths of the project's sources that have a word.
func (e *Engine) SourcesContaining(word string) []string {
	var paths []string
	for _, f := range e.current.Load().FilesContaining(word) {
		paths = append(paths, f.path)
	}
	return paths
}

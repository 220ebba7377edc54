package workspace

import (
	"sextant/internal/lang"
	"sextant/internal/safe"
)

// SetLanguages replaces the table of languages. Of two with one name or extension, the
// earlier counts. Every project begins anew, since the table decides which files it has.
func (w *Workspace) SetLanguages(languages []lang.Language) {
	var closing safe.Background
	w.mu.Lock()
	w.languages.Store(new(newLanguageTable(languages)))
	old := w.projects
	w.projects = map[string]*Project{}
	for root, project := range old {
		w.projectAt(root).group.Store(project.group.Load())
		closing.Go(project.close)
	}
	w.mu.Unlock()
	closing.Wait()
	w.options.OnChange()
}

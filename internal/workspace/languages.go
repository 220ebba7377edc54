package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/watch"
)

// buildSuffix sets the tracker's class for a language's build files apart from
// the one for its sources, which is the language's name.
const buildSuffix = " build"

// languageTable holds the languages with an engine, then those only recognised.
type languageTable struct {
	all         []*lang.Language
	byExtension map[string]*lang.Language
}

func newLanguageTable(served []lang.Language) languageTable {
	table := languageTable{byExtension: map[string]*lang.Language{}}
	for _, language := range slices.Concat(served, lang.CommonLanguages()) {
		if table.named(language.Name) != nil {
			continue
		}
		table.all = append(table.all, &language)
		for _, extension := range language.Extensions {
			if table.byExtension[extension] == nil {
				table.byExtension[extension] = &language
			}
		}
	}
	return table
}

func (t languageTable) named(name string) *lang.Language {
	for _, language := range t.all {
		if language.Name == name {
			return language
		}
	}
	return nil
}

// ofLibrary returns the language whose library files look like path, or nil.
func (t languageTable) ofLibrary(path string) *lang.Language {
	for _, language := range t.all {
		if language.IsLibraryPath != nil && language.IsLibraryPath(path) {
			return language
		}
	}
	return nil
}

func categoriesOf(language *lang.Language) []string {
	return []string{language.Name, language.Name + buildSuffix}
}

func (t languageTable) rules(watcher *watch.Watcher) watch.Rules {
	return watch.Rules{
		Category: t.categoryOf, SkipDir: t.skips, IsMarker: t.isMarker, MaxFiles: MaxSourceFiles, Watcher: watcher,
	}
}

func (t languageTable) isMarker(path string) bool {
	return slices.ContainsFunc(t.all, func(language *lang.Language) bool {
		return language.IsOutputDir != nil && slices.Contains(language.Markers, filepath.Base(path))
	})
}

func (t languageTable) categoryOf(path string) string {
	if language := t.byExtension[filepath.Ext(path)]; language != nil {
		return language.Name
	}
	for _, language := range t.all {
		if language.IsBuildFile != nil && language.IsBuildFile(path) {
			return language.Name + buildSuffix
		}
	}
	return ""
}

var skippedFolders = []string{".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__"}

// skips leaves out what holds no source of the project. Ignore files are not
// consulted, since ignored folders hold generated sources that builds use.
func (t languageTable) skips(dir string) bool {
	if name := filepath.Base(dir); name == ".idea" || name == ".gradle" || slices.Contains(skippedFolders, name) {
		return true
	}
	for _, language := range t.all {
		if language.IsOutputDir != nil && language.IsOutputDir(dir) {
			return true
		}
	}
	return holdsNoText(dir)
}

// holdsNoText reports whether a folder is version control data, installed packages or another project.
func holdsNoText(dir string) bool {
	return slices.Contains(skippedFolders, filepath.Base(dir)) || exists(filepath.Join(dir, "pyvenv.cfg")) || git.IsLinkedWorktree(dir)
}

func (t languageTable) hasMarker(dir string) bool {
	for _, language := range t.all {
		for _, marker := range language.Markers {
			if exists(filepath.Join(dir, marker)) {
				return true
			}
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// present returns the languages that have sources, given the tracker's counts.
func (t languageTable) present(counts map[string]int) []*lang.Language {
	return slices.DeleteFunc(slices.Clone(t.all), func(language *lang.Language) bool { return counts[language.Name] == 0 })
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// SetLanguages replaces the table of languages. Of two with one name or extension, the earlier counts. Every project is
// reopened, since the table decides which files it has.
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

package golang

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// A module is a go.mod file of the project.
type module struct {
	dir, path string
	goVersion string
	requires  []gomodule.Version
	vendored  bool
	// ignored are the paths of its ignore directives.
	ignored []string
	build   *build
}

// ignores reports whether an ignore directive covers a folder. A path that does not begin with ./ matches at any depth.
func (m *module) ignores(dir string) bool {
	relative := "./" + text.Relative(m.dir, dir) + "/"
	return slices.ContainsFunc(m.ignored, func(pattern string) bool {
		if strings.HasPrefix(pattern, "./") {
			return strings.HasPrefix(relative, "./"+path.Clean(pattern)+"/")
		}
		return strings.Contains(relative, path.Join("/", pattern)+"/")
	})
}

// A build is what one run of the go command sees: a module on its own, or the
// modules of a go.work file. gopls keeps a view for each, and never searches
// across them.
type build struct {
	// file is its go.mod or go.work.
	file string
	// workCopy is the copy of a go.work file that the go command is given, if any.
	workCopy string
	modules  []*module
	// externalModules are the folders of the modules that it replaces or uses by path.
	externalModules []string
	// used are those that a go.work file makes members, and uses its lines that do so.
	used []string
	uses []*modfile.Use
	// parts are the files of the builds in joined folders that it was made of, if it was.
	parts []string
}

func (b *build) isWorkspace() bool { return b.parts != nil || filepath.Base(b.file) != "go.mod" }

// dir is the folder to run the go command in.
func (b *build) dir() string { return b.modules[0].dir }

func (b *build) patterns() []string {
	var patterns []string
	for _, m := range b.modules {
		patterns = append(patterns, filepath.Join(m.dir, "..."))
	}
	return patterns
}

// importPatterns returns those of its modules, with commas between them.
func (b *build) importPatterns() string {
	var patterns []string
	for _, m := range b.modules {
		patterns = append(patterns, m.path+"/...")
	}
	return strings.Join(patterns, ",")
}

// sees reports whether the build's code can import from the module.
func (b *build) sees(m *module) bool {
	return m.build == b || slices.Contains(b.externalModules, m.dir)
}

// A layout is the project's modules and builds. It never changes: a changed
// build file restarts the engine.
type layout struct {
	root    string
	folders text.Folders
	modules []*module
	builds  []*build
	// malformed are the syntax errors of the build files.
	malformed []lang.Problem
}

// readLayout reads the go.mod files among files. gowork is the GOWORK variable.
func readLayout(folders text.Folders, files []string, gowork string) *layout {
	l := &layout{root: folders[0], folders: folders}
	for _, file := range files {
		dir := filepath.Dir(file)
		if filepath.Base(file) != "go.mod" || isIgnoredName(text.Relative(folders.Of(dir), dir), "testdata", "vendor") {
			continue
		}
		content, _ := os.ReadFile(file) // The go command reports a file that cannot be read.
		m := &module{dir: dir, path: modfile.ModulePath(content), vendored: text.Exists(filepath.Join(dir, "vendor", "modules.txt"))}
		if m.path == "" {
			m.path = filepath.Base(dir)
		}
		m.build = l.workspaceOf(dir, gowork)
		if m.build == nil {
			m.build = &build{file: file}
		}
		if len(m.build.modules) == 0 {
			l.builds = append(l.builds, m.build)
		}
		m.build.modules = append(m.build.modules, m)
		l.modules = append(l.modules, m)
		if parsed, err := modfile.Parse(file, content, keepVersion); err != nil {
			l.noteMalformed(file, content, err)
		} else {
			m.build.borrowReplaced(dir, parsed.Replace)
			if parsed.Go != nil {
				m.goVersion = parsed.Go.Version
			}
			for _, required := range parsed.Require {
				m.requires = append(m.requires, required.Mod)
			}
			for _, directive := range parsed.Ignore {
				m.ignored = append(m.ignored, directive.Path)
			}
		}
	}
	if len(folders) > 1 {
		l.join()
	}
	return l
}

// keepVersion passes a branch name in place of a version, as the go command does.
func keepVersion(_, version string) (string, error) { return version, nil }

// workspaceOf returns the build of the go.work file that uses dir, or nil.
func (l *layout) workspaceOf(dir, gowork string) *build {
	file := workFileOf(dir, gowork)
	if file == "" {
		return nil
	}
	for _, known := range l.builds {
		if known.file == file && slices.Contains(known.used, dir) {
			return known
		}
	}
	content, _ := os.ReadFile(file) // The go command reports a file that cannot be read.
	parsed, err := modfile.ParseWork(file, content, keepVersion)
	if err != nil {
		l.noteMalformed(file, content, err)
		return &build{file: file}
	}
	workspace := &build{file: file, uses: parsed.Use}
	for _, use := range parsed.Use {
		workspace.borrow(filepath.Dir(file), use.Path)
	}
	workspace.used = slices.Clone(workspace.externalModules)
	if !slices.Contains(workspace.used, dir) {
		return nil
	}
	workspace.borrowReplaced(filepath.Dir(file), parsed.Replace)
	return workspace
}

func workFileOf(dir, gowork string) string {
	if gowork == "off" {
		return ""
	}
	if filepath.IsAbs(gowork) {
		return gowork
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if file := filepath.Join(dir, "go.work"); text.Exists(file) {
			return file
		}
	}
	return ""
}

func (b *build) borrow(base, dir string) {
	b.externalModules = append(b.externalModules, text.Absolute(base, dir))
}

func (b *build) borrowReplaced(base string, replacements []*modfile.Replace) {
	for _, replacement := range replacements {
		if replacement.New.Version == "" {
			b.borrow(base, replacement.New.Path)
		}
	}
}

func (l *layout) noteMalformed(file string, content []byte, err error) {
	var list modfile.ErrorList
	if !errors.As(err, &list) {
		list = modfile.ErrorList{{Err: err}}
	}
	document := text.Decode(content, "")
	for _, entry := range list {
		at := text.Position{Line: max(entry.Pos.Line, 1), Column: max(entry.Pos.LineRune, 1)}
		problem := lang.Problem{Path: file, At: at, Message: entry.Err.Error(), Code: "syntax", Text: document.Excerpt(at)}
		if !slices.Contains(l.malformed, problem) {
			l.malformed = append(l.malformed, problem)
		}
	}
}

// moduleOf returns the innermost module that holds a file or folder, or nil.
func (l *layout) moduleOf(file string) *module {
	var innermost *module
	for _, m := range l.modules {
		if text.Within(m.dir, file) && (innermost == nil || len(m.dir) > len(innermost.dir)) {
			innermost = m
		}
	}
	return innermost
}

// importPath returns the import path of a folder of the project.
func (l *layout) importPath(dir string) string {
	if m := l.moduleOf(dir); m != nil {
		return path.Join(m.path, text.Relative(m.dir, dir))
	}
	top := l.folders.Of(dir)
	return path.Join(filepath.Base(top), text.Relative(top, dir))
}

// dirOf is the inverse of importPath. It returns "" for a package of no module of the project.
func (l *layout) dirOf(importPath string) (dir string) {
	longest := 0
	for _, m := range l.modules {
		if rest, found := strings.CutPrefix(importPath+"/", m.path+"/"); found && len(m.path) > longest {
			dir, longest = filepath.Join(m.dir, rest), len(m.path)
		}
	}
	return dir
}

// isLibrary reports whether a file is outside the project, or a vendored copy.
func (l *layout) isLibrary(file string) bool {
	vendoredBy := func(dir string) bool { return text.Within(filepath.Join(dir, "vendor"), file) }
	m := l.moduleOf(file)
	return !l.folders.Contain(file) || m != nil && m.vendored && vendoredBy(m.dir) ||
		slices.ContainsFunc(l.builds, func(b *build) bool { return b.isWorkspace() && vendoredBy(filepath.Dir(b.file)) })
}

// isIgnoredName reports whether a relative path has a hidden part, or one of the names.
func isIgnoredName(relative string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(relative, "/"), func(part string) bool {
		return part != "." && strings.HasPrefix(part, ".") || slices.Contains(names, part)
	})
}

package kotlin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/lsp"
)

// Module is a set of sources that are compiled together.
type Module struct {
	build.Kotlin
	// Name is unique in the project, and can name a folder.
	Name string
	// BuildFile is empty if no build says how it is compiled.
	BuildFile string
	JDK       string
	Libraries []string
	// Dependencies name earlier modules, and Friends those of them whose internal declarations it sees.
	Dependencies, Friends []string
	// Excluded says why its files are not checked or searched, if they are not.
	Excluded string
	// Unresolved says why a name that does not resolve may be right, if it may.
	Unresolved string
}

var minorVersion = regexp.MustCompile(`^2\.[0-3]`)

// arguments makes the compiler act as the project's own release, as far as it can. Older ones count as 1.9.
func (m *Module) arguments() []string {
	version := minorVersion.FindString(m.Version)
	if strings.HasPrefix(m.Version, "1.") {
		version = "1.9"
	}
	if version == "" {
		return append([]string{}, m.Arguments...)
	}
	return append([]string{"-language-version", version}, m.Arguments...)
}

// folderOf returns the one in the mirror for a module, or for one of its common source sets.
func (m *Model) folderOf(module, common string) string {
	if common == "" {
		return filepath.Join(m.Dir, module)
	}
	return filepath.Join(m.Dir, fmt.Sprintf("%s-common-%.4x", module, sha256.Sum256([]byte(common))))
}

// foldersOf returns that of a module, and then those of its common source sets.
func (m *Model) foldersOf(module *Module) []string {
	folders := []string{m.folderOf(module.Name, "")}
	for _, set := range module.Common {
		folders = append(folders, m.folderOf(module.Name, set.Name))
	}
	return folders
}

// foldersOf returns all those of some modules.
func (s *State) foldersOf(names []string) []string {
	folders := []string{}
	for _, module := range s.modules {
		if slices.Contains(names, module.Name) {
			folders = append(folders, s.model.foldersOf(module)...)
		}
	}
	return folders
}

// described returns the modules as Model.java reads them. Each common source set is one of its own there.
func (s *State) described(classpath []string) []lsp.Object {
	described := []lsp.Object{}
	for _, module := range s.modules {
		describe := func(common string, dependsOn []string) {
			described = append(described, lsp.Object{
				"name": s.model.folderOf(module.Name, common), "moduleName": cmp.Or(module.ModuleName, module.Name),
				"jdk": module.JDK, "libraries": module.librariesWith(classpath),
				"dependencies": s.foldersOf(module.Dependencies), "friends": s.foldersOf(module.Friends), "dependsOn": dependsOn,
				"arguments": module.arguments(), "plugins": append([]string{}, module.Plugins...),
				"openAnnotations": append([]string{}, module.OpenAnnotations...),
			})
		}
		for _, set := range module.Common {
			dependsOn := []string{}
			for _, name := range set.DependsOn {
				dependsOn = append(dependsOn, s.model.folderOf(module.Name, name))
			}
			describe(set.Name, dependsOn)
		}
		describe("", s.model.foldersOf(module)[1:])
	}
	return described
}

// librariesWith gives a module with no build the standard library that is on the compiler's own class path.
func (m *Module) librariesWith(classpath []string) []string {
	isStandard := func(jar string) bool { return strings.HasPrefix(filepath.Base(jar), "kotlin-stdlib") }
	libraries := append([]string{}, m.Libraries...)
	if m.BuildFile == "" && !slices.ContainsFunc(libraries, isStandard) {
		libraries = append(libraries, slices.DeleteFunc(slices.Clone(classpath), func(jar string) bool { return !isStandard(jar) })...)
	}
	return libraries
}

package build

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// Markers are the files that define a build. Where a folder has several, the first counts.
var Markers = []string{"pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts", ".classpath"}

var settingsFiles = []string{
	".project", "org.eclipse.jdt.core.prefs", "org.eclipse.core.resources.prefs", "lombok.config",
	"gradle.properties", "gradle-wrapper.properties", "gradle.lockfile", "maven.config", "jvm.config", "extensions.xml",
}

// IsFile reports whether a file bears on how sources are compiled.
func IsFile(path string) bool {
	name := filepath.Base(path)
	return slices.Contains(Markers, name) || slices.Contains(settingsFiles, name) || IsLocalJar(path) ||
		strings.HasSuffix(name, ".gradle") || strings.HasSuffix(name, ".gradle.kts") || strings.HasSuffix(name, ".versions.toml")
}

// IsLocalJar reports whether a file is a library where projects keep their own.
func IsLocalJar(path string) bool {
	if filepath.Ext(path) != ".jar" {
		return false
	}
	parent := filepath.Dir(path)
	return slices.ContainsFunc([]string{parent, filepath.Dir(parent)}, func(dir string) bool {
		return filepath.Base(dir) == "lib" || filepath.Base(dir) == "libs"
	})
}

// IsArchive reports whether a class path entry is a jar that exists.
func IsArchive(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && slices.Contains([]string{".jar", ".zip"}, strings.ToLower(filepath.Ext(path)))
}

// IsClassesDir reports whether a folder holds nothing but the compiled output of a build, or that of its annotation
// processors, which the engine runs itself.
func IsClassesDir(dir string) bool {
	switch filepath.Base(dir) {
	case "classes", "test-classes", "tmp", "libs", "resources", "reports", "site", "apidocs", "surefire-reports", "maven-status":
		return isOutputDir(filepath.Dir(dir))
	default:
		return isProcessorOutput(dir)
	}
}

func isOutputDir(dir string) bool {
	name, parent := filepath.Base(dir), filepath.Dir(dir)
	return name == "target" && text.Exists(filepath.Join(parent, "pom.xml")) ||
		name == "build" && slices.ContainsFunc(Markers, func(marker string) bool {
			return toolOf(marker) == "gradle" && text.Exists(filepath.Join(parent, marker))
		})
}

// InOutput reports whether a file lies in a folder that a build writes.
func InOutput(root, path string) bool {
	for dir := filepath.Dir(path); len(dir) > len(root); dir = filepath.Dir(dir) {
		if isOutputDir(dir) {
			return true
		}
	}
	return false
}

func toolOf(file string) string {
	switch filepath.Base(file) {
	case "pom.xml":
		return "maven"
	case ".classpath":
		return "eclipse"
	default:
		return "gradle"
	}
}

// definitions returns the file that defines the build of each folder that has one,
// the topmost first. Those in a build's own src folder are samples or test data.
func definitions(folders text.Folders, files []string) []string {
	var candidates []string
	for _, file := range files {
		if slices.Contains(Markers, filepath.Base(file)) && !InOutput(folders.Of(file), file) {
			candidates = append(candidates, file)
		}
	}
	slices.SortFunc(candidates, func(a, b string) int {
		separator := string(filepath.Separator)
		return cmp.Or(strings.Count(a, separator)-strings.Count(b, separator), strings.Compare(filepath.Dir(a), filepath.Dir(b)),
			slices.Index(Markers, filepath.Base(a))-slices.Index(Markers, filepath.Base(b)))
	})
	var found []string
	for _, file := range slices.CompactFunc(candidates, func(a, b string) bool { return filepath.Dir(a) == filepath.Dir(b) }) {
		if !slices.ContainsFunc(found, func(outer string) bool { return isSampleOf(outer, file) }) {
			found = append(found, file)
		}
	}
	return found
}

func isSampleOf(outer, file string) bool {
	return slices.ContainsFunc([]string{"main", "test", "it"}, func(set string) bool {
		return text.Within(filepath.Join(filepath.Dir(outer), "src", set), file)
	})
}

var rootProjectName = regexp.MustCompile(`rootProject\.name\s*=\s*["']([^"']+)["']`)

// Modules lists the modules that the build files declare, without running a build.
func Modules(root string, files []string) []lang.Module {
	var modules []lang.Module
	for _, file := range definitions(text.Folders{root}, files) {
		module := lang.Module{Path: filepath.Dir(file), Nature: toolOf(file)}
		switch module.Nature {
		case "maven":
			module.Name = readPOM(file).Artifact
		case "eclipse":
			module.Name = eclipseName(module.Path)
		default:
			if name := rootProjectName.FindStringSubmatch(readText(file)); name != nil {
				module.Name = name[1]
			}
		}
		module.Name = cmp.Or(module.Name, filepath.Base(module.Path))
		modules = append(modules, module)
	}
	return modules
}

// readText returns "" for a file that cannot be read.
func readText(path string) string {
	document, err := text.ReadFile(path, "")
	if err != nil {
		return ""
	}
	return document.Text
}

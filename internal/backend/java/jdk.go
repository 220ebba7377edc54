package java

import (
	"fmt"
	"path/filepath"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// buildJDK returns the JDK with which a unit's own build compiles it.
func (e *engine) buildJDK(unit build.Unit) string {
	if build.Version(unit.JDK) > 0 {
		return unit.JDK
	}
	return e.importer.UserJDK()
}

// compilerJDK returns the build's JDK if that has a compiler for the unit's level, and otherwise the engine's.
func (e *engine) compilerJDK(unit build.Unit) string {
	own := e.buildJDK(unit)
	hasCompiler := text.Exists(filepath.Join(own, "bin", "javac")) || text.Exists(filepath.Join(own, "bin", "javac.exe"))
	if hasCompiler && (unit.Level == "" || build.Version(own) >= min(levelOf(unit), engineLevel)) {
		return own
	}
	return e.kit.JDK
}

// libraryJDK returns the JDK whose library a unit is checked against, and the level at which it is checked.
// The gap is set if the build would have another library.
func (e *engine) libraryJDK(unit build.Unit) (jdk string, level int, gap *lang.Gap) {
	own := e.buildJDK(unit)
	version := build.Version(own)
	level = levelOf(unit)
	if unit.Level == "" && unit.Tool() != "" {
		level = min(version, level)
	}
	// With a release, every JDK that knows it gives the same library. The engine's has sources.
	anyWillDo := unit.Release || unit.Tool() == "" || version == engineLevel || version < level ||
		version == 8 && !text.Exists(filepath.Join(own, "jre"))
	switch {
	case anyWillDo && level <= engineLevel:
		return e.kit.JDK, level, nil
	case version >= level && version <= newestLevel || unit.Release && version >= level && level <= newestLevel:
		return own, level, nil
	}
	reason := fmt.Sprintf("the build uses Java %d, but is checked against the Java %d library; for versions up to Java %d, "+
		"set JAVA_HOME to the matching JDK", max(version, level), engineLevel, newestLevel)
	return e.kit.JDK, level, &lang.Gap{Path: unit.BuildFile, Reason: reason}
}

// systemLibraries returns the class path entries of a JDK's own classes.
func (e *engine) systemLibraries(jdk string, unit build.Unit) []entry {
	if build.Version(jdk) == 8 {
		var entries []entry
		for _, name := range []string{"rt.jar", "jsse.jar", "jce.jar", "charsets.jar", "jfr.jar", "ext/jfxrt.jar", "ext/nashorn.jar"} {
			if jar := filepath.Join(jdk, "jre", "lib", name); build.IsArchive(jar) {
				entries = append(entries, e.libraries.entry(jar, filepath.Join(jdk, "src.zip")))
			}
		}
		return entries
	}
	system := e.libraries.entry(filepath.Join(jdk, "lib", "jrt-fs.jar"), filepath.Join(jdk, "lib", "src.zip"))
	system.Attributes["module"] = "true"
	if exports := valuesOf(unit.Arguments, "--add-exports"); exports != nil {
		system.Attributes["add-exports"] = strings.Join(exports, ":")
	}
	return []entry{system}
}

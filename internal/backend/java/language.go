// Package java serves Java through Eclipse JDT LS.
//
// The server never sees the project. Its importers write class files and settings
// into the folders that the user's build owns, and take in changes at their own
// pace. Instead, package build asks the build how it compiles, the sources are
// mirrored into the server's workspace, and a plugin of ours (package helpers)
// configures the compiler and answers from its model.
package java

import (
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/kotlin"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/syntax"
)

// Language returns the table entry for Java and Kotlin, which share one engine.
func Language() lang.Language {
	return lang.Language{
		Name:              "java",
		Title:             "Java",
		Extensions:        []string{".java", kotlin.Extension},
		Markers:           build.Markers,
		ReferencedFrom:    []string{"kotlin", "scala", "groovy"},
		Grammar:           syntax.Java,
		Grammars:          map[string]*syntax.Grammar{kotlin.Extension: syntax.Kotlin},
		MayBeUsedUnnamed:  mayBeUsedUnnamed,
		EntryPoints:       entryPoints,
		TreeSitterNames:   map[string]string{".java": "java", kotlin.Extension: "kotlin"},
		WrapPattern:       embed,
		Overloads:         true,
		Spellings:         spellings,
		Link:              link,
		EngineName:        "jdtls",
		AlsoServes:        []string{"kotlin"},
		FormerPrograms:    []string{"kotlin-language-server"},
		Programs:          []engines.Program{JDK, JDTLS, Gradle},
		TestRunner:        "JUnit",
		Attaches:          true,
		LaunchTypes:       []string{"java", "org.eclipse.jdt.junit.launchconfig", "org.eclipse.jdt.launching.localJavaApplication"},
		IsBuildFile:       build.IsFile,
		IsOutputDir:       build.IsClassesDir,
		IsBuildOutput:     build.InOutput,
		IsLibraryPath:     isLibraryPath,
		Modules:           build.Modules,
		SupportsMultiRoot: true,
		Start:             start,
	}
}

const memberStart = `^\s*(?:@[\w$.]+(?:\([^)]*\))?\s+)*`

var (
	fieldPattern = regexp.MustCompile(
		memberStart + `(?:public|protected|private|static|volatile|transient)\s[^(={]*(?:=(?s:.*))?;\s*$`,
	)
	constructorPattern = regexp.MustCompile(
		memberStart + `(?:(?:public|protected|private)\s+)?[A-Z$][\w$]*\s*\([^)]*\)[^;{]*\{(?s:.*)\}\s*$`,
	)
)

// embed keeps a field from being read as a local variable, and a constructor as a call.
func embed(pattern string) (code, kind string) {
	switch {
	case fieldPattern.MatchString(pattern):
		return "class C { " + pattern + " }", "field_declaration"
	case constructorPattern.MatchString(pattern):
		return "class C { " + pattern + " }", "constructor_declaration"
	default:
		return pattern, ""
	}
}

// isLibraryPath recognises the form x.jar!/a/Top.class.
func isLibraryPath(path string) bool {
	return filepath.Ext(path) == ".class" && strings.Contains(filepath.ToSlash(path), "!/")
}

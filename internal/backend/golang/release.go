package golang

import (
	goversion "go/version"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// A release is one installation of Go, as go env describes it.
type release struct{ GOROOT, GOVERSION string }

// ownRelease is the Go whose parser and formatter Sextant was built with.
var ownRelease = release{GOVERSION: runtime.Version()}

var releaseName = regexp.MustCompile(`go1\.\d+(?:\.\d+|rc\d+)?`)

// name is such as go1.27.3, without what a custom build adds.
func (r release) name() string { return releaseName.FindString(r.GOVERSION) }

// number is such as 1.27.3.
func (r release) number() string { return strings.TrimPrefix(r.name(), "go") }

// language is such as go1.27.
func (r release) language() string { return goversion.Lang(r.name()) }

// title is such as Go 1.27.
func (r release) title() string { return "Go " + strings.TrimPrefix(r.language(), "go") }

// isAfter reports whether its language is newer than that of a version such as go1.26.8.
func (r release) isAfter(other string) bool {
	return goversion.Compare(r.language(), goversion.Lang(other)) > 0
}

func (r release) standardLibrary() string { return filepath.Join(r.GOROOT, "src") }

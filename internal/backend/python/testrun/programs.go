package testrun

import (
	"regexp"

	"sextant/internal/engines"
)

// Coverage measures tests, and Debugpy debugs them. Both are imported by the project's own Python, from
// the folder that is their path. These versions still run on Python 3.9.
var (
	Coverage = wheel("coverage", "coverage.py", "7.10.7", engines.Range{Min: "7.10", Below: "8"})
	Debugpy  = wheel("debugpy", "debugpy", "1.8.20", engines.Range{Min: "1.8.20", Below: "1.9"})
)

func wheel(name, title, version string, tested engines.Range) engines.Program {
	return engines.Program{
		Name:     name,
		Title:    title,
		Language: "python",
		Version:  version,
		Tested:   tested,
		Optional: true,
		Probe: engines.Folder{
			Needs:       []string{name + "/__init__.py"},
			VersionFile: name + "-*.dist-info",
			Version:     regexp.MustCompile(`-(\d[\d.]*)\.dist-info$`),
		},
		Recipes: []engines.Recipe{engines.Pip{Package: name}, engines.UV{Package: name}},
	}
}

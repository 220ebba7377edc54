package build

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/text"
)

type classpathEntry struct {
	Kind       string `xml:"kind,attr"`
	Path       string `xml:"path,attr"`
	Sources    string `xml:"sourcepath,attr"`
	Including  string `xml:"including,attr"`
	Excluding  string `xml:"excluding,attr"`
	Exported   bool   `xml:"exported,attr"`
	Attributes []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	} `xml:"attributes>attribute"`
}

func (e classpathEntry) isTest() bool {
	for _, attribute := range e.Attributes {
		if attribute.Name == "test" {
			return attribute.Value == "true"
		}
	}
	return e.Path == "test" || strings.HasPrefix(e.Path, "src/test")
}

var executionEnvironment = regexp.MustCompile(`SE-([\d.]+)$`)

func eclipseName(dir string) string {
	var project struct {
		Name string `xml:"name"`
	}
	_ = readXML(filepath.Join(dir, ".project"), &project) // The folder's name will do.
	return cmp.Or(project.Name, filepath.Base(dir))
}

// An eclipseReader gathers the unit of one .classpath file.
type eclipseReader struct {
	*Importer
	// projects gives the folder of each Eclipse project by name.
	projects map[string]string
	unit     Unit
	report   Report
}

func (i *Importer) eclipse(file string, all []string) Report {
	dir := filepath.Dir(file)
	r := eclipseReader{Importer: i, projects: map[string]string{}}
	for _, other := range all {
		if toolOf(other) == "eclipse" {
			r.projects[eclipseName(filepath.Dir(other))] = filepath.Dir(other)
		}
	}
	r.unit = Unit{
		Name: eclipseName(dir), BuildFile: file, Outputs: []string{file}, Sources: map[string]string{},
		Options: readPreferences(dir, "org.eclipse.jdt.core"),
	}
	r.unit.Encoding, r.unit.Encodings = readEncodings(dir)
	if err := r.read(dir, true); err != nil {
		return failed(file, fmt.Errorf("reading %s: %w", filepath.Base(file), err))
	}
	r.unit.Level = cmp.Or(r.unit.Options["org.eclipse.jdt.core.compiler.source"], r.unit.Level)
	r.unit.Release = r.unit.Options["org.eclipse.jdt.core.compiler.release"] == "enabled"
	r.report.Units = []Unit{r.unit}
	r.report.Covered = []string{file}
	return r.report
}

// read adds a project's entries: all of the unit's own, and those that another exports.
func (r *eclipseReader) read(dir string, own bool) error {
	var classpath struct {
		Entries []classpathEntry `xml:"classpathentry"`
	}
	if err := readXML(filepath.Join(dir, ".classpath"), &classpath); err != nil {
		return err
	}
	for _, entry := range classpath.Entries {
		if (own || entry.Exported) && !r.take(dir, entry) {
			r.report.Failures = append(r.report.Failures, Failure{
				File:    filepath.Join(dir, ".classpath"),
				Message: fmt.Sprintf("The class path entry %s cannot be found outside Eclipse", entry.Path),
			})
		}
	}
	return nil
}

// take reports whether it could make sense of the entry.
func (r *eclipseReader) take(dir string, entry classpathEntry) bool {
	patterns := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == '|' }) }
	switch {
	case entry.Kind == "src" && strings.HasPrefix(entry.Path, "/"):
		other := r.projects[entry.Path[1:]]
		output := filepath.Join(other, ".classpath")
		if other != "" && !slices.Contains(r.unit.Classpath, output) &&
			output != r.unit.BuildFile {
			r.unit.Classpath = append(r.unit.Classpath, output)
			_ = r.read(other, false) // That project reports it.
		}
		return other != ""
	case entry.Kind == "src":
		r.unit.Roots = append(r.unit.Roots, Root{
			Dir:      filepath.Join(dir, entry.Path),
			Test:     entry.isTest(),
			Includes: patterns(entry.Including),
			Excludes: patterns(entry.Excluding),
		})
	case entry.Kind == "lib" || entry.Kind == "var":
		library := r.locate(dir, entry.Path)
		r.report.Inputs = append(r.report.Inputs, library)
		if !text.Exists(library) {
			return false
		}
		r.unit.Classpath = append(r.unit.Classpath, library)
		if entry.Sources != "" {
			r.unit.Sources[library] = r.locate(dir, entry.Sources)
		}
	case strings.HasPrefix(entry.Path, "org.eclipse.jdt.launching.JRE_CONTAINER"):
		if level := executionEnvironment.FindStringSubmatch(strings.TrimSuffix(entry.Path, "/")); level != nil && r.unit.Level == "" {
			r.unit.Level = level[1]
		}
	case strings.HasPrefix(entry.Path, "org.eclipse.jdt.junit.JUNIT_CONTAINER"):
		r.unit.Classpath = append(r.unit.Classpath, r.Kit.Jars("org.junit", "org.hamcrest")...)
		return strings.HasSuffix(entry.Path, "/3") || strings.HasSuffix(entry.Path, "/4")
	default:
		return entry.Kind == "output"
	}
	return true
}

// locate resolves a path that may begin with a project's name or with M2_REPO.
func (r *eclipseReader) locate(dir, path string) string {
	first, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch {
	case first == "M2_REPO":
		return filepath.Join(r.Home(), ".m2", "repository", rest)
	case strings.HasPrefix(path, "/") && r.projects[first] != "":
		return filepath.Join(r.projects[first], rest)
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	default:
		return filepath.Join(dir, path)
	}
}

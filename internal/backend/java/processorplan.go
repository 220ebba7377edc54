package java

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/backend/java/build"
)

// A processorPlan is what follows from the layout alone for one project.
type processorPlan struct {
	name, jdk string
	// path has the jars and folders in which processors are looked for, and folders only the latter.
	path, folders, classpath []string
	// inJars is set if the build names processors, or a jar offers one.
	inJars bool
	// needed are the names of the projects on either path.
	needed []string
}

// processorPlans returns those of the projects that may have processors, each after the projects that it needs.
func (e *engine) processorPlans(s *snapshot) []processorPlan {
	if e.plannedFor == s.layout {
		return e.plans
	}
	e.plannedFor = s.layout
	e.plans = nil
	seen := map[*project]bool{}
	var visit func(*project)
	visit = func(p *project) {
		if seen[p] || p.loose {
			return
		}
		seen[p] = true
		plan := processorPlan{name: p.name, jdk: e.compilerJDK(p.unit)}
		var providers, dependencies []*project
		plan.path, providers = e.expand(s, p.unit.ProcessorPath(build.Version(plan.jdk)))
		plan.classpath, dependencies = e.expand(s, p.unit.Classpath)
		plan.folders = slices.DeleteFunc(slices.Clone(plan.path), build.IsArchive)
		plan.inJars = len(p.unit.Processing.Names) > 0 || slices.ContainsFunc(plan.path, build.HasProcessor)
		for _, other := range slices.Concat(dependencies, providers) {
			visit(other)
			plan.needed = append(plan.needed, other.name)
		}
		if len(plan.path) > 0 {
			e.plans = append(e.plans, plan)
		}
	}
	for _, p := range s.projects {
		visit(p)
	}
	return e.plans
}

// expand returns a path with folders in place of other units, and the projects of those units.
func (e *engine) expand(s *snapshot, entries []string) (path []string, projects []*project) {
	for _, entry := range entries {
		if other := s.producer(entry); other != nil {
			projects = append(projects, other)
			path = append(path, filepath.Join(e.mirror, other.name, "bin"), filepath.Join(e.generated, other.name, "classes"))
			path = append(path, other.unit.Running.Resources...)
		} else if build.IsArchive(entry) && e.report.Producer(entry) == nil {
			path = append(path, entry)
		}
	}
	return path, projects
}

func javacOptions(unit build.Unit, jdk string, classpath []string) []string {
	version := build.Version(jdk)
	level := strconv.Itoa(min(levelOf(unit), version))
	options := []string{"-source", level, "-target", level}
	if unit.Release && version > 8 {
		options = []string{"--release", level}
	}
	for _, argument := range unit.Arguments {
		if strings.HasPrefix(argument, "-A") || argument == "-parameters" || argument == "--enable-preview" {
			options = append(options, argument)
		}
	}
	return append(options, "-classpath", strings.Join(classpath, string(os.PathListSeparator)))
}

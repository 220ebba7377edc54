package testrun

import (
	"context"
	"slices"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// Project is a Java project as it is when a job is planned.
type Project struct {
	Root     string
	Engine   Engine
	Kit      helpers.Kit
	Importer *build.Importer
	// Units are all of the build, and SourceSets those that have a source.
	Units      []build.Unit
	SourceSets []*SourceSet
	// Sources are sorted by path.
	Sources []Source
	// Gaps are those of every job.
	Gaps []lang.Gap
}

// Engine is what a job asks of the language server.
type Engine interface {
	Tests(ctx context.Context) ([]lang.Test, []lang.Gap, error)
	Problems(ctx context.Context, lint bool) (lang.Problems, error)
	// ClassAt returns the top-level class that has the code of a line, or "".
	ClassAt(ctx context.Context, path string, line int) (string, error)
	// BuildProblems returns the problems of the build files.
	BuildProblems() []lang.Problem
	// Debug sends a request to the debugger in the server's plugin.
	Debug(ctx context.Context, request lsp.Object, result any) error
	// PrepareExpressions readies the compiler for those of the debugger at a port, until EndExpressions.
	PrepareExpressions(ctx context.Context, port int) error
	EndExpressions(port int)
}

// A SourceSet is a unit of the build as the server compiles it.
type SourceSet struct {
	// Name is unique in the project, and can name a folder.
	Name string
	Unit build.Unit
	// Files are the paths of its sources, sorted.
	Files []string
	// Level is its Java language level.
	Level int
	// ClassesDir is where the server writes its classes.
	ClassesDir string
	// ProcessedDir has the resources and classes that its annotation processors wrote. It need not exist.
	ProcessedDir string
	// ProcessorsFailed is set if they could not run in Sextant.
	ProcessorsFailed bool
	// HasKotlin is set if some of its files are Kotlin, of which the server has only stubs.
	HasKotlin bool
	// Loose is set for the one that holds what no build compiles.
	Loose bool
	// ProvidesServices is set if it has a module-info.java with a provides directive.
	ProvidesServices bool
	// Dependencies returns the other source sets on its runtime class path. It may be nil.
	Dependencies func() []*SourceSet
}

// A Source is one Java or Kotlin file.
type Source struct {
	Path, Package string
	IsTest        bool
	// DeclaresOneClass is set if its only top-level type is named after it.
	DeclaresOneClass bool
	// IsBuilt is false for a file that no build compiles.
	IsBuilt bool
}

// closure returns a source set and those on its runtime class path.
func (s *SourceSet) closure() []*SourceSet {
	if s.Dependencies == nil {
		return []*SourceSet{s}
	}
	return append([]*SourceSet{s}, s.Dependencies()...)
}

func (s *SourceSet) needsKotlin() bool {
	return slices.ContainsFunc(s.closure(), func(other *SourceSet) bool { return other.HasKotlin })
}

// producerOf returns the index of the unit whose output a class path entry is, or -1. That unit may have no source.
func (p *Project) producerOf(entry string) int {
	return slices.IndexFunc(p.Units, func(unit build.Unit) bool { return slices.Contains(unit.Outputs, entry) })
}

// ownerOf returns the source set that holds a file, or an empty one.
func (p *Project) ownerOf(path string) *SourceSet {
	for _, set := range p.SourceSets {
		if _, ok := slices.BinarySearch(set.Files, path); ok {
			return set
		}
	}
	return &SourceSet{}
}

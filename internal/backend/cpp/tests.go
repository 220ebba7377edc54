package cpp

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"sextant/internal/backend/cpp/testrun"
	"sextant/internal/backend/generic"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/testfiles"
	"sextant/internal/text"
)

var _ lang.Tester = (*engine)(nil)

// buildFolders returns one build folder for each CMake project: that of its first database, or else build or the root.
func (e *engine) buildFolders() (folders []testrun.Folder) {
	for _, dir := range e.candidateFolders() {
		folder, configured := testrun.ReadFolder(dir)
		covers := func(other testrun.Folder) bool {
			return other.Source == folder.Source || text.Within(other.Dir, folder.Source)
		}
		if configured && text.Within(e.Options.Root, folder.Source) && !slices.ContainsFunc(folders, covers) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (e *engine) candidateFolders() []string {
	return slices.Concat(e.database.folders, []string{filepath.Join(e.Options.Root, "build"), e.Options.Root})
}

// compiles matches a makefile that has to do with C or C++.
var compiles = regexp.MustCompile(`\b(CC|CXX|CFLAGS|CXXFLAGS|cc|gcc|clang)\b|[cg]\+\+|\.o\b`)

// otherBuild names the build of a project that has no CMake build folder, or returns "".
func (e *engine) otherBuild() string {
	root := e.Options.Root
	makefile, _ := os.ReadFile(filepath.Join(root, "Makefile")) // Most have none.
	switch {
	case slices.ContainsFunc(e.Sources(), func(path string) bool { return e.hasAbove(path, testrun.ListsName) }):
		return "CMake"
	case text.Exists(filepath.Join(root, "meson.build")):
		return "Meson"
	case compiles.Match(makefile):
		return "Make"
	}
	return ""
}

func (e *engine) hasAbove(path, name string) bool {
	for dir := filepath.Dir(path); text.Within(e.Options.Root, dir) && dir != path; path, dir = dir, filepath.Dir(dir) {
		if text.Exists(filepath.Join(dir, name)) {
			return true
		}
	}
	return false
}

// cmakeProject fails as unsupported if there is nothing that CMake can build.
func (e *engine) cmakeProject(ctx context.Context) (testrun.Project, error) {
	project := testrun.Project{
		Folders: e.buildFolders(), Sources: e.Sources(), Env: e.Options.Programs.Environ(ctx), DataDir: e.Options.DataDir,
		Engines: e.Options.Programs,
	}
	if project.Folders == nil {
		reason := "Sextant builds and tests C and C++ only with CMake, and the project "
		switch build := e.otherBuild(); build {
		case "CMake":
			reason = "CMake has configured no build folder for these sources; run `cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`"
		case "":
			reason += "has no " + testrun.ListsName
		default:
			reason += "uses " + build
		}
		return project, fault.New(fault.Unsupported, "%s", reason).WithHint("Use the project's own commands.")
	}
	for _, program := range []string{"cmake", "ctest"} {
		if _, err := proc.LookPath(program, project.Env); err != nil {
			return project, fault.New(fault.Unsupported, "%s is not on the PATH", program).WithHint("Install CMake.")
		}
	}
	return project, nil
}

func (e *engine) Tests(ctx context.Context) (tests []lang.Test, gaps []lang.Gap, err error) {
	inputs := []string{filepath.Join(e.Options.Root, "meson.build"), filepath.Join(e.Options.Root, "Makefile")}
	for _, dir := range e.candidateFolders() {
		inputs = append(inputs, filepath.Join(dir, testrun.CacheName))
	}
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.testInputs, e.testStamps = inputs, generic.Stamps(inputs)
	}()
	project, err := e.cmakeProject(ctx)
	if err != nil {
		// A few C files in another language's project have no tests of their own.
		hasTests := slices.ContainsFunc(project.Sources, testfiles.New(e.Options.Folders()).IsTest)
		if hasTests || project.Folders != nil || len(e.database.commands) > 0 || e.otherBuild() != "" {
			gaps = []lang.Gap{{Path: e.Options.Root, Reason: fault.From(err).Message, Unrunnable: true}}
		}
		return nil, gaps, nil
	}
	for _, folder := range project.Folders {
		listing, err := folder.List(ctx, project.Env)
		if err != nil {
			return nil, nil, err
		}
		tests = append(tests, listing.Tests...)
		gaps = append(gaps, listing.Gaps...)
		inputs = append(inputs, listing.Inputs...)
	}
	return tests, gaps, nil
}

// testsChanged reports whether a file that the latest listing depends on has changed. Most are not watched.
func (e *engine) testsChanged() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if generic.Stamps(e.testInputs) == e.testStamps {
		return false
	}
	e.testInputs, e.testStamps = nil, ""
	return true
}

// Affected chooses all tests, since CTest does not know what a test is made from.
func (e *engine) Affected(context.Context, lang.Changes) (lang.Selection, error) {
	return lang.Selection{All: e.buildFolders() != nil}, nil
}

func (e *engine) TestJob(ctx context.Context, request lang.TestRequest) (lang.Job, error) {
	project, err := e.cmakeProject(ctx)
	if err != nil {
		return nil, err
	}
	return project.TestJob(request)
}

// ProgramJob implements lang.Launcher.
func (e *engine) ProgramJob(ctx context.Context, request lang.ProgramRequest) (lang.Job, error) {
	project, err := e.cmakeProject(ctx)
	if err != nil {
		return nil, err
	}
	return project.ProgramJob(e.Options.Root, request)
}

func (e *engine) BuildJob(ctx context.Context, clean bool) (lang.Job, error) {
	project, err := e.cmakeProject(ctx)
	if err != nil {
		return nil, err
	}
	return project.BuildJob(clean), nil
}

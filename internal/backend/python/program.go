package python

import (
	"context"
	"path/filepath"
	"strings"

	"sextant/internal/backend/python/testrun"
	"sextant/internal/fault"
	"sextant/internal/lang"
)

// ProgramJob implements lang.Launcher. A module may be a library's, such as flask.
func (e *engine) ProgramJob(_ context.Context, request lang.ProgramRequest) (lang.Job, error) {
	if filepath.Ext(request.Path) == ".py" {
		return e.testProject().ProgramJob(request.Path, "", request)
	}
	modules := newModules(e.Engine)
	module := strings.ReplaceAll(strings.Trim(request.Name, "./"), "/", ".")
	top, _, _ := strings.Cut(module, ".")
	stem, importDir := modules.find(filepath.Join(e.Options.Root, "__main__.py"), module)
	if dottedWords.FindString(module) != module || module == "" || stem == "" && !modules.inLibraries(top) {
		return nil, fault.New(fault.NotFound, "%q is neither a Python script of the project nor a module that it can import", request.Name).
			WithHint("Pass a path such as tools/load.py, or a module such as shop.cli.")
	}
	project := e.testProject()
	project.ImportDir = importDir
	return project.ProgramJob("", module, request)
}

// AttachJob implements lang.Attacher.
func (e *engine) AttachJob(_ context.Context, address string) (lang.Job, error) {
	return testrun.AttachJob(address), nil
}

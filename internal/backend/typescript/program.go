package typescript

import (
	"context"
	"path/filepath"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// ProgramJob implements lang.Launcher. It takes a script, or a folder that Node.js can run.
func (e *engine) ProgramJob(_ context.Context, request lang.ProgramRequest) (lang.Job, error) {
	has := func(name string) bool { return request.Path != "" && text.Exists(filepath.Join(request.Path, name)) }
	if languageIDs[filepath.Ext(request.Path)] == "" && !has("package.json") && !has("index.js") {
		return nil, fault.New(fault.NotFound, "%q is not a script of the project", request.Name).
			WithHint("Pass a path such as src/server.js.")
	}
	return e.testProject().ProgramJob(request.Path, request), nil
}

package java

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
)

// ProgramJob implements lang.Launcher. It takes a class with a main method by its file, or by the end of its name.
func (m mixed) ProgramJob(ctx context.Context, request lang.ProgramRequest) (lang.Job, error) {
	methods, _, err := m.Declarations(ctx, []string{"main"}, false)
	if err != nil {
		return nil, err
	}
	// VS Code writes the module before the class.
	name := strings.ReplaceAll(request.Name[strings.LastIndexByte(request.Name, '/')+1:], "$", ".")
	var all, meant []string
	var source string
	for _, method := range methods {
		class, _, _ := strings.Cut(method.ID, "#")
		if method.Kind == lang.Function {
			class = qualified(m.kotlin.State().JavaNames(method.Path))
		}
		class = strings.TrimSuffix(class, ".Companion")
		if !method.Kind.IsCallable() || class == "" || slices.Contains(all, class) {
			continue
		}
		all = append(all, class)
		if method.Path == request.Path && method.Depth <= 1 || strings.HasSuffix("."+class, "."+name) {
			meant = append(meant, class)
			source = method.Path
		}
	}
	switch len(meant) {
	case 0:
		return nil, fault.New(fault.NotFound, "%q is not a class of the project with a main method", request.Name).
			WithHint("Pass one of the candidates as `program`.").WithCandidates(all)
	case 1:
		packageName, _ := m.kotlin.State().JavaNames(source)
		if f := m.current.Load().Lookup(source); f != nil {
			packageName = f.packageName
		}
		prefix := strings.TrimPrefix(packageName+".", ".")
		binaryName := prefix + strings.ReplaceAll(strings.TrimPrefix(meant[0], prefix), ".", "$")
		return m.testProject().ProgramJob(ctx, binaryName, source, request)
	}
	return nil, fault.New(fault.Ambiguous, "%q matches %d main classes", request.Name, len(meant)).
		WithHint("Pass one of the candidates as `program`.").WithCandidates(meant)
}

// AttachJob implements lang.Attacher.
func (e *engine) AttachJob(_ context.Context, address string) (lang.Job, error) {
	return e.testProject().AttachJob(address), nil
}

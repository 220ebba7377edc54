package golang

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"hash/maphash"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/safe"
)

// maxRechecked is the number of files above which checking the whole project is quicker.
const maxRechecked = 12

// A checkedState is what gopls reported for one state of the sources.
type checkedState struct {
	index       *index
	packages    *packages
	reloads     int64
	diagnostics map[string][]lsp.Diagnostic
}

// diagnoseAll returns the diagnostics of the builds of the samples. gopls takes time over every package, changed or
// not. So after an edit that no other file can see, it is asked about the edited files alone.
func (e *engine) diagnoseAll(ctx context.Context, samples []string) (diagnostics map[string][]lsp.Diagnostic, err error) {
	syncs := e.syncs.Load()
	now := &checkedState{index: e.index.Load(), packages: e.packages.Load(), reloads: e.reloads.Load()}
	before := e.checked.Load()
	paths, isLocal := e.filesToRecheck(before, now)
	if isLocal {
		now.diagnostics, err = e.recheck(ctx, before, paths)
	}
	if !isLocal || lsp.IsResponseError(err) {
		now.diagnostics, err = e.diagnose(ctx, samples)
	}
	if err == nil && syncs%2 == 0 && e.syncs.Load() == syncs {
		e.checked.Store(now)
	}
	return maps.Clone(now.diagnostics), err
}

func (e *engine) recheck(ctx context.Context, before *checkedState, paths []string) (map[string][]lsp.Diagnostic, error) {
	reports := make([]lsp.DiagnosticReport, len(paths))
	group, ctx := safe.WithContext(ctx)
	for i, path := range paths {
		group.Go(func() (err error) {
			reports[i], err = lsp.DocumentDiagnostics.Send(ctx, e, lsp.InFile(path))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	diagnostics := map[string][]lsp.Diagnostic{}
	maps.Copy(diagnostics, before.diagnostics)
	for i, path := range paths {
		diagnostics[path] = reports[i].Items
	}
	return diagnostics, nil
}

// filesToRecheck returns the only files whose diagnostics can differ between two states, if those are few.
func (e *engine) filesToRecheck(before, now *checkedState) (paths []string, isLocal bool) {
	if before == nil || before.packages != now.packages || before.reloads != now.reloads ||
		len(before.index.Sorted) != len(now.index.Sorted) || len(e.untrackedPackages.tracker.FolderLinks()) > 0 {
		return nil, false
	}
	for i, f := range now.index.Sorted {
		old := before.index.Sorted[i]
		if old == f {
			continue
		}
		siblings := now.index.filesIn(filepath.Dir(f.path))
		if old.path != f.path || old.outward != f.outward || old.readErr+f.readErr != "" || e.unanswerable(f.path) != "" ||
			len(paths) > maxRechecked || e.isBuiltTwice(f) || mayDifferByVariant(siblings) || before.quotes(f.path) {
			return nil, false
		}
		for _, sibling := range siblings {
			// A body can close a cycle of initializations, which is reported at one of the variables.
			hasVariable := slices.ContainsFunc(sibling.declarations, isVariable)
			if sibling == f || hasVariable && sibling.excludedReason == "" && sibling.packageName == f.packageName {
				paths = append(paths, sibling.path)
			}
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return paths, len(paths) <= maxRechecked
}

func isVariable(symbol lang.Symbol) bool { return symbol.Kind == lang.Variable }

// isBuiltTwice reports whether another build compiles a file too, perhaps against other versions of its imports.
func (e *engine) isBuiltTwice(f *file) bool {
	return slices.ContainsFunc(e.layout.builds, func(b *build) bool { return b != f.module.build && b.sees(f.module) })
}

// quotes reports whether a diagnostic names a file, and so may have one of its line numbers.
func (c *checkedState) quotes(path string) bool {
	for _, diagnostics := range c.diagnostics {
		if slices.ContainsFunc(diagnostics, func(d lsp.Diagnostic) bool { return strings.Contains(d.Message, filepath.Base(path)) }) {
			return true
		}
	}
	return false
}

// mayDifferByVariant reports whether a folder's files may have errors that a request about one does not give. That
// checks a file without its package's tests, whose declarations could change what a name means in it. With cgo, it
// checks a generated file.
func mayDifferByVariant(files []*file) bool {
	taken := map[string]bool{}
	for _, f := range files {
		if slices.Contains(f.imports, "C") || f.readErr != "" {
			return true
		}
		if isTest(f.path) {
			continue
		}
		for _, name := range slices.Concat(f.imports, f.importNames) {
			taken[path.Base(name)] = true
		}
		for _, declared := range f.declarations {
			taken[declared.Handle] = declared.Name != "_" && declared.Name != "init"
		}
	}
	interferes := func(declared lang.Symbol) bool {
		owner, _, _ := strings.Cut(declared.Handle, "#")
		return taken[owner] || types.Universe.Lookup(owner) != nil
	}
	return slices.ContainsFunc(files, func(f *file) bool {
		return isTest(f.path) && !strings.HasSuffix(f.packageName, "_test") && slices.ContainsFunc(f.declarations, interferes)
	})
}

// outwardDigest stands for all that other files can see of a file: its code but for the bodies of plain functions,
// and for blank variables.
func (s *parsedFile) outwardDigest() uint64 {
	if s.broken || strings.Contains(s.document.Text, "//line ") || strings.Contains(s.document.Text, "/*line ") {
		return maphash.String(seed, s.document.Text)
	}
	var digest maphash.Hash
	digest.SetSeed(seed)
	for _, declaration := range s.tree.Decls {
		end := declaration.End()
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil && !s.isGeneric(function) {
			end = function.Body.Lbrace
		}
		if !declaresOnlyBlanks(declaration) {
			_, _ = digest.WriteString(s.document.Text[s.offset(declaration.Pos()):s.offset(end)] + "\n") // A hash takes all.
		}
	}
	return digest.Sum64()
}

// isGeneric matters since a body can close a cycle of instantiations, which may be reported in another file.
func (s *parsedFile) isGeneric(function *ast.FuncDecl) bool {
	return function.Type.TypeParams != nil || function.Recv != nil && strings.Contains(s.source(function.Recv), "[")
}

func declaresOnlyBlanks(declaration ast.Decl) bool {
	group, ok := declaration.(*ast.GenDecl)
	return ok && group.Tok == token.VAR && !slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool {
		return slices.ContainsFunc(spec.(*ast.ValueSpec).Names, func(name *ast.Ident) bool { return name.Name != "_" })
	})
}

package golang

import (
	"context"
	"go/token"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/reach"
	"sextant/internal/safe"
	"sextant/internal/text"
)

// The facts that are not about one declaration.
const (
	// reflection holds if a method may be called by a computed name.
	reflection = "reflection"
	// anything holds if a test starts a program or reads Go source.
	anything = "anything"
	// unfollowed holds if code may be called by other means than its name.
	unfollowed = "unfollowed"
)

// linked is the fact that a package is in a test's binary.
func linked(importPath string) string { return "linked " + importPath }

// called is the fact that a method of some type may be called or asked for.
func called(method string) string { return "called " + method }

// usesLibrary is the fact that the code of a library package may run.
func usesLibrary(importPath string) string { return "library " + importPath }

// A reachGraph has the rules by which tests reach the declarations of the packages that they link. It goes by names and
// Go's scopes, without types, so that it needs no build and knows every release.
type reachGraph struct {
	reach.Graph
	engine *engine
	// packageNames are those of the project's packages and of its libraries, by import path.
	packageNames map[string]string
	libraries    *libraryCallbacks
	dirs         map[string]bool
}

// reachGraph returns nil if a version of a file cannot be parsed.
func (e *engine) reachGraph(ctx context.Context, ix *index, testFiles []string, changes lang.Changes) (*reachGraph, error) {
	listed := e.packages.Load()
	libraries, err := listed.libraryCallbacks(ctx)
	if err != nil {
		return nil, err
	}
	g := &reachGraph{engine: e, libraries: libraries, packageNames: map[string]string{}}
	for _, library := range listed.imported {
		g.packageNames[library.ImportPath] = library.Name
	}
	files := g.linkedFiles(ix, testFiles, changes.Paths)
	now, old, err := g.readVersions(ctx, files, changes)
	if slices.Contains(now, nil) || slices.Contains(old, nil) {
		return nil, err
	}
	libraries.addRules(&g.Graph)
	nowDigests, oldDigests := reach.Versions{}, reach.Versions{}
	for i := range files {
		g.addFile(now[i])
		if old[i] != now[i] {
			g.addFile(old[i])
		}
		now[i].addDigests(nowDigests)
		old[i].addDigests(oldDigests)
	}
	for _, f := range slices.Concat(now, old) {
		for _, declaration := range f.declarations {
			if nowDigests.Differs(oldDigests, declaration.fact) {
				g.MarkChanged(declaration.fact, "it can reach "+declaration.title)
			}
		}
	}
	g.MarkChanged(anything, "it may start a program or read Go source, and so depend on any change")
	g.MarkChanged(unfollowed, "it has cgo, assembly or linker directives, through which it may reach any change")
	return g, nil
}

// linkedFiles returns the files of the packages that some tests link, with the changed ones that are no longer built.
func (g *reachGraph) linkedFiles(ix *index, testFiles, changed []string) (files []*file) {
	layout := g.engine.layout
	var tested []string
	for _, path := range testFiles {
		tested = append(tested, filepath.Dir(path))
	}
	tested = slices.Compact(tested)
	g.dirs = lang.Dependents(tested, func(dir string) (imported []string) {
		for _, f := range ix.filesIn(dir) {
			if f.excludedReason != "" && !slices.Contains(changed, f.path) || isTest(f.path) && !slices.Contains(tested, dir) {
				continue
			}
			files = append(files, f)
			if !isTest(f.path) && f.excludedReason == "" {
				g.packageNames[layout.importPath(dir)] = f.packageName
			}
			for _, importPath := range f.imports {
				if own := layout.dirOf(importPath); own != "" {
					imported = append(imported, own)
				}
			}
		}
		return imported
	})
	return files
}

// readVersions returns each file as it is and as it was. One that cannot be parsed is nil.
func (g *reachGraph) readVersions(ctx context.Context, files []*file, changes lang.Changes) (now, old []*fileUses, err error) {
	now = make([]*fileUses, len(files))
	old = make([]*fileUses, len(files))
	var group safe.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if f.excludedReason != "" {
				now[i] = &fileUses{}
			} else if parsed, err := g.engine.parseFile(f.path); err == nil {
				now[i] = g.usesIn(parsed)
			}
			switch content := changes.Old[f.path]; {
			case !slices.Contains(changes.Paths, f.path):
				old[i] = now[i]
			case content == nil || !g.engine.toolchain.matches(f.path, content):
				old[i] = &fileUses{}
			default:
				old[i] = g.usesIn(parse(f.path, text.Decode(content, "")))
			}
			return nil
		})
	}
	return now, old, group.Wait()
}

func (g *reachGraph) addFile(f *fileUses) {
	for _, declaration := range f.declarations {
		g.Add(declaration.fact, declaration.uses...)
		if declaration.runsAtStart {
			g.Add(f.start, declaration.fact)
		}
		if declaration.aliasOf != "" {
			g.Add(declaration.aliasOf, declaration.fact) // Methods may be declared on it.
		}
		if declaration.receiver == "" {
			continue
		}
		g.AddBoth(declaration.receiver, called(declaration.method), declaration.fact)
		if token.IsExported(declaration.method) {
			g.AddBoth(declaration.receiver, reflection, declaration.fact)
		}
		if g.libraries.methods[declaration.method] {
			g.Add(declaration.receiver, declaration.fact)
		}
	}
}

// testBinary is the fact that the tests of a folder run.
func (g *reachGraph) testBinary(dir string) string {
	return "tests " + g.engine.layout.importPath(dir)
}

// scopeOf returns the prefix of the facts for the names at the top of a file's package.
func (g *reachGraph) scopeOf(path, packageName string) string {
	importPath := g.engine.layout.importPath(filepath.Dir(path))
	if isTest(path) && strings.HasSuffix(packageName, "_test") && g.packageNames[importPath] != packageName {
		return importPath + "_test."
	}
	return importPath + "."
}

// declared is the fact that a name at the top of a file is used.
func (g *reachGraph) declared(f *file, name string) string {
	return g.scopeOf(f.path, f.packageName) + name
}

func (g *reachGraph) isErrorIn(problem lang.Problem) bool {
	return problem.Severity == lang.Error && g.dirs[filepath.Dir(problem.Path)]
}

package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/safe"
	"sextant/internal/text"
)

// A listedPackage is a package as `go list` reports it.
type listedPackage struct {
	ImportPath, Name, Dir, ForTest string
	GoFiles, CgoFiles, Imports     []string
	Module                         *struct{ Path, Dir string }
	Error                          *struct{ Err string }
}

func (p *listedPackage) files() []string {
	var files []string
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		files = append(files, filepath.Join(p.Dir, name))
	}
	return files
}

// packages is what the go command makes of the project's builds: its libraries,
// and what could not be loaded. gopls reports the latter for one build at most.
type packages struct {
	// imported are the libraries that the project imports, directly or not, by folder. libraries adds the rest of the standard ones.
	imported  map[string]*listedPackage
	libraries func() (map[string]*listedPackage, error)
	// known holds every import path that was looked for.
	known map[string]bool
	// ownDirs are the folders of the packages that lie in the project.
	ownDirs map[string]bool
	// moduleDirs maps the folder of each library module to its path.
	moduleDirs map[string]string
	failures   []lang.Gap
	// unloaded are the builds that the go command refused outright.
	unloaded map[*build]string
	// cutShort are the builds whose folders the go command stopped walking, each with its error. gopls walks them alike.
	cutShort map[*build]string

	mu        sync.Mutex // Guards names and callbacks.
	names     map[string][]string
	callbacks *libraryCallbacks
}

func (e *engine) listPackages(ctx context.Context) (*packages, error) {
	p := &packages{
		imported:   map[string]*listedPackage{},
		known:      map[string]bool{"C": true},
		ownDirs:    map[string]bool{},
		moduleDirs: map[string]string{},
		unloaded:   map[*build]string{},
		cutShort:   map[*build]string{},
	}
	p.libraries = onceOnSuccess(func() (map[string]*listedPackage, error) {
		all := map[string]*listedPackage{}
		standard, err := e.standard()
		for _, entry := range standard {
			all[entry.Dir] = entry
		}
		maps.Copy(all, p.imported)
		return all, err
	})
	for _, b := range e.layout.builds {
		entries, err := list(ctx, e.toolchain.command(b), append([]string{"-deps", "-test"}, b.patterns()...)...)
		if exit := new(proc.ExitError); errors.As(err, &exit) {
			p.unloaded[b] = exit.Tail
			p.failures = append(p.failures, lang.Gap{Path: b.file, Reason: "the go command cannot load it: " + exit.Tail})
		} else if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			p.add(e.layout, b, entry)
		}
	}
	return p, nil
}

// onceOnSuccess is like sync.OnceValues, but tries again after a failure.
func onceOnSuccess[T any](compute func() (T, error)) func() (T, error) {
	var mu sync.Mutex
	var value T
	var known bool
	return func() (_ T, err error) {
		mu.Lock()
		defer mu.Unlock()
		if !known {
			value, err = compute()
			known = err == nil
		}
		return value, err
	}
}

// list runs `go list`.
func list(ctx context.Context, command proc.Spec, args ...string) ([]*listedPackage, error) {
	command.Args = append(
		[]string{"list", "-e", "-buildvcs=false", "-json=ImportPath,Name,Dir,ForTest,GoFiles,CgoFiles,Imports,Module,Error"}, args...,
	)
	output, err := proc.Output(ctx, command)
	if err != nil {
		return nil, err
	}
	var entries []*listedPackage
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		entry := new(listedPackage)
		if err := decoder.Decode(entry); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (p *packages) add(l *layout, b *build, entry *listedPackage) {
	p.known[entry.ImportPath] = true
	switch {
	case entry.Dir != "" || entry.Error == nil:
	case strings.HasSuffix(entry.ImportPath, "..."):
		p.cutShort[b] = strings.TrimPrefix(entry.Error.Err, "pattern "+entry.ImportPath+": ")
	default:
		reason := fmt.Sprintf(
			"the package %s cannot be loaded: %s", entry.ImportPath, strings.Join(strings.Fields(entry.Error.Err), " "),
		)
		p.failures = append(p.failures, lang.Gap{Path: b.file, Reason: reason})
	}
	if entry.Dir != "" && !l.isLibrary(entry.Dir) {
		p.ownDirs[entry.Dir] = true
	}
	if entry.Dir == "" || entry.ForTest != "" || !l.isLibrary(entry.Dir) {
		return
	}
	p.imported[entry.Dir] = entry
	if entry.Module != nil && entry.Module.Dir != "" {
		p.moduleDirs[entry.Module.Dir] = entry.Module.Path
	}
}

// exported maps each name that an importable library exports to its files.
func (p *packages) exported(ctx context.Context) (map[string][]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.names != nil {
		return p.names, nil
	}
	libraries, err := p.libraries()
	if err != nil {
		return nil, err
	}
	var files []string
	for _, library := range libraries {
		if parts := strings.Split(library.ImportPath, "/"); !slices.Contains(parts, "internal") && parts[0] != "vendor" {
			files = append(files, library.files()...)
		}
	}
	names := map[string][]string{}
	err = parseAll(ctx, nil, files, "", func(parsed *parsedFile) func() {
		declarations := parsed.declarations()
		return func() {
			for _, symbol := range declarations {
				holders := names[symbol.Name]
				if token.IsExported(symbol.Name) && token.IsExported(symbol.Handle) &&
					(holders == nil || holders[len(holders)-1] != symbol.Path) {
					names[symbol.Name] = append(holders, symbol.Path)
				}
			}
		}
	})
	if err == nil {
		p.names = names
	}
	return names, err
}

// parseAll parses, in parallel, the files that hold the text. What visit returns
// is run for one file at a time.
func parseAll(ctx context.Context, disk *text.Disk, files []string, holding string, visit func(*parsedFile) func()) error {
	var mu sync.Mutex
	var group safe.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, path := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			var err error
			content, drafted := disk.Overlaid(path)
			if !drafted {
				content, err = os.ReadFile(path)
			}
			if err != nil || !bytes.Contains(content, []byte(holding)) {
				return err
			}
			collect := visit(parse(path, text.Decode(content, "")))
			mu.Lock()
			defer mu.Unlock()
			collect()
			return nil
		})
	}
	return group.Wait()
}

func (e *engine) declaredIn(
	ctx context.Context,
	files []string,
	holding string,
	keep func(lang.Symbol) bool,
) ([]lang.Symbol, error) {
	var symbols []lang.Symbol
	err := parseAll(ctx, e.disk, files, holding, func(parsed *parsedFile) func() {
		kept := slices.DeleteFunc(e.declared(parsed), func(symbol lang.Symbol) bool { return !keep(symbol) })
		return func() { symbols = append(symbols, kept...) }
	})
	return symbols, err
}

// LibrarySymbols is the last resort for a name, so it also tries promoted members.
func (e *engine) LibrarySymbols(ctx context.Context, name lang.Name, whole bool) ([]lang.Symbol, error) {
	symbols, err := e.inLibraries(ctx, name, whole)
	if err != nil || whole || slices.ContainsFunc(symbols, func(symbol lang.Symbol) bool { return name.Fit(symbol) != lang.NoFit }) {
		return symbols, err
	}
	return e.promoted(ctx, name)
}

// inLibraries looks in the packages that the name could be qualified with, or else
// in those that the project imports.
func (e *engine) inLibraries(ctx context.Context, name lang.Name, whole bool) ([]lang.Symbol, error) {
	imported := map[string]bool{"builtin": true}
	for _, f := range e.index.Load().Sorted {
		for _, path := range f.imports {
			imported[path] = true
		}
	}
	qualifiers := name.Segments[:len(name.Segments)-1]
	libraries, err := e.packages.Load().libraries()
	if err != nil {
		return nil, err
	}
	var qualified, unqualified []string
	for _, library := range libraries {
		if whole &&
			!strings.HasPrefix(strings.Join(name.Segments, "."), strings.Join(lang.ParseName(library.ImportPath).Segments, ".")+".") {
			continue
		}
		if slices.Contains(qualifiers, library.Name) || slices.Contains(qualifiers, lang.ParseName(library.ImportPath).Last()) {
			qualified = append(qualified, library.files()...)
		} else if imported[library.ImportPath] && len(qualifiers) < 2 && !whole {
			unqualified = append(unqualified, library.files()...)
		}
	}
	symbols, err := e.declaredIn(ctx, append(qualified, e.unimported(name)...), name.Last(), func(symbol lang.Symbol) bool {
		return name.Fit(symbol) != lang.NoFit
	})
	if len(symbols) > 0 || err != nil {
		return symbols, err
	}
	return e.declaredIn(ctx, unqualified, name.Last(), func(symbol lang.Symbol) bool {
		return symbol.Name == name.Last() && (token.IsExported(symbol.Name) || strings.HasPrefix(symbol.ID, "builtin."))
	})
}

// unimported returns the files of the package that a fully qualified name points
// to, for one in a library module that the project does not import yet.
func (e *engine) unimported(name lang.Name) []string {
	var files []string
	listed := e.packages.Load()
	for dir, module := range listed.moduleDirs {
		prefix := lang.ParseName(module).Segments
		if len(name.Segments) <= len(prefix) || !slices.Equal(name.Segments[:len(prefix)], prefix) {
			continue
		}
		for _, segment := range name.Segments[len(prefix):] {
			// The folders end where the symbol's own name begins.
			if listed.imported[dir] == nil {
				files = append(files, slices.DeleteFunc(sourcesIn(dir), isTest)...)
			}
			if !filepath.IsLocal(segment) {
				break
			}
			dir = filepath.Join(dir, segment)
		}
	}
	return files
}

// sourcesIn returns the Go files of a folder, and none if it cannot be read.
func sourcesIn(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".go" && entry.Type().IsRegular() {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

func (e *engine) libraryImportPath(dir string) string {
	if library := e.packages.Load().imported[dir]; library != nil {
		return library.ImportPath
	}
	for _, standard := range e.toolchain.standardLibraries() {
		if text.Within(standard, dir) {
			return text.Relative(standard, dir)
		}
	}
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if module := e.packages.Load().moduleDirs[above]; module != "" {
			return path.Join(module, text.Relative(above, dir))
		}
	}
	return filepath.Base(dir)
}

// read parses a file of the project or of one of its libraries.
func (e *engine) read(path string) (*parsedFile, error) {
	document, err := e.readText(path)
	if err != nil {
		return nil, err
	}
	return parse(path, document), nil
}

func (e *engine) readText(path string) (*text.Document, error) {
	// The go command follows links wherever they lead, so gopls can name such a file.
	canonical := text.Canonical(path)
	allowed := e.layout.folders.Contain(canonical)
	within := func(dir string) bool { return text.Within(text.Canonical(dir), canonical) }
	for dir := range e.packages.Load().moduleDirs {
		allowed = allowed || text.Within(dir, path) && within(dir)
	}
	if !allowed && !slices.ContainsFunc(slices.Concat(e.toolchain.standardLibraries(), e.externalInputs.dirs), within) {
		return nil, fault.New(fault.OutsideProject, "%s is not in the project or its libraries", path).
			WithHint("Name a file inside the project, or a library path from an earlier result.")
	}
	return e.disk.ReadFile(path, "")
}

func (e *engine) Source(_ context.Context, path string) (lang.Source, error) {
	document, err := e.readText(path)
	return lang.Source{Document: document, Library: e.layout.isLibrary(path)}, err
}

func (e *engine) LoadGaps() []lang.Gap {
	listed := e.packages.Load()
	gaps := slices.Clone(listed.failures)
	for _, b := range e.layout.builds {
		isSkipped := func(f *file) bool {
			return f.excludedReason == "" && f.module.build == b && !listed.known[e.layout.importPath(filepath.Dir(f.path))]
		}
		if cause := listed.cutShort[b]; cause != "" && slices.ContainsFunc(e.index.Load().Sorted, isSkipped) {
			reason := "the go command did not find all packages: " + cause + ". Make it readable, or ignore it in go.mod"
			gaps = append(gaps, lang.Gap{Path: b.file, Reason: reason})
		}
	}
	return gaps
}

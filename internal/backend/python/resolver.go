package python

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/python/testrun"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

const typeDefinition lsp.Request[lsp.PositionParams, lsp.Locations] = "textDocument/typeDefinition"

// maxParsedSources bounds the memory of a bindingCache.
const maxParsedSources = 128

// A bindingCache holds what has been found out about one revision of the sources.
type bindingCache struct {
	revision any
	sources  *lru.Cache[string, *source]
	// replies maps a question to its lsp.Locations.
	replies sync.Map
	// keys maps a name to whether a TypedDict declares it.
	keys       sync.Map
	modules    func() modules
	usesDjango func() bool
	modelNames func() map[string]bool

	mu       sync.Mutex // Guards rootDirs.
	rootDirs testrun.RootDirs
}

type question struct {
	request lsp.Request[lsp.PositionParams, lsp.Locations]
	path    string
	offset  int
}

// A resolver follows the names that the engine does not, for one call of a hook.
// After a request fails, its methods find nothing, and err says why.
type resolver struct {
	*bindingCache
	engine *generic.Engine
	ctx    context.Context
	err    error
	// steps counts the expressions that were inferred.
	steps int
}

func (e *engine) newResolver(ctx context.Context) *resolver {
	cache := e.bindings.Load()
	if revision := e.Revision(); cache == nil || cache.revision != revision {
		sources, _ := lru.New[string, *source](maxParsedSources) // It fails only for a size below 1.
		cache = &bindingCache{
			revision:   revision,
			sources:    sources,
			modules:    sync.OnceValue(func() modules { return newModules(e.Engine) }),
			usesDjango: sync.OnceValue(func() bool { return len(e.SourcesContaining("django")) > 0 }),
			modelNames: sync.OnceValue(func() map[string]bool { return modelNames(e.Engine) }),
			rootDirs:   testrun.NewRootDirs(e.Options.Root),
		}
		e.bindings.Store(cache)
	}
	return &resolver{bindingCache: cache, engine: e.Engine, ctx: ctx}
}

// read returns nil for a file that cannot be read.
func (r *resolver) read(path string) *source {
	if known, found := r.sources.Get(path); found {
		return known
	}
	var parsed *source
	if document, err := r.engine.Options.Disk.ReadFile(path, ""); err == nil {
		document.BOM = false
		parsed = parseSource(path, document, syntax.Python.Scan(document.Text))
	}
	r.sources.Add(path, parsed)
	return parsed
}

func (r *resolver) siteOfUse(use generic.Use) site {
	known, _ := r.sources.Get(use.Path)
	if known == nil || known.Text != use.Code.Text {
		known = parseSource(use.Path, use.Code.Document, use.Syntax)
		r.sources.Add(use.Path, known)
	}
	return site{known, use.Offset}
}

func (r *resolver) siteOfSymbol(symbol lang.Symbol) (site, bool) {
	s := r.read(symbol.Path)
	if s == nil || symbol.Kind == lang.Package {
		return site{}, false
	}
	return site{s, s.ByteOffset(symbol.At)}, true
}

// sitesOf returns the declarations at some locations, and the modules that the others stand for.
func (r *resolver) sitesOf(locations lsp.Locations) (sites []site, modules []*source) {
	for _, location := range locations {
		path, _ := text.PathOf(location.URI)
		s := r.read(path)
		switch {
		case s == nil:
		case location.Range == lsp.Range{}:
			modules = append(modules, s)
		default:
			sites = append(sites, site{s, s.ByteOffset(location.Range.Start.In(s.Document))})
		}
	}
	return sites, modules
}

// ask sends a request about a name, unless the reply is known.
func (r *resolver) ask(request lsp.Request[lsp.PositionParams, lsp.Locations], at site) lsp.Locations {
	return r.remember(question{request, at.path, at.offset}, func() (lsp.Locations, error) {
		found, err := request.Try(r.ctx, r.engine.OnFile(at.path), lsp.At(at.path, at.Document, at.AtByte(at.offset)))
		if request == lsp.Definition && err == nil {
			found = r.normalize(at, found)
		}
		return found, err
	})
}

// probeType returns the classes of an expression that does not end in a name, by giving it one in an overlay.
// That holds up all other requests, so it is the last resort.
func (r *resolver) probeType(e expression) lsp.Locations {
	s := e.source
	return r.remember(question{"", s.path, e.end}, func() (lsp.Locations, error) {
		overlay := s.Text[:e.start] + "(_probe := " + s.Text[e.start:e.end] + ")" + s.Text[e.end:]
		document := text.NewDocument(overlay)
		at := lsp.At(s.path, document, document.AtByte(e.start+1))
		return typeDefinition.Try(r.ctx, r.engine.OnOverlay(s.path, overlay), at)
	})
}

func (r *resolver) remember(q question, send func() (lsp.Locations, error)) lsp.Locations {
	if known, found := r.replies.Load(q); found {
		return known.(lsp.Locations)
	}
	if r.err != nil {
		return nil
	}
	locations, err := send()
	if err == nil {
		r.replies.Store(q, locations)
	}
	r.err = cmp.Or(r.err, err)
	return locations
}

// definitions returns what a name refers to, with the corrections of bind.
func (r *resolver) definitions(at site) (sites []site, modules []*source) {
	return r.sitesOf(r.bind(at, r.ask(lsp.Definition, at)))
}

// locationsOf returns all the declarations of what is declared at some sites, since an outline lists only one.
func (r *resolver) locationsOf(sites ...site) lsp.Locations {
	var all lsp.Locations
	for _, declared := range sites {
		found := r.ask(lsp.Definition, declared)
		if len(found) == 0 {
			found = lsp.Locations{declared.location()}
		}
		all = append(all, found...)
	}
	return all
}

func (r *resolver) isLibrary(s *source) bool {
	return !r.engine.Options.Folders().Contain(s.path) || libraryRoot.MatchString(filepath.ToSlash(s.path))
}

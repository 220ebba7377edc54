package java

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lsp"
	"sextant/internal/text"
)

// sourceMentions is one version of a source, as Mentions.java reads it.
type sourceMentions struct {
	PackageName  string
	Imports      []string
	Declarations []*mentions
	Broken       bool
}

// mentions are those of one type or method. Mentions.java describes the fields.
type mentions struct {
	Owner, Name, Digest                                      string
	IsType, IsRecord, IsVirtual, IsFactory, LoadsClasses     bool
	Names, QualifiedNames, Calls, StringWords, ClassLiterals []string
	Annotations, Supertypes                                  []string

	source *sourceMentions
}

// id is the qualified name of a type.
func (m *mentions) id() string {
	if m.Owner != "" {
		return m.Owner + "." + m.Name
	}
	return strings.TrimPrefix(m.source.PackageName+"."+m.Name, ".")
}

func (m *mentions) fact() string {
	if m.IsType {
		return typeFact(m.id())
	}
	return methodFact(m.Owner, m.Name)
}

// usedImports returns the imports that a name in the declaration may come from.
func (m *mentions) usedImports() []string {
	return slices.DeleteFunc(slices.Clone(m.source.Imports), func(imported string) bool {
		last := imported[strings.LastIndexByte(imported, '.')+1:]
		return last != "*" && !slices.Contains(m.Names, last) && !slices.Contains(m.Calls, last)
	})
}

func (s *sourceMentions) imports(prefix string) bool {
	return slices.ContainsFunc(s.Imports, func(imported string) bool { return strings.HasPrefix(imported, prefix) })
}

// importOf returns the qualified name that a single import gives a name, or "".
func (s *sourceMentions) importOf(name string) string {
	first, _, _ := strings.Cut(name, ".")
	for _, imported := range s.Imports {
		if qualifier, found := strings.CutSuffix(imported, "."+first); found {
			return qualifier + "." + name
		}
	}
	return ""
}

var (
	// inertAnnotation matches those by which no framework finds a class or calls a method.
	inertAnnotation = regexp.MustCompile(
		`^(\w+\.)*(interface|Override|Deprecated|SuppressWarnings|SuppressFBWarnings|SafeVarargs|FunctionalInterface|Documented|` +
			`Retention|Target|Inherited|Repeatable|Immutable|ThreadSafe|NotThreadSafe|Nullable|No[nt][Nn]ull|NullMarked|` +
			`CheckReturnValue|CanIgnoreReturnValue|VisibleForTesting|Generated|API)$`,
	)
	// lombokAnnotation matches the simple names of Lombok's, which other frameworks use too.
	lombokAnnotation = regexp.MustCompile(`^(Data|Value|Getter|Setter|Builder|\w+Constructor|EqualsAndHashCode|ToString|Slf4j)$`)
)

func (s *sourceMentions) isInert(annotation string) bool {
	if inertAnnotation.MatchString(annotation) || strings.HasPrefix(annotation, "lombok.") {
		return true
	}
	// An import of the name itself wins over one with a wildcard.
	if imported := s.importOf(annotation); imported != "" {
		return strings.HasPrefix(imported, "lombok.")
	}
	return lombokAnnotation.MatchString(annotation) && slices.Contains(s.Imports, "lombok.*")
}

// isAnnotated reports whether a framework may know a declaration by an annotation.
func (m *mentions) isAnnotated() bool {
	return slices.ContainsFunc(m.Annotations, func(name string) bool { return !m.source.isInert(name) })
}

// mentionsOf returns those of the files as they are now.
func (r *reader) mentionsOf(ctx context.Context, files []*file) (map[string]*sourceMentions, error) {
	missing := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.mentioned.Load() != nil })
	for batch := range slices.Chunk(missing, outlinesAtOnce) {
		var texts []string
		for _, f := range batch {
			served := r.places[f.path].copies[0]
			source, err := r.text(ctx, served)
			if err != nil {
				return nil, err
			}
			texts = append(texts, source.Document.Text)
			delete(r.texts, served)
		}
		sources, err := r.engine.mentionsIn(ctx, texts)
		if err != nil {
			return nil, err
		}
		for i, f := range batch {
			f.mentioned.Store(sources[i])
		}
	}
	all := map[string]*sourceMentions{}
	for _, f := range files {
		all[f.path] = f.mentioned.Load()
	}
	return all, nil
}

// oldMentions returns those of the earlier versions of some sources. A new file has none.
func (r *reader) oldMentions(ctx context.Context, paths []string, old text.Overlay) (map[string]*sourceMentions, error) {
	texts := []string{}
	for _, path := range paths {
		texts = append(texts, text.Decode(old[path], r.charset(path)).Text)
	}
	sources, err := r.engine.mentionsIn(ctx, texts)
	all := map[string]*sourceMentions{}
	for i, source := range sources {
		all[paths[i]] = source
	}
	return all, err
}

func (e *engine) mentionsIn(ctx context.Context, texts []string) (sources []*sourceMentions, err error) {
	err = e.ask(ctx, "mentions", lsp.Object{"texts": texts}, &sources)
	for _, source := range sources {
		for _, declaration := range source.Declarations {
			declaration.source = source
		}
	}
	return sources, err
}

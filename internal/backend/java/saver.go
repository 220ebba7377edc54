package java

import (
	"context"
	"crypto/sha256"
	"fmt"

	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// PrepareSave refuses while the build has failed or processors write sources, as a new engine may then see others.
func (e *engine) PrepareSave(ctx context.Context) (lang.Basis, bool) {
	e.archiveClasses(ctx)
	r := e.newReader()
	if len(r.failures) > 0 || len(r.processed) > 0 || e.lombokErr != nil {
		return lang.Basis{}, false
	}
	return r.basis, true
}

func (e *engine) LibraryRoots(ctx context.Context) (roots []string, err error) {
	var names []string
	err = e.ask(ctx, "libraryRoots", lsp.Object{}, &names)
	for _, name := range names {
		roots = append(roots, lang.ParseName(name).Segments...)
	}
	return roots, err
}

func (e *engine) OutlineKey(path string) string {
	r := e.newReader()
	if f := r.Lookup(path); f != nil {
		return r.outlineKey(f)
	}
	return ""
}

// outlineKey is empty for a file that uses Lombok, whose members depend on its settings too.
func (r *reader) outlineKey(f *file) string {
	at := r.places[f.path]
	if at == nil || len(at.copies) == 0 || f.usesLombok || f.readErr != "" {
		return ""
	}
	key := sha256.Sum256(fmt.Append(nil,
		f.digest, r.engine.version, r.settings, at.copies[0], at.charset, at.test, r.engine.isGeneratedFile(f.path),
	))
	return string(key[:])
}

// settingsOf stands for the compiler's options in all projects.
func settingsOf(configurations []configuration) [sha256.Size]byte {
	var settings []byte
	for _, c := range configurations {
		settings = fmt.Append(settings, c.Name, c.Level, c.Options)
	}
	return sha256.Sum256(settings)
}

// savedOutline returns the outline that an earlier engine made of the same text, or nil.
func (r *reader) savedOutline(f *file) *outline {
	if r.engine.options.SavedOutline == nil {
		return nil
	}
	symbols, gaps, found := r.engine.options.SavedOutline(f.path, r.outlineKey(f))
	if !found || f.isModuleInfo() {
		return nil
	}
	return &outline{symbols: symbols, broken: len(gaps) > 0}
}

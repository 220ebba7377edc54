package java

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
)

// serializationMethods are those that object streams find by reflection.
var serializationMethods = strings.Fields("readObject readObjectNoData readResolve writeObject writeReplace")

// implicitUses returns a gap if the platform looks a member up by its name.
func implicitUses(symbol lang.Symbol) []lang.Gap {
	reason := ""
	switch {
	case symbol.Library:
	case symbol.Kind == lang.Method && (strings.HasSuffix(symbol.ID, "#main(String[])") || strings.HasSuffix(symbol.ID, "#main(String...)")):
		reason = "the Java launcher calls main by its name"
	case symbol.Kind == lang.Method && slices.Contains(serializationMethods, symbol.Name) && takesOnlyAStream.MatchString(symbol.ID),
		symbol.Kind.HoldsValue() && slices.Contains([]string{"serialVersionUID", "serialPersistentFields"}, symbol.Name):
		reason = "serialization finds " + symbol.Name + " by its name"
	}
	if reason == "" {
		return nil
	}
	return []lang.Gap{{Path: symbol.Path, Reason: reason, Implicit: true}}
}

// callingStatements are those that call a method of the JDK without naming it.
var callingStatements = []struct {
	method, keyword, title string
	head                   *regexp.Regexp
}{
	{"iterator", "for", "a for-each loop", regexp.MustCompile(`\bfor\s*\([^;]*?:`)},
	{"close", "try", "a try-with-resources statement", regexp.MustCompile(`\btry\s*\(`)},
}

// statementCalls returns a gap if some statement may call a method. overridden returns what that overrides.
func (r *reader) statementCalls(
	ctx context.Context, method lang.Symbol, overridden func() ([]lang.Symbol, error),
) ([]lang.Gap, error) {
	for _, statement := range callingStatements {
		if method.Kind != lang.Method || method.Name != statement.method || method.ID != "" && !strings.HasSuffix(method.ID, "()") {
			continue
		}
		above, err := overridden()
		isLibrary := func(symbol lang.Symbol) bool { return symbol.Library }
		if err != nil || !method.Library && !slices.ContainsFunc(above, isLibrary) {
			return nil, err
		}
		for _, f := range r.FilesContaining(statement.keyword) {
			if r.engine.isStub(f.path) || len(r.places[f.path].copies) == 0 {
				continue
			}
			source, err := r.text(ctx, r.places[f.path].copies[0])
			if err != nil {
				return nil, err
			}
			if statement.head.MatchString(syntax.Java.Mask(source.Document.Text)) {
				reason := statement.title + " in Java may call " + method.Name + "(), and such calls are not searched"
				return []lang.Gap{{Path: method.Path, Reason: reason, Nameless: true}}, nil
			}
		}
	}
	return nil, nil
}

var (
	takesOnlyAStream = regexp.MustCompile(`(?:(?:Resolve|Replace|NoData)\(|\(Object(?:In|Out)putStream)\)$`)
	annotation       = regexp.MustCompile(`@([\w.]+)`)
	importedName     = regexp.MustCompile(`\bimport\s+([\w.*]+)\s*;`)
)

// DeletionEffect implements lang.DeletionReviewer.
func (e *engine) DeletionEffect(ctx context.Context, symbol lang.Symbol) (string, error) {
	source, err := e.Source(ctx, symbol.Path)
	if err != nil || symbol.ID == "" {
		return "", err
	}
	document := source.Document
	head := syntax.Java.Mask(document.Text)[:document.ByteOffset(symbol.At)]
	start := min(document.ByteOffset(symbol.Extent.Start), len(head))
	own := head[start:]
	if testAnnotation.MatchString(own) {
		return "", nil
	}
	var file sourceMentions
	for _, imported := range importedName.FindAllStringSubmatch(head, -1) {
		file.Imports = append(file.Imports, imported[1])
	}
	for _, found := range annotation.FindAllStringSubmatchIndex(own, -1) {
		name := own[found[2]:found[3]]
		if file.isInert(name) {
			continue
		}
		simpleName := document.AtByte(start + found[2] + strings.LastIndexByte(name, '.') + 1)
		types, err := e.SymbolsAt(ctx, symbol.Path, simpleName)
		if err != nil {
			return "", err
		}
		if len(types) == 0 || e.isVisibleToFrameworks(ctx, types[0]) {
			return "a framework may find " + symbol.Name + " by its annotation @" + name + ", and use it without naming it", nil
		}
	}
	return "", nil
}

// isVisibleToFrameworks reports whether an annotation type is kept at run time, or is a library's, whose processor may read it.
func (e *engine) isVisibleToFrameworks(ctx context.Context, annotationType lang.Symbol) bool {
	if annotationType.Library {
		return true
	}
	source, err := e.Source(ctx, annotationType.Path)
	return err != nil || strings.Contains(syntax.Java.Mask(source.Document.Slice(annotationType.Extent)), "RUNTIME")
}

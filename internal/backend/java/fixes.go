package java

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// A fix is a quick fix as Fixes.java writes it.
type fix struct {
	Title, Problem string
	Edit           lsp.WorkspaceEdit
}

func (e *engine) Fixes(ctx context.Context, file string, line int) ([]lang.Fix, error) {
	r := e.newReader()
	start, err := r.targetAt(ctx, file, text.Position{Line: line, Column: 1})
	if err != nil {
		return nil, err
	}
	document := r.texts[start.File].Document
	importSettings, _ := e.importSettings(file)
	formatSettings := e.formatSettings(file, document.Text)
	// New code is made on one line, where this setting would keep it.
	maps.DeleteFunc(formatSettings, func(_, value string) bool { return value == "one_line_preserve" })
	var reply struct{ Fixes []fix }
	err = r.propose(ctx, "fixes", lsp.Object{
		"file":           start.File,
		"offset":         start.Offset,
		"length":         document.UTF16Offset(text.Position{Line: line, Column: len(document.Line(line)) + 1}) - start.Offset,
		"formatSettings": formatSettings,
		"importSettings": importSettings,
	}, &reply)
	if err != nil {
		return nil, err
	}
	r.rankImports(ctx, reply.Fixes)
	var fixes []lang.Fix
	for _, offered := range reply.Fixes {
		if slices.ContainsFunc(fixes, func(known lang.Fix) bool { return known.Title == offered.Title }) {
			continue
		}
		fixes = append(fixes, lang.Fix{
			Title: offered.Title, Problem: offered.Problem, Plan: func(ctx context.Context, plan *edit.Plan) error {
				v := &editBuilder{reader: r, plan: plan}
				return v.addEdit(ctx, file, offered.Edit)
			},
		})
	}
	return fixes, nil
}

var importTitle = regexp.MustCompile(`^Import '([^']+)' \((.+)\)$`)

// rankImports orders each run of fixes that import one name. The server goes by the alphabet.
func (r *reader) rankImports(ctx context.Context, fixes []fix) {
	imported := func(f fix) (name, whole string) {
		if parts := importTitle.FindStringSubmatch(f.Title); parts != nil {
			return parts[1], parts[2] + "." + parts[1]
		}
		return "", ""
	}
	for start := 0; start < len(fixes); start++ {
		name, _ := imported(fixes[start])
		var providers []provider
		for _, f := range fixes[start:] {
			other, whole := imported(f)
			if other == "" || other != name {
				break
			}
			providers = append(providers, provider{Name: whole, Own: slices.ContainsFunc(r.paths, func(path string) bool {
				return r.Lookup(path) != nil && qualified(r.Lookup(path).packageName, stemOf(path)) == whole
			})})
		}
		if len(providers) > 1 {
			order := r.likeliest(ctx, name, providers)
			slices.SortStableFunc(fixes[start:start+len(providers)], func(a, b fix) int {
				_, first := imported(a)
				_, second := imported(b)
				return slices.Index(order, first) - slices.Index(order, second)
			})
			start += len(providers) - 1
		}
	}
}

// addEdit takes an edit of the server's copies to the project. New files go into the source folder of the file that is
// being fixed.
func (v *editBuilder) addEdit(ctx context.Context, fixed string, given lsp.WorkspaceEdit) (err error) {
	checked := map[string]bool{}
	translate := func(uri string) string {
		copied, isFile := text.PathOf(uri)
		if !isFile || err != nil {
			return uri
		}
		served := "/" + text.Relative(text.Canonical(v.engine.mirror), text.Canonical(copied))
		if original := v.originals[served]; original != "" {
			if !checked[original] {
				_, _, err = v.read(ctx, original)
			}
			checked[original] = true
			return text.URI(original)
		}
		own := v.places[fixed].copies[0]
		root := v.Lookup(fixed).impliedRoot()
		switch parts := strings.SplitN(served, "/", 4); {
		case path.Dir(served) == path.Dir(own):
			return text.URI(filepath.Join(filepath.Dir(fixed), path.Base(served)))
		case root != "" && len(parts) == 4 && strings.HasPrefix(own, "/"+parts[1]+"/"):
			return text.URI(filepath.Join(root, parts[3]))
		}
		err = fault.New(fault.Unsupported, "the fix would write %s, which has no matching location in the project", path.Base(served)).
			WithHint("Nothing was written. Make this change by hand.")
		return uri
	}
	translated := lsp.WorkspaceEdit{Changes: map[string][]lsp.TextEdit{}}
	for uri, edits := range given.Changes {
		translated.Changes[translate(uri)] = edits
	}
	for _, change := range given.DocumentChanges {
		change.TextDocument.URI = translate(change.TextDocument.URI)
		change.URI = translate(change.URI)
		change.OldURI = translate(change.OldURI)
		change.NewURI = translate(change.NewURI)
		translated.DocumentChanges = append(translated.DocumentChanges, change)
	}
	if err != nil {
		return err
	}
	return lsp.AddEdit(v.plan, translated, lsp.WithoutBOM)
}

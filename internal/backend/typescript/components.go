package typescript

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

var componentGrammars = map[string]*syntax.Grammar{".vue": syntax.Vue, ".svelte": syntax.Svelte}

// otherComponents are the extensions of those that no engine reads.
var otherComponents = []string{".astro", ".marko", ".riot", ".gjs", ".gts"}

func isComponent(path string) bool { return componentGrammars[filepath.Ext(path)] != nil }

var typeScriptTag = regexp.MustCompile(`<script\s[^<]*?\blang=["']?(?:tsx?|typescript)\b`)

// isUntypedComponent reports whether nothing asks for a component's types to be checked. Vue's plugin checks one that
// has no script all the same.
func (e *engine) isUntypedComponent(path string) bool {
	if filepath.Ext(path) != ".vue" || len(e.toolchain.vue) > 0 {
		return false
	}
	code, err := e.ReadMasked(path)
	return err == nil && !typeScriptTag.MatchString(code.Text) && !e.configs.checksJavaScript(path)
}

// assetPath matches a relative path in markup or in a style. The group is the path.
var assetPath = regexp.MustCompile(`(?:\s(?:src|poster)=["']|\burl\(\s*["']?|@(?:import|use|forward)\s+["'])(\.\.?/[^"'()?#\n]*)`)

// assetsOf returns the paths in a component that are outside its scripts, and that a bundler resolves.
func assetsOf(path string, code generic.MaskedDocument) (spans []edit.Span) {
	if !isComponent(path) {
		return nil
	}
	for _, found := range assetPath.FindAllStringSubmatchIndex(code.Text, -1) {
		if !inScript(code.Text[:found[2]]) {
			spans = append(spans, edit.Span{Start: found[2], End: found[3]})
		}
	}
	return spans
}

// unresolvedInMarkup says why a name in a component's markup may be a member, which needs no receiver there.
func unresolvedInMarkup(symbol lang.Symbol, use generic.Use, meant []lang.Symbol) string {
	if !isComponent(use.Path) || len(meant) > 0 || !symbol.Kind.IsMember() {
		return ""
	}
	before := use.Code.Text[:use.Offset]
	isCSS := strings.HasSuffix(before, "class:") || strings.HasSuffix(before, "style:")
	if isCSS || use.Syntax.KindAt(use.Offset) != syntax.Code || inScript(before) {
		return ""
	}
	return "the component's plugin cannot resolve " + symbol.Name
}

// OrganizeImports declines a component, since an import that looks unused may serve markup that its plugin does not read.
func (e *engine) OrganizeImports(ctx context.Context, plan *edit.Plan, path string) (lang.Imports, error) {
	if isComponent(path) {
		return lang.Imports{}, fault.New(fault.Unsupported, "%s is a component", text.Relative(e.Options.Root, path)).
			WithHint("Use apply_fix to add or remove one import.")
	}
	return e.Engine.OrganizeImports(ctx, plan, path)
}

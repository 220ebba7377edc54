package cpp

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// An info is what the parse of one file says of a name.
type info struct {
	Name, ContainerName string
	// USR is the compiler's own name for the symbol, which is the same in every file.
	USR              string
	DeclarationRange *lsp.Location
}

// symbolInfo is clangd's extension.
const symbolInfo lsp.Request[lsp.PositionParams, []info] = "textDocument/symbolInfo"

// define avoids textDocument/definition, which mixes in places from files as they once were, and guesses by spelling.
func define(ctx context.Context, e *generic.Engine, path string, at lsp.PositionParams) (locations lsp.Locations, _ error) {
	infos, err := symbolInfo.Try(ctx, e.OnFile(path), at)
	for _, i := range infos {
		if strings.Contains(i.USR, "@macro@") {
			return lsp.Declaration.Send(ctx, e.OnFile(path), at)
		}
		if i.DeclarationRange != nil {
			locations = append(locations, *i.DeclarationRange)
		}
	}
	return locations, err
}

var (
	plain        = regexp.MustCompile(`^~?[\pL_$][\pL\pN_$]*`)
	operatorName = regexp.MustCompile(`\boperator\b\s*(.+)`)
	// internal matches the compiler's name for what other files cannot link to.
	internal  = regexp.MustCompile(`^c:[^@]|^c:@F@main\b`)
	anonymous = regexp.MustCompile(`\((anonymous|unnamed)[^)]*\)(::)?`)
	usingName = regexp.MustCompile(`^using\s[^=;]*;`)
	typedef   = regexp.MustCompile(`^(typedef|using|type alias)`)
)

// identify gives a declaration the name that the compiler has for it.
func identify(ctx context.Context, e *generic.Engine, d *generic.Declaration) error {
	if d.Given.Detail == macroDetail {
		// All the definitions of a macro count as one.
		d.ID, d.Handle = d.Name, macroDetail+" "+d.Name
		return nil
	}
	spelled := d.Code.Masked[d.Offset:min(d.Offset+lang.MaxSignature, len(d.Code.Masked))]
	infos, err := symbolInfo.Try(ctx, e.OnFile(d.Path), lsp.At(d.Path, d.Code.Document, d.At))
	d.Name, d.Hidden = plain.FindString(spelled), true
	// A macro's call is listed around what it declares.
	at := slices.IndexFunc(infos, func(i info) bool {
		return !strings.Contains(i.USR, "@macro@") && plain.FindString(i.Name) == d.Name
	})
	if d.Around != nil && d.Around.Hidden {
		d.Depth = d.Around.Depth
	} else if d.Around != nil {
		d.Depth = d.Around.Depth + 1
	}
	d.Member = d.Member && d.Around.Kind.IsType()
	if at < 0 || d.Name == "" || usingName.MatchString(d.Code.Masked[d.Code.ByteOffset(d.Extent.Start):]) {
		d.Name = ""
		if !d.Kind.IsType() {
			d.Kind = lang.Package
		}
		return err
	}
	found, written := infos[at], d.Name
	d.Kind = kindOf(d)
	if operator := operatorName.FindStringSubmatch(found.Name); operator != nil {
		written = "operator[" + operator[1] + "]"
	}
	if d.Kind.IsCallable() {
		written += parameters(d.Given.Detail)
	}
	d.ID = written
	if scope := strings.TrimSuffix(anonymous.ReplaceAllString(found.ContainerName, ""), "::"); scope != "" {
		d.ID = scope + "::" + written
	}
	// The compiler tells files apart by their base names only.
	d.Handle = found.USR
	if internal.MatchString(found.USR) && slices.Contains(units, filepath.Ext(d.Path)) {
		d.ID = filepath.ToSlash(text.Relative(e.Options.Root, d.Path)) + "#" + d.ID
		d.Handle = d.Path + found.USR
	}
	d.Hidden = d.Around != nil && d.Around.Kind.IsCallable()
	if d.Hidden {
		d.ID = ""
	}
	return nil
}

// kindOf restores the kinds that clangd gives more exactly than the generic engine keeps them.
func kindOf(d *generic.Declaration) lang.Kind {
	switch kind := d.Given.Kind; {
	case typedef.MatchString(d.Given.Detail):
		return lang.Type
	case d.Kind == lang.Class && (d.Given.Detail == "struct" || d.Given.Detail == "union"):
		return lang.Struct
	case kind == lsp.SymbolConstructor && !strings.HasPrefix(d.Name, "~"):
		return lang.Constructor
	case kind == lsp.SymbolMethod:
		return lang.Method
	case kind == lsp.SymbolFunction:
		return lang.Function
	case kind == lsp.SymbolVariable && !d.Member:
		return lang.Variable
	case d.Kind == lang.Enum && d.Around != nil && d.Around.Kind == lang.Enum:
		return lang.Constant
	default:
		return d.Kind
	}
}

// parameters returns the list in parentheses of a function's type, without spaces
// around signs. One that holds another list is left out, as no name can spell it.
func parameters(detail string) string {
	if strings.Count(detail, "(") != 1 {
		return ""
	}
	_, list, _ := strings.Cut(detail, "(")
	list, _, _ = strings.Cut(list, ")")
	return strings.NewReplacer(" &", "&", " *", "*", ", ", ",", "(void)", "()").Replace("(" + list + ")")
}

// SymbolsAt also returns the declarations that the file does not see, such as the one with the body.
func (e *engine) SymbolsAt(ctx context.Context, path string, at text.Position) ([]lang.Symbol, error) {
	meant, err := e.Engine.SymbolsAt(ctx, path, at)
	var all []lang.Symbol
	for _, symbol := range meant {
		more, err := e.Redeclarations(ctx, symbol)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, err
}

// References names what the language calls without spelling it.
func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	references, gaps, err := e.Engine.References(ctx, symbol, libraries)
	if symbol.Kind == lang.Constructor || symbol.Name == "operator" || strings.HasPrefix(symbol.Name, "~") ||
		symbol.Kind == lang.Method && (symbol.Name == "begin" || symbol.Name == "end") {
		gaps = append(gaps, lang.Gap{
			Path: symbol.Path, Reason: "C++ also calls " + symbol.ID + " implicitly, and those calls are not found",
		})
	}
	return references, gaps, err
}

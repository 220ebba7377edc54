package code

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

const (
	maxCandidates = 50
	// maxUses limits how many uses of a name are resolved to find what it refers to in a file.
	maxUses = 20
)

// Target is how a call names a symbol: by name, by position, or by both.
type Target struct {
	Symbol, Path string
	Line, Column int
	// typesFirst lets a type win over other symbols of its name.
	typesFirst bool
}

var positionName = regexp.MustCompile(`^(.+\.\w+):(\d+):(\d+)$`)

// Normalized converts a symbol that is written as a position into a path, line and column.
func (t Target) Normalized() Target {
	parts := positionName.FindStringSubmatch(t.Symbol)
	if parts == nil {
		return t
	}
	line, _ := strconv.Atoi(parts[2]) // A number too large is out of range later.
	column, _ := strconv.Atoi(parts[3])
	return Target{Path: parts[1], Line: line, Column: column, typesFirst: t.typesFirst}
}

// NameOf returns the name of a symbol in results. A symbol with no qualified name, such as a local variable, is
// identified by its position.
func NameOf(root string, symbol lang.Symbol) string {
	if symbol.ID != "" {
		return symbol.ID
	}
	return fmt.Sprintf("%s:%d:%d", text.Relative(root, symbol.Path), symbol.At.Line, symbol.At.Column)
}

// OverloadSetName returns a symbol's name without its parameter list, which all its overloads share.
func OverloadSetName(root string, symbol lang.Symbol) string {
	return withoutParameters(NameOf(root, symbol))
}

// withoutParameters leaves alone the parentheses in a qualifier that is a path.
func withoutParameters(name string) string {
	base, _, found := strings.Cut(name, "(")
	if found && strings.HasSuffix(name, ")") {
		return base
	}
	return name
}

// resolved is the symbols that a target means: one, or overloads, or the
// declarations of one name for several platforms.
type resolved struct {
	snapshot *workspace.Snapshot
	symbols  []lang.Symbol
}

// resolve finds the symbols for a target, and narrows the answer's dependencies to their names. A caller that
// looks up other names must add them.
func resolve(ctx context.Context, view *workspace.View, target Target, completeness *Completeness) (resolved, error) {
	view.DependsOn(trimPrivatePrefix(lang.ParseName(target.Normalized().Symbol).Last()))
	resolution, err := lookUp(ctx, view, target, completeness)
	dependOn(view, resolution.symbols...)
	return resolution, err
}

func dependOn(view *workspace.View, symbols ...lang.Symbol) {
	for _, symbol := range symbols {
		view.DependsOn(trimPrivatePrefix(symbol.Name))
	}
}

func lookUp(ctx context.Context, view *workspace.View, target Target, completeness *Completeness) (resolved, error) {
	const forms = "Pass `symbol`, or `path` and `line` with `column` or the `symbol` on that line."
	target = target.Normalized()
	name := lang.ParseName(target.Symbol)
	switch {
	case target.Path == "" && (target.Line != 0 || target.Column != 0):
		return resolved{}, fault.New(fault.InvalidArgument, "a position needs a `path`").WithHint(forms)
	case target.Column != 0 && target.Line == 0:
		return resolved{}, fault.New(fault.InvalidArgument, "`column` needs a `line`").WithHint(forms)
	case name.Last() == "" && target.Column == 0:
		return resolved{}, fault.New(fault.InvalidArgument, "no symbol was specified").WithHint(forms)
	case target.Path == "":
		return byName(ctx, view, target, "", completeness)
	}
	file, err := view.Project.File(target.Path)
	if err != nil {
		return resolved{}, err
	}
	if info, err := os.Stat(file.Path); err == nil && info.IsDir() && target.Line == 0 {
		return byName(ctx, view, target, file.Path, completeness)
	}
	snapshot, err := open(ctx, view, file)
	if err != nil {
		return resolved{}, err
	}
	symbols, err := workspace.CachedQuery(
		ctx,
		snapshot,
		workspace.KeyOf("target", file.Path, target),
		func(ctx context.Context, engine lang.Engine) ([]lang.Symbol, error) {
			return inFile(ctx, engine, view.Project.Root, file.Path, target)
		},
	)
	if err != nil {
		return resolved{}, err
	}
	if len(symbols) == 0 {
		return resolved{}, notFound(
			ctx,
			[]*workspace.Snapshot{snapshot},
			name,
			nil,
			"nothing named %q is declared or used in %s",
			target.Symbol,
			target.Path,
		)
	}
	return choose(view, target, []resolved{{snapshot, symbols}}, completeness)
}

// open returns the engine for a file that a call names.
func open(ctx context.Context, view *workspace.View, file workspace.File) (*workspace.Snapshot, error) {
	if info, err := os.Stat(file.Path); !file.Library && (err != nil || info.IsDir()) {
		_, err := text.ReadFile(file.Path, "") // Open has the right error for each cause.
		return nil, err
	}
	if file.Language == nil {
		return nil, fault.New(fault.Unsupported,
			"%s is not in a supported language", text.Relative(view.Project.Root, file.Path)).
			WithHint("Use get_source to read it.")
	}
	return view.Open(ctx, file.Language)
}

func inFile(ctx context.Context, engine lang.Engine, root, path string, target Target) ([]lang.Symbol, error) {
	name := lang.ParseName(target.Symbol)
	if target.Line == 0 {
		outline, _, err := engine.Outline(ctx, path)
		declared := fitting(outline, target.Symbol)
		if len(declared) > 0 || err != nil {
			return declared, err
		}
	}
	source, err := engine.Source(ctx, path)
	if err != nil {
		return nil, err
	}
	if source.Document == nil {
		return nil, fault.New(fault.Unsupported, "%s has no source, so positions cannot be used", path).
			WithHint("Pass the qualified name as `symbol`.")
	}
	places, err := placesOf(source.Document, target)
	if err != nil {
		return nil, err
	}
	var symbols []lang.Symbol
	for _, at := range places {
		resolution, err := engine.SymbolsAt(ctx, path, at)
		if err != nil {
			return nil, err
		}
		symbols = append(symbols, resolution...)
	}
	// The position decides; the name only chooses among several on a line.
	chosen := fitting(symbols, target.Symbol)
	if target.Column == 0 && (len(name.Segments) > 1 || name.Parameters != nil) {
		symbols = chosen
	}
	if len(symbols) == 0 && target.Line != 0 {
		word, _ := source.Document.WordAt(places[0])
		return nil, fault.New(fault.NotFound,
			"%q at %s:%d refers to no symbol", cmp.Or(target.Symbol, word), text.Relative(root, path), target.Line).
			WithHint("It may be a keyword, a comment, or a name that does not compile (see get_problems). The line is: %s",
				source.Document.Excerpt(places[0]))
	}
	return symbols, nil
}

// placesOf returns the starts of the identifiers that a target may mean.
func placesOf(document *text.Document, target Target) ([]text.Position, error) {
	word := lang.ParseName(target.Symbol).Last()
	// A dollar sign may be part of the name, or may stand between nested classes.
	words := text.Words(withoutParameters(target.Symbol))
	if len(words) > 0 {
		lastWord := words[len(words)-1]
		if strings.Contains(lastWord, "$") && text.WordOffsets(document.Text, lastWord) != nil {
			word = lastWord
		}
	}
	if target.Line == 0 {
		var places []text.Position
		for _, offset := range text.WordOffsets(document.Text, word) {
			places = append(places, document.AtByte(offset))
		}
		return places[:min(len(places), maxUses)], nil
	}
	if target.Line > document.LineCount() {
		return nil, noSuchLine(target.Path, document, target.Line)
	}
	at := text.Position{Line: target.Line, Column: target.Column}
	places := document.FindWord(target.Line, word)
	lacks := fmt.Sprintf("%q is not", word)
	if target.Column != 0 {
		there, start := document.WordAt(at)
		places = nil
		lacks = fmt.Sprintf("there is no identifier at column %d", target.Column)
		if there != "" && target.Column <= len([]rune(document.Line(at.Line)))+1 {
			places = []text.Position{start}
		}
	}
	if len(places) == 0 {
		return nil, fault.New(fault.NotFound, "%s on line %d of %s", lacks, target.Line, target.Path).
			WithHint("Lines and columns start at 1. The line is: %s", document.Excerpt(at))
	}
	return places, nil
}

func noSuchLine(path string, document *text.Document, line int) error {
	return fault.New(fault.InvalidArgument, "%s has %d lines, so there is no line %d", path, document.LineCount(), line).
		WithHint("The file may have changed. Call get_outline for current line numbers.")
}

// fitting returns the symbols that best match a written name.
func fitting(symbols []lang.Symbol, written string) []lang.Symbol {
	best := 1
	chosen := []lang.Symbol(nil)
	for _, symbol := range symbols {
		score := fitOf(symbol, written)
		if score > best {
			best = score
			chosen = []lang.Symbol{symbol}
		} else if score == best {
			chosen = append(chosen, symbol)
		}
	}
	return chosen
}

// exactFit is the score of a name spelled exactly as in results.
const exactFit = int(lang.WholeFit) + 1

func fitOf(symbol lang.Symbol, written string) int {
	if written != "" && (symbol.ID == written || withoutParameters(symbol.ID) == written) {
		return exactFit
	}
	return int(lang.ParseName(written).Fit(symbol))
}

// byName looks in the project, and then in its libraries. within narrows that to a folder.
func byName(ctx context.Context, view *workspace.View, target Target, within string, completeness *Completeness) (resolved, error) {
	written := target.Symbol
	name := lang.ParseName(written)
	if within == view.Project.Root {
		within = ""
	}
	languages := view.Languages()
	if within != "" {
		languages = view.LanguagesWith(func(path string) bool { return text.Within(within, path) })
	}
	declared, err := queryAll(
		ctx,
		view,
		languages,
		func(ctx context.Context, snapshot *workspace.Snapshot) (partialList[lang.Symbol], error) {
			return workspace.Query(
				ctx,
				snapshot,
				workspace.KeyOf("declared", name.Last()),
				func(ctx context.Context, engine lang.Engine) (partialList[lang.Symbol], error) {
					return withGaps(engine.Declarations(ctx, []string{name.Last()}, false))
				},
			)
		},
	)
	if err != nil {
		return resolved{}, err
	}
	var all []resolved
	var snapshots []*workspace.Snapshot
	var gaps []lang.Gap
	var failure error
	best := 0
	for _, r := range declared {
		if r.err != nil {
			failure = r.err
			gaps = append(gaps, r.gap(view))
			continue
		}
		symbols := slices.DeleteFunc(slices.Clone(r.value.items), func(symbol lang.Symbol) bool {
			return within != "" && !text.Within(within, symbol.Path)
		})
		for _, symbol := range symbols {
			best = max(best, fitOf(symbol, written))
		}
		all = append(all, resolved{r.snapshot, symbols})
		snapshots = append(snapshots, r.snapshot)
		gaps = append(gaps, r.value.gaps...)
	}
	// An exact match in a library beats a suffix match in the project.
	whole := best > 0
	if within == "" && best != exactFit && (!whole || len(name.Segments) > 1) {
		for i, r := range all {
			symbols, err := workspace.Query(
				ctx,
				r.snapshot,
				workspace.KeyOf("library", whole, written),
				func(ctx context.Context, engine lang.Engine) ([]lang.Symbol, error) {
					return engine.LibrarySymbols(ctx, name, whole)
				},
			)
			if err != nil {
				return resolved{}, err
			}
			for _, symbol := range symbols {
				fit := fitOf(symbol, written)
				if !whole || fit == exactFit {
					best = max(best, fit)
					all[i].symbols = append(all[i].symbols, symbol)
				}
			}
		}
	}
	if best == 0 {
		if failure != nil {
			return resolved{}, failure
		}
		gaps = slices.Concat(gaps, view.UnsupportedLanguageGaps(nil, anyPath), view.IgnoredLanguages(), view.ClaimedLanguages())
		return resolved{}, notFound(ctx, snapshots, name, gaps, "no symbol is named %q", written)
	}
	for i := range all {
		all[i].symbols = slices.DeleteFunc(all[i].symbols, func(symbol lang.Symbol) bool { return fitOf(symbol, written) != best })
	}
	if best != exactFit {
		completeness.add(gaps...) // These gaps could hide another match.
	}
	return choose(view, target, all, completeness)
}

// choose returns the one overload set among the candidates.
func choose(view *workspace.View, target Target, candidates []resolved, completeness *Completeness) (resolved, error) {
	root := view.Project.Root
	isType := func(symbol lang.Symbol) bool { return symbol.Kind.IsType() }
	onlyTypes := target.typesFirst &&
		slices.ContainsFunc(candidates, func(r resolved) bool { return slices.ContainsFunc(r.symbols, isType) })
	var chosen resolved
	var names []string
	overloadSets := map[string]bool{}
	for _, candidate := range candidates {
		symbols := slices.SortedFunc(slices.Values(candidate.symbols), compareSymbols)
		symbols = slices.CompactFunc(symbols, func(a, b lang.Symbol) bool { return compareSymbols(a, b) == 0 })
		symbols = slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return onlyTypes && !isType(symbol) })
		for _, symbol := range symbols {
			overloadSets[candidate.snapshot.Language.Name+" "+OverloadSetName(root, symbol)] = true
			chosen = resolved{candidate.snapshot, symbols}
			name := NameOf(root, symbol)
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(overloadSets) > 1 {
		return resolved{}, fault.New(fault.Ambiguous,
			"%s matches %d symbols", cmp.Or(target.Symbol, "the position"), len(names)).
			WithHint("Pass one of the candidates as `symbol`, or narrow the name with `path`.").
			WithCandidates(names[:min(len(names), maxCandidates)])
	}
	// Only a method can be selected by a parameter list, so the bare name means the field.
	others := slices.DeleteFunc(slices.Clone(chosen.symbols), func(symbol lang.Symbol) bool {
		return strings.HasSuffix(symbol.ID, ")")
	})
	if len(others) > 0 && len(others) < len(chosen.symbols) {
		chosen.symbols = others
		methods := slices.DeleteFunc(names, func(name string) bool { return name == others[0].ID })
		completeness.Hint = fmt.Sprintf(
			"This result is for the %s. For a method of that name, pass %s.", others[0].Kind, strings.Join(methods, " or "),
		)
	}
	return chosen, nil
}

func compareSymbols(a, b lang.Symbol) int {
	// The order of a library's stub and its source must not depend on where each is installed.
	order := strings.Compare(filepath.Ext(a.Path), filepath.Ext(b.Path))
	if order != 0 && a.Library && b.Library {
		return order
	}
	return cmp.Or(
		rank(a.Library, a.Test)-rank(b.Library, b.Test),
		strings.Compare(a.Path, b.Path),
		a.At.Compare(b.At),
		strings.Compare(a.ID, b.ID),
	)
}

// describe fills in the details of symbols that come from one engine.
func describe(
	ctx context.Context,
	snapshot *workspace.Snapshot,
	symbols []lang.Symbol,
	documentation bool,
) ([]lang.Symbol, error) {
	return workspace.Query(
		ctx,
		snapshot,
		workspace.KeyOf("describe", documentation, keyOf(symbols...)),
		func(ctx context.Context, engine lang.Engine) ([]lang.Symbol, error) {
			return engine.Describe(ctx, symbols, documentation)
		},
	)
}

// keyOf identifies symbols in a query's cache key.
func keyOf(symbols ...lang.Symbol) string {
	var key strings.Builder
	for _, symbol := range symbols {
		fmt.Fprintf(&key, " %q %q %v", symbol.Handle, symbol.Path, symbol.At)
	}
	return key.String()
}

package java

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/kotlin"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

func isKotlinUse(use lang.Reference) bool { return kotlin.IsSource(use.Path) }

// javaPart returns an override group without what is in Kotlin.
func javaPart(renaming lang.Renaming) lang.Renaming {
	renaming.Symbols = slices.DeleteFunc(slices.Clone(renaming.Symbols), kotlin.IsOwn)
	renaming.Uses = slices.DeleteFunc(slices.Clone(renaming.Uses), isKotlinUse)
	return renaming
}

func (m mixed) Rename(ctx context.Context, plan *edit.Plan, renamings []lang.Renaming) error {
	if !m.hasKotlin() {
		return m.engine.Rename(ctx, plan, renamings)
	}
	state := m.kotlin.State()
	edits := state.NewEdits()
	v := m.newEditBuilder(plan)
	var ofJava []lang.Renaming
	for _, renaming := range renamings {
		if err := v.refuseGeneratedKotlin(renaming.Symbols); err != nil {
			return err
		}
		if err := edits.Rename(ctx, renaming); err != nil {
			return err
		}
		part := javaPart(renaming)
		part.Replacements = nil
		if len(part.Symbols) > 0 {
			ofJava = append(ofJava, part)
		} else if err := v.respellKotlinName(ctx, renaming.Symbols[0], part); err != nil {
			return err
		}
	}
	if err := edits.AddTo(plan, v.spans); err != nil {
		return err
	}
	for _, renaming := range renamings {
		if err := renaming.AddReplacements(plan, v.spans); err != nil {
			return err
		}
	}
	if err := v.renameAll(ctx, ofJava); err != nil {
		return err
	}
	if first := renamings[0].Symbols[0]; state.IsNamedAfter(first) {
		return plan.Move(first.Path, filepath.Join(filepath.Dir(first.Path), renamings[0].NewName+kotlin.Extension))
	}
	return nil
}

func (v *editBuilder) refuseGeneratedKotlin(symbols []lang.Symbol) error {
	for _, symbol := range symbols {
		if kotlin.IsOwn(symbol) && symbol.Generated {
			return fault.New(fault.Unsupported, "the compiler or the build generates %s", symbol.Name).
				WithHint("Change what it is generated from. A file's class follows move_file.")
		}
	}
	return nil
}

// respellKotlinName renames the uses in Java of a Kotlin declaration, and of its accessors. A name from @JvmName stays.
func (v *editBuilder) respellKotlinName(ctx context.Context, symbol lang.Symbol, renaming lang.Renaming) error {
	names := map[string]string{symbol.Name: renaming.NewName}
	if symbol.Kind.HoldsValue() {
		getter, setter := kotlin.Accessors(symbol.Name)
		nextGetter, nextSetter := kotlin.Accessors(renaming.NewName)
		names[getter] = nextGetter
		names[setter] = nextSetter
	}
	for _, use := range renaming.Uses {
		if use.Generated {
			continue
		}
		document, _, err := v.read(ctx, use.Path)
		if err != nil {
			return err
		}
		if word, start := document.WordAt(use.At); start == use.At && names[word] != "" {
			offset := document.ByteOffset(start)
			v.spans[use.Path] = append(v.spans[use.Path], edit.Span{Start: offset, End: offset + len(word), Text: names[word]})
		}
	}
	return nil
}

func (m mixed) Delete(ctx context.Context, plan *edit.Plan, symbols []lang.Symbol) error {
	if kotlin.IsOwn(symbols[0]) {
		return m.kotlin.State().Delete(ctx, plan, symbols)
	}
	return m.engine.Delete(ctx, plan, symbols)
}

func (m mixed) DeletionEffect(ctx context.Context, symbol lang.Symbol) (string, error) {
	if kotlin.IsOwn(symbol) {
		return m.kotlin.State().DeletionEffect(symbol), nil
	}
	return m.engine.DeletionEffect(ctx, symbol)
}

func (m mixed) Format(ctx context.Context, plan *edit.Plan, path string) error {
	if !kotlin.IsSource(path) {
		return m.engine.Format(ctx, plan, path)
	}
	document, err := plan.Read(path)
	if err != nil {
		return err
	}
	var settings []byte
	for _, file := range m.current.Load().paths {
		isAbove := text.Within(filepath.Dir(file), path) || filepath.Ext(file) == ".toml"
		if build.IsFile(file) && isAbove {
			content, _ := os.ReadFile(file) // What cannot be read is a problem of the build.
			settings = append(settings, content...)
		}
	}
	formatted, err := m.kotlin.State().Format(ctx, path, document.Text, string(settings))
	if err != nil {
		return err
	}
	return plan.Rewrite(path, formatted)
}

func (m mixed) OrganizeImports(ctx context.Context, plan *edit.Plan, path string) (lang.Imports, error) {
	if !kotlin.IsSource(path) {
		return m.engine.OrganizeImports(ctx, plan, path)
	}
	edits := m.kotlin.State().NewEdits()
	imports, err := edits.OrganizeImports(ctx, path, func(ctx context.Context, name string) ([]string, error) {
		return m.importCandidates(ctx, path, name)
	})
	if err != nil {
		return imports, err
	}
	return imports, edits.Commit(plan)
}

// importCandidates ranks the project's top-level declarations and the libraries' types as for Java, with Kotlin's own first.
func (m mixed) importCandidates(ctx context.Context, path, name string) (candidates []string, err error) {
	state := m.kotlin.State()
	symbols, _, err := m.Declarations(ctx, []string{name}, true)
	ranks := map[string]int{}
	for _, symbol := range symbols {
		qualified, _, _ := strings.Cut(symbol.ID, "(")
		if symbol.Name != name || strings.Contains(qualified, "#") || !strings.Contains(qualified, ".") ||
			slices.Contains(strings.Fields(symbol.Signature), "private") {
			continue
		}
		isForJVM := strings.HasPrefix(qualified, "java.") || strings.HasPrefix(qualified, "javax.") ||
			!symbol.Library && !state.IsCommon(symbol.Path)
		if isForJVM && state.IsCommon(path) || state.Excluded(symbol.Path) != "" {
			continue
		}
		switch {
		case !symbol.Library:
			ranks[qualified] = -2
		case strings.HasPrefix(qualified, "kotlin."):
			ranks[qualified] = -1
		default:
			ranks[qualified] = packageRank(qualified)
		}
		candidates = append(candidates, qualified)
	}
	slices.Sort(candidates)
	slices.SortStableFunc(candidates, func(a, b string) int { return ranks[a] - ranks[b] })
	slices.SortStableFunc(candidates, func(a, b string) int { return state.ImportCount(b) - state.ImportCount(a) })
	return slices.Compact(candidates), err
}

func (m mixed) Fixes(ctx context.Context, path string, line int) ([]lang.Fix, error) {
	if kotlin.IsSource(path) {
		return nil, fault.New(fault.Unsupported, "Kotlin has no quick fixes").WithHint("For a missing import, call organize_imports.")
	}
	return m.engine.Fixes(ctx, path, line)
}

func refuseKotlin(tool string, symbol lang.Symbol, uses []lang.Reference, destination string) error {
	if kotlin.IsOwn(symbol) || slices.ContainsFunc(uses, isKotlinUse) || kotlin.IsSource(destination) {
		return fault.New(fault.Unsupported, "%s does not change Kotlin, which declares or uses %s", tool, symbol.Name).
			WithHint("No files were changed. Make the edit by hand, and call review_changes.")
	}
	return nil
}

func (m mixed) Inline(ctx context.Context, plan *edit.Plan, inlining lang.Inlining) error {
	if err := refuseKotlin("inline", inlining.Symbol, inlining.Uses, ""); err != nil {
		return err
	}
	return m.engine.Inline(ctx, plan, inlining)
}

func (m mixed) MoveSymbol(ctx context.Context, plan *edit.Plan, move lang.SymbolMove) error {
	if err := refuseKotlin("move_symbol", move.Symbol, move.Uses, move.Destination); err != nil {
		return err
	}
	return m.engine.MoveSymbol(ctx, plan, move)
}

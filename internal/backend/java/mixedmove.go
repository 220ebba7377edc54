package java

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// Move has each language follow the files of both.
func (m mixed) Move(ctx context.Context, plan *edit.Plan, from, to string) ([]lang.Gap, error) {
	if !m.hasKotlin() {
		return m.engine.Move(ctx, plan, from, to)
	}
	v := m.newEditBuilder(plan)
	moves, err := m.relocations(ctx, v, from, to)
	if err != nil {
		return nil, err
	}
	tops := map[string][]lang.Symbol{}
	for _, move := range moves {
		for _, name := range []string{move.From, move.To} {
			if tops[name] == nil && err == nil {
				tops[name], err = m.topsOf(ctx, name)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	edits := m.kotlin.State().NewEdits()
	gaps, err := edits.Relocate(ctx, moves, func(name string) []lang.Symbol { return tops[name] })
	if err == nil {
		err = edits.Commit(plan)
	}
	if err != nil {
		return nil, err
	}
	more, err := v.move(ctx, from, to, m.stubMoves(moves, from, to))
	return m.gapsOutsideStubs(gaps, more), err
}

// relocations returns the files of both languages whose package or class changes with a move.
func (m mixed) relocations(ctx context.Context, v *editBuilder, from, to string) (moves []kotlin.Relocation, err error) {
	state := m.kotlin.State()
	for _, source := range state.Sources() {
		destination := to + strings.TrimPrefix(source.Path, from)
		if !text.Within(from, source.Path) || !kotlin.IsSource(destination) {
			continue
		}
		symbols, err := m.topLevel(ctx, source.Path)
		if err != nil {
			return nil, err
		}
		move := kotlin.Relocation{Path: source.Path, Symbols: symbols}
		move.From, _ = state.JavaNames(source.Path)
		move.To = state.PackageAt(source.Path, v.kotlinRootOf(source.Path), destination, v.kotlinRootOf(destination))
		moves = append(moves, move)
	}
	for _, f := range v.sources(func(f *file) bool { return text.Within(from, f.path) && isSource(to+f.path[len(from):]) }) {
		outlines, err := v.outlines(ctx, []*file{f})
		if err != nil {
			return nil, err
		}
		own, err := v.moveOf(f, outlines[f], from, to)
		if err != nil {
			return nil, err
		}
		if own != nil {
			symbols := slices.DeleteFunc(slices.Clone(outlines[f].symbols), func(symbol lang.Symbol) bool { return symbol.Depth > 0 })
			moves = append(moves, kotlin.Relocation{Path: f.path, From: own.From, To: own.To, Symbols: symbols, Renamed: own.Types})
		}
	}
	return moves, nil
}

// kotlinRootOf returns the innermost folder of Kotlin's sources around a path, which need not exist, or "".
func (l *layout) kotlinRootOf(path string) (root string) {
	for _, unit := range l.units {
		for _, dir := range unit.KotlinDirs() {
			if text.Within(dir, path) && len(dir) > len(root) {
				root = dir
			}
		}
	}
	return root
}

func (m mixed) topLevel(ctx context.Context, path string) ([]lang.Symbol, error) {
	symbols, _, err := m.Outline(ctx, path)
	return slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return symbol.Depth > 0 }), err
}

// topsOf returns the top-level declarations of a package, in both languages.
func (m mixed) topsOf(ctx context.Context, packageName string) (symbols []lang.Symbol, err error) {
	var paths []string
	s := m.current.Load()
	for _, f := range s.Sorted {
		if f.packageName == packageName && !m.isStub(f.path) && len(s.places[f.path].copies) > 0 {
			paths = append(paths, f.path)
		}
	}
	state := m.kotlin.State()
	for _, source := range state.Sources() {
		if name, facade := state.JavaNames(source.Path); name == packageName && facade != "" {
			paths = append(paths, source.Path)
		}
	}
	for _, path := range paths {
		own, err := m.topLevel(ctx, path)
		if err != nil {
			return nil, err
		}
		symbols = append(symbols, own...)
	}
	return symbols, nil
}

// stubMoves says what becomes of the stubs of the Kotlin files that move, so that Java follows them as it does its own.
func (m mixed) stubMoves(moves []kotlin.Relocation, from, to string) map[string]move {
	stubs := map[string]move{}
	for path, stub := range *m.stubs.Load() {
		at := slices.IndexFunc(moves, func(move kotlin.Relocation) bool { return move.Path == stub.Source })
		if at < 0 {
			continue
		}
		name := stemOf(path)
		next := move{From: moves[at].From, To: moves[at].To, Types: map[string]string{name: name}}
		if name == kotlin.FacadeOf(stub.Source) {
			next.Types[name] = kotlin.FacadeOf(to + strings.TrimPrefix(stub.Source, from))
		}
		if next.From != next.To || next.Types[name] != name {
			stubs[path] = next
		}
	}
	return stubs
}

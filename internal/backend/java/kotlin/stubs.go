package kotlin

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/progress"
	"sextant/internal/text"
)

// A stub is one as Stubs.java writes it.
type stub struct {
	Path, Text string
	Origins    []struct {
		Offset int
		Key    string
	}
}

// Stub is a Java source without bodies that stands for a Kotlin class.
type Stub struct {
	Module string
	// Below is where it lies below a source folder.
	Below, Text string
	// Source is the Kotlin file.
	Source string
	// Origins has the declaration behind each name, by the position of that.
	Origins map[text.Position]lang.Symbol
}

// Stubs returns those of the files whose classes Java can reach: by their names, or through other stubs.
// The gaps are for those that could not be made.
func (s *State) Stubs(ctx context.Context, isNamedInJava func(name string) bool) (stubs []Stub, gaps []lang.Gap, err error) {
	waiting := slices.DeleteFunc(slices.Clone(s.sorted), func(f *file) bool { return !s.HasStubs(f.Path) })
	named := map[string]bool{}
	noArg := map[string]map[string]bool{}
	for _, module := range s.modules {
		noArg[module.Name] = s.noArgNames(module)
	}
	for {
		var wanted []*file
		waiting = slices.DeleteFunc(waiting, func(f *file) bool {
			isWanted := slices.ContainsFunc(f.classNames(), func(name string) bool { return named[name] || isNamedInJava(name) })
			if isWanted {
				wanted = append(wanted, f)
			}
			return isWanted
		})
		if wanted == nil {
			return stubs, append(gaps, s.unreadGaps()...), nil
		}
		for _, f := range wanted {
			own, err := s.stubsOf(ctx, f)
			if isFailure(err) {
				gaps = append(gaps, lang.Gap{Path: f.Path, Reason: "Java cannot see the file: " + reasonOf(err)})
			} else if err != nil {
				return nil, nil, err
			}
			for _, next := range own {
				for _, word := range text.Words(next.Text) {
					named[word] = true
				}
				if !slices.ContainsFunc(stubs, func(other Stub) bool { return other.Module == f.Module && other.Below == next.Path }) {
					placed := s.placed(f, next)
					placed.Text = withNoArgConstructors(placed.Text, noArg[f.Module])
					stubs = append(stubs, placed)
				}
			}
		}
	}
}

func (s *State) unreadGaps() []lang.Gap {
	if s.failure == nil {
		return nil
	}
	return []lang.Gap{{Path: s.model.Root, Reason: "Java cannot see Kotlin, so names may not resolve: " + reasonOf(s.failure), Local: true}}
}

func (f *file) classNames() []string {
	o := f.outline.Load()
	names := []string{o.Facade}
	for _, d := range o.Declarations {
		if d.Depth == 0 && d.Kind.IsType() {
			names = append(names, d.Name)
		}
	}
	return names
}

// stubsOf keeps no stub of a class that several files make, since it has the offsets of the others.
func (s *State) stubsOf(ctx context.Context, f *file) ([]stub, error) {
	if stubs, found := s.model.stubs.Get(s.keyFor(f)); found {
		return stubs, nil
	}
	progress.Report(ctx, "reading %s for Java", filepath.Base(f.Path))
	var replies [][]stub
	if err := s.ask(ctx, "stubs", lsp.Object{"files": []string{f.copy}}, &replies); err != nil {
		return nil, err
	}
	if !f.words.Has("JvmMultifileClass") {
		s.model.stubs.Add(s.keyFor(f), replies[0])
	}
	return replies[0], nil
}

// placed leaves out an origin in another class's file, such as that of an inherited or delegated method.
func (s *State) placed(f *file, written stub) Stub {
	placed := Stub{Module: f.Module, Below: written.Path, Text: written.Text, Source: f.Path, Origins: map[text.Position]lang.Symbol{}}
	document := text.NewDocument(written.Text)
	for _, origin := range written.Origins {
		colon := strings.LastIndexByte(origin.Key, ':')
		home := s.copies[origin.Key[:colon]]
		offset, _ := strconv.Atoi(origin.Key[colon+1:]) // The helper wrote a number.
		if home == nil || home != f && !f.words.Has("JvmMultifileClass") || home.outline.Load() == nil {
			continue
		}
		for _, d := range home.outline.Load().Declarations {
			if d.Offset == offset {
				placed.Origins[document.AtUTF16(origin.Offset)] = home.symbol(d)
			}
		}
	}
	return placed
}

// HasStubs reports whether a Kotlin file gets stubs when Java can reach it.
func (s *State) HasStubs(path string) bool {
	f := s.files[path]
	return f != nil && s.Excluded(path) == "" && s.moduleOf(f).BuildFile != "" && f.outline.Load() != nil
}

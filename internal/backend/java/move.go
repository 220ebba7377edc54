package java

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A move is a source that gets another package or name, as Moves.java reads it.
type move struct {
	File string `json:"file"`
	From string `json:"from"`
	To   string `json:"to"`
	// Types gives the new name of each of its top-level types.
	Types map[string]string `json:"types"`
}

// Move is ours, since the server's would write to its workspace, and moves no folder.
func (e *engine) Move(ctx context.Context, plan *edit.Plan, from, to string) ([]lang.Gap, error) {
	return e.newEditBuilder(plan).move(ctx, from, to, nil)
}

// move takes along the moves of some stubs, by their paths.
func (v *editBuilder) move(ctx context.Context, from, to string, stubs map[string]move) ([]lang.Gap, error) {
	moved := v.sources(func(f *file) bool { return text.Within(from, f.path) && isSource(to+f.path[len(from):]) })
	outlines, err := v.outlines(ctx, moved)
	if err != nil {
		return nil, err
	}
	var gaps []lang.Gap
	moves := map[*file]move{}
	for _, f := range moved {
		m, err := v.moveOf(f, outlines[f], from, to)
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, v.arrivalGaps(f, from, to)...)
		if m != nil {
			moves[f] = *m
		}
	}
	for path, m := range stubs {
		moves[v.Lookup(path)] = m
	}
	if len(moves) == 0 {
		return gaps, nil
	}
	v.addDerivedMoves(moves)
	packages := v.emptied(moves)
	words, list := map[string]bool{}, []move{}
	for f, m := range moves {
		for old, next := range m.Types {
			words[old], words[next] = true, true
		}
		for _, m.File = range v.places[f.path].copies {
			list = append(list, m)
		}
	}
	for name := range packages {
		words[name[strings.LastIndexByte(name, '.')+1:]] = true
	}
	wanted := slices.Collect(maps.Keys(words))
	affected := v.sources(func(f *file) bool {
		_, isMoved := moves[f]
		return !f.isModuleInfo() && (isMoved || slices.ContainsFunc(wanted, f.mentions))
	})
	c, err := v.among(ctx, affected)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(c.served, func(served string) bool { return v.places[v.pathOf(served)].copies[0] != served })
	var reply struct{ Changes []draft }
	if err := v.propose(ctx, "move", lsp.Object{"moves": list, "packages": packages, "files": files}, &reply); err != nil {
		return nil, err
	}
	for _, served := range files {
		if !slices.ContainsFunc(reply.Changes, func(d draft) bool { return d.File == served }) {
			gaps = append(gaps, lang.Gap{Path: v.pathOf(served), Reason: unreadReason, Local: true})
		}
	}
	if err := v.take(ctx, reply.Changes); err != nil {
		return nil, err
	}
	if err := v.updateDescriptors(list, packages, wanted); err != nil {
		return nil, err
	}
	return append(gaps, c.gaps...), v.commit()
}

// moveOf returns nil for a file whose package and types stay as they are.
func (v *editBuilder) moveOf(f *file, o *outline, from, to string) (*move, error) {
	if from == f.path && v.engine.isGeneratedFile(from) {
		return nil, fault.New(fault.Unsupported, "the build generates %s", v.relative(from)).
			WithHint("Change what it is generated from, and build.")
	}
	if o == nil || f.isModuleInfo() {
		return nil, nil
	}
	path := to + f.path[len(from):]
	m := &move{From: f.packageName, To: v.packageAt(f, from, path), Types: map[string]string{}}
	if m.To != "" && slices.ContainsFunc(strings.Split(m.To, "."), func(part string) bool { return !isName(part) }) {
		return nil, fault.New(fault.InvalidArgument, "%s would be in the package %q, which is not a name in Java", v.relative(path), m.To).
			WithHint("Choose another folder.")
	}
	for _, symbol := range o.symbols {
		if symbol.Depth == 0 {
			m.Types[symbol.Name] = symbol.Name
		}
	}
	if old, next := stemOf(f.path), stemOf(path); m.Types[old] != "" && next != old {
		if !isName(next) {
			return nil, fault.New(fault.InvalidArgument, "the type %s goes by the name of its file, and %q is not a name in Java", old, next).
				WithHint("Choose another.")
		}
		m.Types[old] = next
	} else if m.To == m.From {
		return nil, nil
	}
	return m, nil
}

// impliedRoot returns the folder from which a file's package leads to it, or "".
func (f *file) impliedRoot() string {
	root, matches := strings.CutSuffix(
		filepath.Dir(f.path), filepath.FromSlash(strings.TrimSuffix("/"+strings.ReplaceAll(f.packageName, ".", "/"), "/")),
	)
	if matches {
		return root
	}
	return ""
}

// packageAt returns the package of a file at a new path. Where no build names the source folders, the sources there do.
func (v *editBuilder) packageAt(f *file, from, path string) string {
	own, _ := v.rootOf(f.path)
	if own == "" {
		own = f.impliedRoot()
	}
	if filepath.Dir(path) == filepath.Dir(f.path) || own != "" && text.Within(from, own) {
		return f.packageName
	}
	root, _ := v.rootOf(path)
	if root == "" {
		for _, other := range v.sources(func(*file) bool { return true }) {
			if implied := other.impliedRoot(); len(implied) > len(root) && text.Within(implied, path) {
				root = implied
			}
		}
	}
	if root == "" {
		return f.packageName
	}
	return strings.ReplaceAll(
		strings.Trim(filepath.Dir(path)[len(root):], string(filepath.Separator)), string(filepath.Separator), ".",
	)
}

// arrivalGaps names what the compiler would not say about a file's new place.
func (v *editBuilder) arrivalGaps(f *file, from, to string) []lang.Gap {
	path, charset := to+f.path[len(from):], v.charset(f.path)
	if root, _ := v.rootOf(path); root == "" || strings.EqualFold(v.charset(path), charset) {
		return nil
	}
	document, err := text.ReadFile(f.path, charset)
	if err != nil || !strings.ContainsFunc(document.Text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return nil
	}
	return []lang.Gap{
		{Path: path, Reason: "the file keeps its bytes, and the build declares another encoding for its new place", Local: true},
	}
}

// emptied returns the new name of each package that the moves leave with no source. Tests
// that stay behind do not keep a package of other code.
func (v *editBuilder) emptied(moves map[*file]move) map[string]string {
	packages, ofCode := map[string]string{}, map[string]bool{}
	for f, m := range moves {
		if m.From != m.To && m.From != "" && m.To != "" {
			packages[m.From] = m.To
			ofCode[m.From] = ofCode[m.From] || !v.places[f.path].test
		}
	}
	for _, f := range v.sources(func(f *file) bool { return packages[f.packageName] != "" }) {
		if _, isMoved := moves[f]; !isMoved && (!v.places[f.path].test || !ofCode[f.packageName]) {
			delete(packages, f.packageName)
		}
	}
	return packages
}

var qualifiedName = regexp.MustCompile(
	`(?:\b(exports|opens|module|requires|transitive|to)\s+)?(` + namePattern + `(?:\.` + namePattern + `)*)`,
)

// updateDescriptors works on the text, as the compiler is not given every module-info.java.
func (v *editBuilder) updateDescriptors(moves []move, packages map[string]string, words []string) error {
	for _, f := range v.sources(func(f *file) bool { return f.isModuleInfo() && slices.ContainsFunc(words, f.mentions) }) {
		document, err := v.plan.Read(f.path)
		if err != nil {
			return err
		}
		code := syntax.Java.Mask(document.Text)
		for _, at := range qualifiedName.FindAllStringSubmatchIndex(code, -1) {
			keyword := code[max(at[2], 0):max(at[3], 0)]
			name := code[at[4]:at[5]]
			if next := packages[name]; next != "" && (keyword == "exports" || keyword == "opens") {
				v.spans[f.path] = append(v.spans[f.path], edit.Span{Start: at[4], End: at[5], Text: next})
			}
			for _, m := range moves {
				for old, next := range m.Types {
					old = qualified(m.From, old)
					if keyword == "" && strings.HasPrefix(name+".", old+".") {
						v.spans[f.path] = append(v.spans[f.path], edit.Span{Start: at[4], End: at[4] + len(old), Text: qualified(m.To, next)})
					}
				}
			}
		}
	}
	return nil
}

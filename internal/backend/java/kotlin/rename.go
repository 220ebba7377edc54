package kotlin

import (
	"context"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// Edits are changes to Kotlin files. Their offsets count bytes in the text that the helper has.
type Edits struct {
	state *State
	spans map[*file][]edit.Span
	lists []list
}

// NewEdits returns an empty set.
func (s *State) NewEdits() *Edits { return &Edits{state: s, spans: map[*file][]edit.Span{}} }

func (f *file) byteAt(offset int) int { return f.document.ByteOffset(f.document.AtUTF16(offset)) }

func (e *Edits) add(f *file, start, end int, replacement string) {
	span := edit.Span{Start: start, End: end, Text: replacement}
	for _, other := range e.spans[f] {
		if other == span {
			return
		}
	}
	e.spans[f] = append(e.spans[f], span)
}

// AddTo converts the changes to the line ends of the files. It fails if one has another text by now.
func (e *Edits) AddTo(plan *edit.Plan, spans edit.Spans) error {
	for f, own := range e.spans {
		if f.Generated {
			continue
		}
		document, err := plan.Read(f.Path)
		if err != nil {
			return err
		}
		if lineEnds.Replace(document.Text) != f.document.Text {
			return fault.New(fault.Conflict, "%s changed while the edit was computed", text.Relative(e.state.model.Root, f.Path)).
				WithHint("Nothing was written. Call again.")
		}
		for _, span := range own {
			span.Start = document.ByteOffset(f.document.AtByte(span.Start))
			span.End = document.ByteOffset(f.document.AtByte(span.End))
			spans[f.Path] = append(spans[f.Path], span)
		}
	}
	return nil
}

// Commit adds the changes to a plan.
func (e *Edits) Commit(plan *edit.Plan) error {
	spans := edit.Spans{}
	if err := e.AddTo(plan, spans); err != nil {
		return err
	}
	return plan.EditAll(spans)
}

// Rename gives the uses in Kotlin of an override group, of either language, the new name.
func (e *Edits) Rename(ctx context.Context, renaming lang.Renaming) error {
	old := renaming.Symbols[0].Name
	if old == renaming.NewName {
		return nil
	}
	symbols, err := e.state.WithCounterparts(ctx, renaming.Symbols...)
	if err != nil {
		return err
	}
	uses, _, err := e.state.uses(ctx, Search{Symbols: symbols})
	for _, symbol := range symbols {
		if f := e.state.files[symbol.Path]; f != nil && IsSource(f.Path) {
			uses = append(uses, use{file: f, Offset: f.document.UTF16Offset(symbol.At), Access: lang.Declaration})
		}
	}
	for _, u := range uses {
		if u.Access == "" || u.Implicit || err != nil {
			continue
		}
		if u.AsProperty {
			err = e.renameProperty(u, renaming)
		} else {
			e.respell(u, old, renaming.NewName)
		}
	}
	return err
}

// respell leaves an alias as it is. An import that other declarations need too is repeated.
func (e *Edits) respell(u use, old, next string) {
	source := u.file.document.Text
	start := u.file.byteAt(u.Offset)
	end := start + len(old)
	isQuoted := strings.HasSuffix(source[:start], "`")
	switch {
	case isQuoted && strings.HasPrefix(source[start:], old+"`") && IsName(next):
		start--
		end++
	case isQuoted && strings.HasPrefix(source[start:], old+"`"):
	case u.Access == lang.Declaration && old == "Companion" && strings.HasPrefix(source[start:], "object"):
		start += len("object")
		end = start
		next = " " + next
	case identifier.FindString(source[start:]) != old:
		return
	case !IsName(next):
		next = "`" + next + "`"
	}
	if u.Shared {
		line := source[strings.LastIndexByte(source[:start], '\n')+1 : start]
		e.add(u.file, start, start, next+"\n"+line)
		return
	}
	e.add(u.file, start, end, next)
}

// renameProperty follows a Java getter or setter. A getter that becomes a plain method is called instead.
func (e *Edits) renameProperty(u use, renaming lang.Renaming) error {
	start := u.file.byteAt(u.Offset)
	old := identifier.FindString(u.file.document.Text[start:])
	next, isAccessor := propertyOf(renaming.NewName)
	isSetter := strings.HasPrefix(renaming.Symbols[0].Name, "set")
	switch {
	case isAccessor && isSetter && question.MatchString(old):
		e.respell(u, old, "is"+strings.TrimPrefix(renaming.NewName, "set"))
	case isAccessor:
		e.respell(u, old, next)
	case u.Access == lang.Read && strings.HasSuffix(u.file.document.Text[:start], "$"):
		e.add(u.file, start, start+len(old), "{"+renaming.NewName+"()}")
	case u.Access == lang.Read && !strings.HasSuffix(u.file.document.Text[:start], "::"):
		e.add(u.file, start, start+len(old), renaming.NewName+"()")
	case u.Access == lang.Read || u.Access == lang.Doc:
		e.respell(u, old, renaming.NewName)
	default:
		return e.state.refuseAt(u, "Kotlin assigns to %s as a property, and %s would not be one", old, renaming.NewName)
	}
	return nil
}

func (s *State) refuseAt(u use, format string, args ...any) error {
	at := u.position()
	refusal := fault.New(fault.Conflict, format, args...).WithHint("No files were changed. Change that place first.")
	refusal.Usages = []fault.Place{{
		Path: text.Relative(s.model.Root, u.file.Path), Line: at.Line, Column: at.Column, Text: u.file.document.Excerpt(at),
	}}
	return refusal
}

// IsNamedAfter reports whether a file has the name of a class, and nothing for which Java would use that name.
func (s *State) IsNamedAfter(symbol lang.Symbol) bool {
	f := s.files[symbol.Path]
	if f == nil || !symbol.Kind.IsType() || symbol.Depth > 0 || symbol.ID == "" || stemOf(f.Path) != symbol.Name {
		return false
	}
	for _, d := range f.outline.Load().Declarations {
		if d.Depth == 0 && !d.Kind.IsType() && !hasModifier(d.Signature, "private") {
			return false
		}
	}
	return true
}

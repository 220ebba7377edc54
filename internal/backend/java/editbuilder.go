package java

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// maxObjections bounds the places that a refusal lists.
const maxObjections = 30

var _ lang.Refactorer = (*engine)(nil)

// A replacement is an edit.Span whose offsets count UTF-16 units.
type replacement struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// A draft is the changes to one file as Draft.java writes them.
type draft struct {
	File            string
	Edits, Removals []replacement
	Imports         []importChange
}

// A refusal is an error as Refusal.java writes it.
type refusal struct {
	Code          fault.Code
	Message, Hint string
	Candidates    []string
	Places        []struct {
		File, Message string
		Offset        int
	}
}

// An editBuilder gathers the changes of one edit, all against the text that the server has.
type editBuilder struct {
	*reader
	plan    *edit.Plan
	spans   edit.Spans
	imports map[string][]importChange
}

func (e *engine) newEditBuilder(plan *edit.Plan) *editBuilder {
	return &editBuilder{reader: e.newReader(), plan: plan, spans: edit.Spans{}, imports: map[string][]importChange{}}
}

func (r *reader) relative(path string) string { return text.Relative(r.engine.options.Root, path) }

// propose runs an operation that may refuse.
func (r *reader) propose(ctx context.Context, operation string, request lsp.Object, result any) error {
	var raw json.RawMessage
	if err := r.engine.ask(ctx, operation, request, &raw); err != nil {
		return err
	}
	var reply struct{ Refusal *refusal }
	if err := json.Unmarshal(raw, &reply); err != nil || reply.Refusal == nil {
		return cmp.Or(err, json.Unmarshal(raw, result))
	}
	reason := reply.Refusal
	failure := fault.New(reason.Code, "%s", reason.Message).WithCandidates(reason.Candidates).
		WithHint("%s", cmp.Or(reason.Hint, "No files were changed. Fix the cause, or pass `force` to apply the edit anyway."))
	for _, place := range reason.Places[:min(len(reason.Places), maxObjections)] {
		source, err := r.text(ctx, place.File)
		if err != nil {
			return err
		}
		at := source.Document.AtUTF16(place.Offset)
		usage := fault.Place{
			Path:   r.relative(r.pathOf(place.File)),
			Line:   at.Line,
			Column: at.Column,
			Text:   source.Document.Excerpt(at),
		}
		if place.Message != reason.Message {
			usage.Message = place.Message
		}
		failure.Usages = append(failure.Usages, usage)
	}
	return failure
}

// read returns a file's text and the server's name for it. It fails if the server has another text.
func (v *editBuilder) read(ctx context.Context, path string) (*text.Document, string, error) {
	if v.engine.isGeneratedFile(path) {
		return nil, "", fault.New(fault.Unsupported, "the build generates %s", v.relative(path)).
			WithHint("Change what it is generated from.")
	}
	document, err := v.plan.Read(path)
	if err != nil {
		return nil, "", err
	}
	served, err := v.served(path)
	if err != nil {
		return nil, "", err
	}
	source, err := v.text(ctx, served)
	if err == nil && source.Document.Text != document.Text {
		err = fault.New(fault.Conflict, "%s changed while the edit was computed", v.relative(path)).
			WithHint("Nothing was written. Call again.")
	}
	return document, served, err
}

// targetAt returns a place as the plugin reads it.
func (r *reader) targetAt(ctx context.Context, path string, at text.Position) (target, error) {
	served, err := r.served(path)
	if err != nil {
		return target{}, err
	}
	source, err := r.text(ctx, served)
	if err != nil {
		return target{}, err
	}
	return target{File: served, Offset: source.Document.UTF16Offset(at)}, nil
}

// take adds the plugin's changes, in place of the spans that their files had.
func (v *editBuilder) take(ctx context.Context, drafts []draft) error {
	for _, d := range drafts {
		path := v.pathOf(d.File)
		if len(d.Edits)+len(d.Removals)+len(d.Imports) == 0 || v.engine.isGeneratedFile(path) {
			continue
		}
		document, _, err := v.read(ctx, path)
		if err != nil {
			return err
		}
		convert := func(replacements []replacement) (spans []edit.Span) {
			for _, r := range replacements {
				spans = append(spans, edit.Span{
					Start: document.ByteOffset(document.AtUTF16(r.Start)),
					End:   document.ByteOffset(document.AtUTF16(r.End)),
					Text:  r.Text,
				})
			}
			slices.SortStableFunc(spans, func(a, b edit.Span) int { return a.Start - b.Start })
			return spans
		}
		v.spans[path] = append(convert(d.Edits), syntax.Removals(document.Text, convert(d.Removals)...)...)
		v.imports[path] = append(v.imports[path], d.Imports...)
	}
	return nil
}

// commit adds the changes to the plan.
func (v *editBuilder) commit() error {
	maps.DeleteFunc(v.spans, func(path string, _ []edit.Span) bool { return v.engine.isGeneratedFile(path) })
	originals := map[string]string{}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(v.spans)), slices.Collect(maps.Keys(v.imports))) {
		document, err := v.plan.Read(path)
		if err != nil {
			return err
		}
		if isSource(path) {
			originals[path] = document.Text
		}
	}
	if err := v.plan.EditAll(v.spans); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(originals)) {
		document, err := v.plan.Read(path)
		if err == nil {
			err = v.plan.Rewrite(path, amendImports(keepSorted(originals[path], document.Text), v.imports[path]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

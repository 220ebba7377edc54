package lsp

import (
	"regexp"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/text"
)

// HasBOM says whether a server's text of a file begins with the file's byte order mark.
type HasBOM bool

// A server that reads files itself sees the mark, and one that is sent their text does not.
const (
	WithBOM    HasBOM = true
	WithoutBOM HasBOM = false
)

var strayReturn = regexp.MustCompile("\r[^\n]")

// SpansOf converts a server's edits of a file in the plan.
func SpansOf(plan *edit.Plan, path string, edits []TextEdit, marked HasBOM) ([]edit.Span, error) {
	document, err := plan.Read(path)
	if err != nil {
		return nil, err
	}
	document.BOM = document.BOM && bool(marked)
	offset := func(at Position) int {
		return document.ByteOffset(document.FromProtocol(at.Line, at.Character, text.UTF16))
	}
	stray := strayReturn.FindStringIndex(document.Text)
	if stray != nil && document.AtByte(stray[0]+1).Column == 1 {
		stray = nil // All its lines end so.
	}
	spans := make([]edit.Span, len(edits))
	for i, given := range edits {
		spans[i] = edit.Span{Start: offset(given.Range.Start), End: offset(given.Range.End), Text: given.NewText}
		if stray != nil && (spans[i].End > stray[0] || given.Range.End.Line >= document.AtByte(stray[0]).Line) {
			return nil, fault.New(fault.Unsupported,
				"%s has a lone carriage return on line %d, after which servers disagree about line numbers",
				path, document.AtByte(stray[0]).Line).
				WithHint("Nothing was written. Remove it, and call again.")
		}
	}
	return spans, nil
}

// PathOf returns the file that a server's edit names.
func PathOf(uri string) (string, error) {
	if path, isFile := text.PathOf(uri); isFile {
		return path, nil
	}
	return "", fault.New(fault.OutsideProject, "the engine would change %s, which is not a project file", uri).
		WithHint("Nothing was written. Make this change by hand.")
}

// AddEdit adds a server's edit to a plan.
func AddEdit(plan *edit.Plan, given WorkspaceEdit, marked HasBOM) error {
	// The protocol prefers this form where a server sends both.
	if len(given.DocumentChanges) > 0 {
		for _, change := range given.DocumentChanges {
			if err := addChange(plan, change, marked); err != nil {
				return err
			}
		}
		return nil
	}
	spans := edit.Spans{}
	for uri, edits := range given.Changes {
		path, err := PathOf(uri)
		if err == nil {
			spans[path], err = SpansOf(plan, path, edits, marked)
		}
		if err != nil {
			return err
		}
	}
	return plan.EditAll(spans)
}

func addChange(plan *edit.Plan, change DocumentChange, marked HasBOM) error {
	if change.Kind == "" {
		return AddEdit(plan, WorkspaceEdit{Changes: map[string][]TextEdit{change.TextDocument.URI: change.Edits}}, marked)
	}
	path, err := PathOf(change.URI + change.NewURI)
	if err != nil {
		return err
	}
	switch exists := plan.Exists(path); {
	case change.Kind == "delete" && !exists && change.Options.IgnoreIfNotExists:
		return nil
	case change.Kind == "delete":
		return plan.Delete(path)
	case exists && change.Options.Overwrite:
		if _, err := plan.Read(path); err != nil {
			return err // A folder is never replaced.
		}
		if err := plan.Delete(path); err != nil {
			return err
		}
	case exists && change.Options.IgnoreIfExists:
		return nil
	}
	switch change.Kind {
	case "create":
		return plan.Create(path, "")
	case "rename":
		from, err := PathOf(change.OldURI)
		if err != nil {
			return err
		}
		return plan.Move(from, path)
	default:
		return fault.New(fault.EngineFailed, "the engine's edit has a step of the unknown kind %q", change.Kind).
			WithHint("Nothing was written. Make this change by hand.")
	}
}

package tools

import (
	"sextant/internal/debug"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// These keep a stop within what clients show.
const (
	maxShownFrames = 20
	// libraryFrames is how many of the innermost frames are shown though they are not the project's.
	libraryFrames = 3
	maxInnerValue = 120
	maxLocalValue = 300
	maxEvaluated  = 10_000
	// expandedBytes limits the variables shown with their contents, and variableBytes all variables.
	expandedBytes = 10_000
	variableBytes = 16_000
)

// stop is a suspended thread.
type stop struct {
	Reason    string     `json:"reason"`
	Exception string     `json:"exception,omitempty"`
	ThreadID  int        `json:"threadId"`
	Location  location   `json:"location"`
	Frames    []frameRow `json:"frames"`
	// FrameCount includes the libraries' frames, which are left out.
	FrameCount    int           `json:"frameCount"`
	Variables     []variableRow `json:"variables"`
	VariableCount int           `json:"variableCount,omitempty"`
}

type location struct {
	Symbol string `json:"symbol"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
}

type frameRow struct {
	Index  int    `json:"index"`
	Symbol string `json:"symbol"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
}

type variableRow struct {
	Name string `json:"name"`
	value
}

type value struct {
	Type     string      `json:"type"`
	Value    string      `json:"value"`
	Fields   []memberRow `json:"fields,omitempty"`
	Length   *int        `json:"length,omitempty"`
	Elements []memberRow `json:"elements,omitempty"`
}

type memberRow struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value string `json:"value"`
}

func valueOf(given lang.Value, limit int) value {
	member := func(inner lang.Value) memberRow {
		return memberRow{text.Cut(inner.Name, maxInnerValue), text.Cut(inner.Type, maxInnerValue), text.Cut(inner.Text, maxInnerValue)}
	}
	shown := value{Type: text.Cut(given.Type, maxInnerValue), Value: text.Cut(given.Text, limit), Length: given.Length}
	shown.Fields, _ = firstRows(given.Fields, lang.MaxFields, member)
	shown.Elements, _ = firstRows(given.Elements, lang.MaxElements, member)
	return shown
}

func stopOf(root string, state *debug.State) *stop {
	if state == nil {
		return nil
	}
	seen := state.Frames[state.Index]
	result := &stop{
		Reason:     state.Reason,
		Exception:  text.Cut(state.Message, maxEvaluated),
		ThreadID:   state.Thread,
		FrameCount: len(state.Frames),
		Variables:  []variableRow{},
		Location:   location{seen.Function, text.Relative(root, seen.Path), seen.Line, state.Text},
	}
	for i, frame := range state.Frames {
		isShown := !frame.Library || state.Frames[0].Library && i < libraryFrames
		if i == state.Index || isShown && len(result.Frames) < maxShownFrames {
			result.Frames = append(result.Frames, frameRow{i, frame.Function, text.Relative(root, frame.Path), frame.Line})
		}
	}
	size := 0
	for _, variable := range state.Variables {
		row := variableRow{variable.Name, valueOf(variable, maxLocalValue)}
		if size > expandedBytes {
			row.Fields = nil
			row.Elements = nil
		}
		encoded, _ := encode(row) // It holds only strings and numbers.
		size += len(encoded)
		if size > variableBytes {
			result.VariableCount = len(state.Variables)
			break
		}
		result.Variables = append(result.Variables, row)
	}
	return result
}

package debug

import (
	"cmp"
	"context"
	"time"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// namingPatience bounds the wait for an engine to name the frames, which have the debugger's names otherwise.
const namingPatience = 3 * time.Second

// State is a stop, as one thread and frame see it.
type State struct {
	lang.Stop
	// Frames have the project's own functions under the names that tools accept.
	Frames []lang.Frame
	// Index is that of the frame that is looked at, and Text its line.
	Index     int
	Text      string
	Variables []lang.Value
	Gaps      []lang.Gap
}

// State describes the stop.
func (s *Session) State(ctx context.Context, thread, index int) (state State, err error) {
	stop, done, err := s.at(ctx, thread)
	if err != nil {
		return state, err
	}
	defer done()
	state.Stop = stop
	state.Index = index
	state.Frames, err = s.framesTo(ctx, stop.Thread, index)
	if err != nil {
		return state, err
	}
	frame := state.Frames[index]
	if document, err := text.ReadFile(frame.Path, ""); err == nil && s.language.Holds(frame.Path) {
		state.Text = document.Excerpt(text.Position{Line: frame.Line, Column: 1})
	}
	state.Variables, err = s.debugger.Variables(ctx, frame)
	if err != nil {
		state.Gaps = []lang.Gap{{Path: frame.Path, Reason: "the variables could not be read: " + fault.From(err).Message}}
	}
	s.name(ctx, state.Frames)
	return state, nil
}

func (s *Session) name(ctx context.Context, frames []lang.Frame) {
	ctx, cancel := context.WithTimeout(ctx, namingPatience)
	defer cancel()
	files := map[string]code.Declared{}
	for i, frame := range frames {
		if frame.Library || !s.language.Holds(frame.Path) {
			continue
		}
		if _, asked := files[frame.Path]; !asked {
			files[frame.Path], _ = code.Locate(ctx, s.project, code.Target{Path: frame.Path})
		}
		frames[i].Function = cmp.Or(files[frame.Path].Around(frame.Line).ID, frame.Function)
	}
}

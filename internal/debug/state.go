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

// frameNamingTimeout limits the wait for an engine to give the frames qualified names. After it, they keep the
// debugger's names.
const frameNamingTimeout = 3 * time.Second

// State describes a stop for one thread and frame.
type State struct {
	lang.Stop
	// Frames name the project's functions by the qualified names that tools accept.
	Frames []lang.Frame
	// Index is the selected frame, and Text its source line.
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
	if document, err := text.ReadFile(frame.Path, ""); err == nil && s.language.Owns(frame.Path) {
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
	ctx, cancel := context.WithTimeout(ctx, frameNamingTimeout)
	defer cancel()
	files := map[string]code.Declared{}
	for i, frame := range frames {
		if frame.Library || !s.language.Owns(frame.Path) {
			continue
		}
		if _, asked := files[frame.Path]; !asked {
			files[frame.Path], _ = code.Locate(ctx, s.project, code.Target{Path: frame.Path})
		}
		frames[i].Function = cmp.Or(files[frame.Path].Around(frame.Line).ID, frame.Function)
	}
}

package run

import (
	"fmt"
	"path/filepath"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// A short trace has the innermost frames of the project, and the outermost, among which is the test.
const (
	innerFrames = 4
	outerFrames = 3
)

// fold returns the innermost location in the project, and a trace of the project's frames. If there are none,
// the trace has the innermost frames of any kind.
func fold(root string, frames []lang.Frame) (path string, line int, trace string) {
	var own []int
	for i, frame := range frames {
		if !frame.Library && filepath.IsAbs(frame.Path) && text.Within(root, text.Canonical(frame.Path)) {
			own = append(own, i)
		}
	}
	shown := map[int]bool{}
	for rank, index := range own {
		shown[index] = rank < innerFrames || rank >= len(own)-outerFrames
	}
	if len(own) > 0 {
		path = text.Canonical(frames[own[0]].Path)
		line = frames[own[0]].Line
	}
	var lines []string
	folded := 0
	for i, frame := range frames {
		if !shown[i] && (own != nil || i >= innerFrames) {
			folded++
			continue
		}
		if folded > 0 {
			lines = append(lines, fmt.Sprintf("… %d more", folded))
			folded = 0
		}
		place := filepath.Base(frame.Path)
		if shown[i] {
			place = text.Relative(root, text.Canonical(frame.Path))
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s (%s:%d)", text.Cut(frame.Function, 200), place, frame.Line)))
	}
	if folded > 0 {
		lines = append(lines, fmt.Sprintf("… %d more", folded))
	}
	return path, line, strings.Join(lines, "\n")
}

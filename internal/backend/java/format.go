package java

import (
	"context"
	"fmt"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// A formatting is the result of a build's formatter, which takes seconds. key is all that it depends on.
type formatting struct {
	key, text string
	inputs    stamps
}

// Format uses the build's formatter or none, since any other could make the build's check fail.
func (e *engine) Format(ctx context.Context, plan *edit.Plan, path string) error {
	v := e.newEditBuilder(plan)
	document, served, err := v.read(ctx, path)
	if err != nil {
		return err
	}
	var reply struct{ Text string }
	if _, unit := v.rootOf(path); unit.Formatter != nil {
		reply.Text, err = v.formatWithBuild(ctx, unit, path, strings.ReplaceAll(document.Text, "\r\n", "\n"))
	} else {
		err = v.propose(ctx, "format", lsp.Object{"file": served, "formatSettings": e.formatSettings(path, document.Text)}, &reply)
	}
	if err != nil {
		return err
	}
	return plan.Rewrite(path, reply.Text)
}

func (r *reader) formatWithBuild(ctx context.Context, unit build.Unit, path, source string) (string, error) {
	next := &formatting{key: fmt.Sprint(*unit.Formatter, path, source), inputs: stamps{}}
	// What Gradle's formatter reads is not known.
	if last := r.engine.formatted.Load(); last != nil && last.key == next.key && unit.Tool() == "maven" && !last.inputs.changed() {
		return last.text, nil
	}
	for _, input := range unit.FormatterInputs(path) {
		next.inputs.note(input)
	}
	var err error
	next.text, err = r.engine.importer.Format(ctx, unit, path, source)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		cause := text.Cut(strings.Join(strings.Fields(err.Error()), " "), maxReasonLength)
		return "", fault.New(fault.Unsupported, "the build formats with %s, which did not format %s: %s",
			unit.Formatter.Name, r.relative(path), cause).
			WithHint("Nothing was written. Fix the cause, or run the build's formatter yourself.")
	}
	r.engine.formatted.Store(next)
	return next.text, nil
}

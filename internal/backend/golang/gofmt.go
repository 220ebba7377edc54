package golang

import (
	"context"
	"errors"
	"go/format"
	"path/filepath"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/proc"
)

// A syntaxError is gofmt's first complaint about a text.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

// gofmt formats a source as a release does. Releases differ in layout as well as in the syntax that they accept.
func gofmt(ctx context.Context, r release, env []string, source string) (string, error) {
	command, missing := proc.LookPath(filepath.Join(r.GOROOT, "bin", "gofmt"), env)
	if missing != nil && r.isAfter(ownRelease.name()) {
		return "", fault.New(fault.EngineMissing, "%s has no bin/gofmt, which is needed to format %s", r.GOROOT, r.title()).
			WithHint("Install the whole of that Go release.")
	}
	if missing != nil || r.language() == ownRelease.language() {
		formatted, err := format.Source([]byte(source))
		if err != nil {
			return "", syntaxError(err.Error())
		}
		return string(formatted), nil
	}
	formatted, err := proc.Filter(ctx, proc.Spec{Path: command, Env: env}, source)
	if exit, failed := errors.AsType[*proc.ExitError](err); failed {
		if _, complaints, found := strings.Cut(exit.Tail, "<standard input>:"); found {
			first, _, _ := strings.Cut(complaints, "\n")
			return "", syntaxError(first)
		}
	}
	return string(formatted), err
}

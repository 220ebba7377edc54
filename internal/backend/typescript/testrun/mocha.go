package testrun

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// mochaArgs puts ours after the script's, since of an option that comes twice Mocha takes the last.
func (r *testRun) mochaArgs(i invocation, scratch string) []string {
	options := []string{
		"--require", filepath.Join(scratch, "mocha-setup.cjs"), "--reporter", filepath.Join(scratch, "mocha.cjs"),
		"--no-bail", "--no-parallel", "--no-watch",
	}
	if r.Mode == lang.DebugMode {
		// With an option for Node.js, Mocha starts a second process, and only that one loads this.
		options = append(options, "--require", filepath.Join(scratch, "debug.cjs"), "--timeout", "0")
	}
	if !i.discover {
		options = append(options, i.files...)
	}
	return slices.Concat([]string{nodejs.ScriptOf(i.dir, mocha, mocha)}, i.args, r.Template.Args, r.Args, options)
}

var unplacedSyntaxError = regexp.MustCompile(`SyntaxError\[ @(.+?) \]: `)

// placeSyntaxError has Node.js load a module again, since Mocha drops the place of a syntax error in what that imports.
// None of its code runs, as modules are parsed before any is evaluated.
func (r *testRun) placeSyntaxError(ctx context.Context, output string) string {
	if found := unplacedSyntaxError.FindStringSubmatch(output); found != nil {
		_, err := proc.Output(ctx, proc.Spec{Path: r.node.Path, Args: found[1:], Dir: r.root, Env: r.node.Env})
		if exit, failed := errors.AsType[*proc.ExitError](err); failed {
			return exit.Tail
		}
	}
	return output
}

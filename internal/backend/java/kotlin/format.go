package kotlin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/backend/java/helpers"
	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/safe"
	"sextant/internal/text"
)

// The releases for a build that names none.
const (
	ktfmtVersion  = "0.64"
	ktlintVersion = "1.8.0"
)

var (
	// namedVersion matches a formatter's release as Spotless, the Gradle plugins and version catalogues write it.
	namedVersion = regexp.MustCompile(
		`(?i)(ktfmt|ktlint)(?:\(\s*"|Version\s*=\s*"|>\s*<version>|\s*\{\s*version(?:\s*=\s*|\.set\()")([01]\.[\d.]+)`,
	)
	ktfmtStyle = regexp.MustCompile(`(?i)(google|kotlin_?lang)Style|<style>(google|kotlinlang)`)
)

// Format returns a file's text as the project's ktfmt or ktlint has it. settings is the text of its build files.
func (s *State) Format(ctx context.Context, path, source, settings string) (string, error) {
	versions := map[string]string{}
	for _, match := range namedVersion.FindAllStringSubmatch(settings, -1) {
		versions[strings.ToLower(match[1])] = match[2]
	}
	var name, formatted string
	var err error
	switch lower := strings.ToLower(settings); {
	case strings.Contains(lower, "ktfmt"):
		name = "ktfmt"
		formatted, err = s.runKtfmt(ctx, cmp.Or(versions[name], ktfmtVersion), settings, filepath.Dir(path), lineEnds.Replace(source))
	case strings.Contains(lower, "ktlint") || strings.Contains(lower, "kotlinter"):
		name = "ktlint"
		formatted, err = s.runKtlint(ctx, cmp.Or(versions[name], ktlintVersion), path, lineEnds.Replace(source))
	default:
		return "", fault.New(fault.Unsupported, "the build has no formatter for Kotlin").
			WithHint("Nothing was written. Add ktfmt or ktlint to the build.")
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err == nil && strings.TrimSpace(formatted) == "" && strings.TrimSpace(source) != "" {
		err = errors.New("it printed nothing")
	}
	if err != nil {
		const maxCause = 400
		return "", fault.New(fault.Unsupported, "the build formats with %s, which did not format %s: %s",
			name, text.Relative(s.model.Root, path), text.Cut(strings.Join(strings.Fields(err.Error()), " "), maxCause)).
			WithHint("Nothing was written. Fix the cause, or run the build's formatter yourself.")
	}
	return formatted, nil
}

func (s *State) runKtfmt(ctx context.Context, version, settings, dir, source string) (string, error) {
	jars, err := s.model.Importer.Fetch(ctx, "com.facebook:ktfmt:"+version)
	if err != nil {
		return "", err
	}
	args := []string{"com.facebook.ktfmt.cli.Main"}
	if style := ktfmtStyle.FindStringSubmatch(settings); style != nil {
		args = append(args, "--"+strings.ReplaceAll(strings.ToLower(style[1]+style[2]), "_", "")+"-style")
	}
	return s.runJava(ctx, jars, dir, source, append(args, "-")...)
}

// runJava returns what a program prints for some input.
func (s *State) runJava(ctx context.Context, jars []string, dir, input string, args ...string) (string, error) {
	kit := s.model.Importer.Kit
	args = append([]string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable", "-Dstdout.encoding=UTF-8",
		"-cp", strings.Join(jars, string(os.PathListSeparator)),
	}, args...)
	process, err := proc.Start(proc.Spec{Path: helpers.Java(kit.JDK), Args: args, Dir: dir, Env: kit.Env})
	if err != nil {
		return "", err
	}
	defer process.Kill()
	defer context.AfterFunc(ctx, process.Kill)()
	safe.Go(func() {
		_, _ = io.WriteString(process.Stdin, input) // Its exit says what went wrong.
		_ = process.Stdin.Close()
	})
	output, err := io.ReadAll(process.Stdout)
	<-process.Done()
	if exit := process.Err(); exit != nil {
		err = fmt.Errorf("%w: %s", exit, process.StderrTail())
	}
	return string(output), err
}

package kotlin

import (
	"cmp"
	"context"
	"errors"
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
	var name, artifact string
	var args []string
	switch lower := strings.ToLower(settings); {
	case strings.Contains(lower, "ktfmt"):
		name = "ktfmt"
		artifact = "com.facebook:ktfmt:" + cmp.Or(versions[name], ktfmtVersion)
		args = []string{"com.facebook.ktfmt.cli.Main"}
		if style := ktfmtStyle.FindStringSubmatch(settings); style != nil {
			args = append(args, "--"+strings.ReplaceAll(strings.ToLower(style[1]+style[2]), "_", "")+"-style")
		}
		args = append(args, "-")
	case strings.Contains(lower, "ktlint") || strings.Contains(lower, "kotlinter"):
		name = "ktlint"
		artifact = "com.pinterest.ktlint:ktlint-cli:" + cmp.Or(versions[name], ktlintVersion) + ":all"
		args = []string{
			"com.pinterest.ktlint.Main", "--format", "--stdin", "--stdin-path=" + path, "--log-level=none", "--ignore-autocorrect-failures",
		}
	default:
		return "", fault.New(fault.Unsupported, "the build has no formatter for Kotlin").
			WithHint("Nothing was written. Add ktfmt or ktlint to the build.")
	}
	formatted, err := s.runFormatter(ctx, artifact, args, filepath.Dir(path), lineEnds.Replace(source))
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

func (s *State) runFormatter(ctx context.Context, artifact string, args []string, dir, source string) (string, error) {
	jars, err := s.model.Importer.Fetch(ctx, artifact)
	if err != nil {
		return "", err
	}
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
		_, _ = io.WriteString(process.Stdin, source) // Its exit says what went wrong.
		_ = process.Stdin.Close()
	})
	formatted, err := io.ReadAll(process.Stdout)
	<-process.Done()
	return string(formatted), errors.Join(err, process.Err())
}

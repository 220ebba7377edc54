package build

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/progress"
	"sextant/internal/text"
)

// Formatter is the plugin by which a build formats its Java sources, or checks that they are formatted.
type Formatter struct {
	Name string
	// Obstacle says why it cannot be run, if it cannot.
	Obstacle string
	Goals    []string
	// POM has only the formatter. It is for a scratch copy of the folder Root, of which it needs Files.
	POM, Root string
	Files     []string
}

// styleFiles are those that formatters look for in the folders above a source.
var styleFiles = []string{".springjavaformatconfig", ".editorconfig"}

// FormatterInputs returns the files, present or not, that bear on how one of the unit's sources is formatted.
func (u Unit) FormatterInputs(path string) []string {
	inputs := slices.Clone(u.Formatter.Files)
	for dir := filepath.Dir(path); u.Formatter.Root != "" && text.Within(u.Formatter.Root, dir); dir = filepath.Dir(dir) {
		for _, name := range styleFiles {
			inputs = append(inputs, filepath.Join(dir, name))
		}
		if dir == u.Formatter.Root {
			break
		}
	}
	return inputs
}

// Format returns what the unit's formatter makes of a file with a text. It writes only to a scratch folder.
func (i *Importer) Format(ctx context.Context, u Unit, path, source string) (formatted string, err error) {
	if u.Formatter.Obstacle != "" {
		return "", errors.New(u.Formatter.Obstacle)
	}
	progress.Report(ctx, "running %s", u.Formatter.Name)
	err = i.apart(func(apart *Importer) error {
		run := apart.formatWithGradle
		if u.Tool() == "maven" {
			run = apart.formatWithMaven
		}
		copied, err := run(ctx, u, path, source)
		if err != nil {
			return err
		}
		content, err := os.ReadFile(copied)
		formatted = string(content)
		return err
	})
	return formatted, err
}

func (i *Importer) formatWithGradle(ctx context.Context, u Unit, path, source string) (copied string, err error) {
	copied = filepath.Join(i.DataDir, filepath.Base(path))
	if err := writeFile(copied, []byte(source)); err != nil {
		return "", err
	}
	return copied, i.runErrand(ctx, u, u.Formatter.Goals[0], "SEXTANT_FILE="+path, "SEXTANT_TEXT="+copied)
}

func (i *Importer) formatWithMaven(ctx context.Context, u Unit, path, source string) (copied string, err error) {
	root := text.Canonical(u.Formatter.Root)
	if !text.Within(root, path) {
		return "", errors.New("the file is outside the folder of its build")
	}
	scratch := filepath.Join(i.DataDir, "build")
	copyOf := func(file string) string { return filepath.Join(scratch, text.Relative(root, file)) }
	for _, input := range u.FormatterInputs(path) {
		if content, missing := os.ReadFile(input); missing == nil {
			err = errors.Join(err, writeFile(copyOf(input), content))
		}
	}
	err = errors.Join(err, writeFile(copyOf(u.BuildFile), []byte(u.Formatter.POM)), writeFile(copyOf(path), []byte(source)))
	if err != nil {
		return "", err
	}
	// The real build's .mvn has the options that the formatter's JVM and its downloads need.
	request := mavenRequest{RunsGoals: true, base: mavenBase(filepath.Dir(u.Top))}
	arguments := append([]string{"-Dsextant.scratch=" + scratch}, u.Formatter.Goals...)
	return copyOf(path), failureOf(i.runMaven(ctx, copyOf(u.BuildFile), request, arguments...))
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

package kotlin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// runKtlint formats a copy of a file. Through its standard streams, release 1.8 takes the code for a printf format, and so
// turns %% into %.
func (s *State) runKtlint(ctx context.Context, version, path, source string) (string, error) {
	artifact := "com.pinterest.ktlint:ktlint-cli:"
	if strings.HasPrefix(version, "0.") {
		artifact = "com.pinterest:ktlint:"
	}
	jars, err := s.model.Importer.Fetch(ctx, artifact+version+":all")
	if err != nil {
		return "", err
	}
	jars = slices.DeleteFunc(jars, func(jar string) bool { return !strings.HasSuffix(jar, "-all.jar") })
	scratch, err := os.MkdirTemp(s.model.Importer.DataDir, "ktlint-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // What is left takes only space.
	copied, err := copyWithEditorConfigs(scratch, path, source)
	if err != nil {
		return "", err
	}
	// It also fails for a violation that it cannot correct, so the report tells whether it has worked.
	_, exit := s.runJava(ctx, jars, filepath.Dir(copied), "",
		"--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED", "com.pinterest.ktlint.Main",
		"--format", "--log-level=error", "--reporter=json,output=report.json", "./"+filepath.Base(copied))
	var reports []struct {
		Errors []struct{ Message, Rule string }
	}
	report, _ := os.ReadFile(filepath.Join(filepath.Dir(copied), "report.json")) // A missing one does not parse.
	if json.Unmarshal(report, &reports) != nil {
		return "", cmp.Or(exit, errors.New("it wrote no report"))
	}
	for _, file := range reports {
		for _, violation := range file.Errors {
			if violation.Rule == "" {
				return "", errors.New(violation.Message)
			}
		}
	}
	formatted, err := os.ReadFile(copied)
	return lineEnds.Replace(string(formatted)), err
}

// copyWithEditorConfigs writes a source under its whole path below scratch, with each .editorconfig that lies above it.
func copyWithEditorConfigs(scratch, path, source string) (copied string, err error) {
	below := func(original string) string {
		return filepath.Join(scratch, "files", strings.TrimPrefix(original, filepath.VolumeName(original)))
	}
	const name = ".editorconfig"
	err = errors.Join(
		os.MkdirAll(filepath.Dir(below(path)), 0o700),
		os.WriteFile(below(path), []byte(source), 0o600),
		os.WriteFile(filepath.Join(scratch, name), []byte("root = true\n"), 0o600),
	)
	for inner := path; err == nil && filepath.Dir(inner) != inner; inner = filepath.Dir(inner) {
		original := filepath.Join(filepath.Dir(inner), name)
		settings, readErr := os.ReadFile(original)
		if readErr == nil {
			err = os.WriteFile(below(original), settings, 0o600)
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = fmt.Errorf("reading its settings: %w", readErr)
		}
	}
	return below(path), err
}

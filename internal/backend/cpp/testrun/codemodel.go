package testrun

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// apiDir is where CMake's file API is in a build folder.
const apiDir = ".cmake/api/v1"

// askForCodeModel has CMake describe the targets, now and whenever it runs again.
func (f Folder) askForCodeModel(ctx context.Context, env []string) error {
	query := filepath.Join(f.Dir, apiDir, "query", "client-sextant", "codemodel-v2")
	if _, err := f.codeModelFile(); err == nil && text.Exists(query) {
		return nil
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(query), 0o750), os.WriteFile(query, nil, 0o600)); err != nil {
		return err
	}
	// The build that follows reports what is wrong with the project.
	_, _ = proc.Output(ctx, proc.Spec{Path: "cmake", Args: []string{f.Dir}, Dir: f.Dir, Env: env})
	return ctx.Err()
}

func (f Folder) readReply(name string, into any) error {
	content, err := os.ReadFile(filepath.Join(f.Dir, apiDir, "reply", name))
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}

// codeModelFile names the reply that lists the targets. The current index is the one with the last name.
func (f Folder) codeModelFile() (string, error) {
	indexes, _ := fs.Glob(os.DirFS(filepath.Join(f.Dir, apiDir, "reply")), "index-*.json") // The pattern is valid.
	var index struct {
		Objects []struct{ Kind, JSONFile string }
	}
	if len(indexes) > 0 {
		if err := f.readReply(indexes[len(indexes)-1], &index); err != nil {
			return "", err
		}
	}
	for _, object := range index.Objects {
		if object.Kind == "codemodel" {
			return object.JSONFile, nil
		}
	}
	return "", fmt.Errorf("CMake has not described the targets of %s, which needs version 3.14 or later", f.Dir)
}

// executableOf returns the program that a target builds.
func (f Folder) executableOf(name string) (string, error) {
	var model struct {
		Configurations []struct {
			Name    string
			Targets []struct{ Name, JSONFile string }
		}
	}
	file, err := f.codeModelFile()
	if err == nil {
		err = f.readReply(file, &model)
	}
	var target struct {
		Type      string
		Artifacts []struct{ Path string }
	}
	for _, configuration := range model.Configurations {
		for _, listed := range configuration.Targets {
			if listed.Name == name && (f.Config == "" || f.Config == configuration.Name) {
				err = f.readReply(listed.JSONFile, &target)
			}
		}
	}
	if err != nil {
		return "", err
	}
	if target.Type != "EXECUTABLE" || len(target.Artifacts) == 0 {
		return "", fault.New(fault.InvalidArgument, "the CMake target %s is not an executable", name).
			WithHint("Pass the name of an add_executable as `program`.")
	}
	return text.Absolute(f.Dir, target.Artifacts[0].Path), nil
}

// Package editors installs Sextant's plugins in the editors that have one.
package editors

import (
	"context"
	"encoding/json"
	"io/fs"

	"sextant/assets"
	"sextant/internal/fault"
)

// Setup is what a plugin is installed with.
type Setup struct {
	// Command starts the relay.
	Command []string
	// Env is the user's environment, with the PATH of their login shell.
	Env []string
	// Dir is a folder of Sextant's own.
	Dir string
}

// Editor is an editor that has a plugin.
type Editor struct {
	// Name is how commands spell it, and Title how prose does.
	Name, Title string
	// Found reports whether the editor is on this machine, and Installed whether the plugin is.
	Found, Installed func(Setup) bool
	// Install returns a sentence that says what it did.
	Install func(context.Context, Setup) (string, error)
	// Remove undoes Install.
	Remove func(context.Context, Setup) error
}

// All lists the editors that have a plugin.
var All = []Editor{neovim, vscode}

// Named returns the editor that a command names.
func Named(name string) (Editor, error) {
	for _, editor := range All {
		if editor.Name == name {
			return editor, nil
		}
	}
	return Editor{}, fault.New(fault.NotFound, "there is no plugin for %q", name).
		WithHint("Choose neovim or vscode. Any other editor can start `sextant editor` as a language server.")
}

// files returns a plugin's files by their paths in it, with the one that tells it how to start the relay.
func files(name string, setup Setup) (map[string][]byte, error) {
	link, err := json.Marshal(map[string]any{"command": setup.Command})
	if err != nil {
		return nil, err
	}
	all := map[string][]byte{"link.json": link}
	root := "editors/" + name
	return all, fs.WalkDir(assets.Editors, root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[path[len(root)+1:]], err = assets.Editors.ReadFile(path)
		}
		return err
	})
}

package app

import (
	"context"
	"io"

	"sextant/discovery/editors"
	"sextant/internal/editor/relay"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/server"
)

// LinkEditor serves the editor on the pipes until it leaves, and keeps it attached to whichever server is up.
func LinkEditor(ctx context.Context, options Options, input io.Reader, output io.Writer) {
	relay.Run(ctx, input, output, options.Folders.Editors(), func(ctx context.Context) (io.ReadWriteCloser, error) {
		endpoint, err := options.Folders.Current().Endpoint().Read()
		if err != nil {
			return nil, err
		}
		return server.DialAsEditor(ctx, endpoint.URL, endpoint.Token)
	})
}

// command returns the words by which another program runs one of this home's commands.
func (o Options) command(arguments ...string) ([]string, error) {
	program, err := proc.SelfWithoutConsole()
	if o.Folders.Home != "" {
		arguments = append(arguments, "--home", o.Folders.Home)
	}
	return append([]string{program}, arguments...), err
}

func (c *Controller) editorSetup(ctx context.Context) editors.Setup {
	return editors.Setup{Env: c.engines.Environ(ctx), Dir: c.options.Folders.State}
}

// InstallPlugin puts Sextant's plugin in an editor, and says in a sentence what it did.
func (c *Controller) InstallPlugin(ctx context.Context, name string) (string, error) {
	defer c.RefreshEngines()
	editor, err := editors.Named(name)
	if err != nil {
		return "", err
	}
	setup := c.editorSetup(ctx)
	setup.Command, err = c.options.command("editor")
	if err != nil {
		return "", err
	}
	return editor.Install(ctx, setup)
}

// RemovePlugin undoes InstallPlugin.
func (c *Controller) RemovePlugin(ctx context.Context, name string) error {
	defer c.RefreshEngines()
	editor, err := editors.Named(name)
	if err != nil {
		return err
	}
	return editor.Remove(ctx, c.editorSetup(ctx))
}

// Plugin describes an editor for which Sextant has a plugin.
type Plugin struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Found tells whether the editor is on this machine.
	Found     bool `json:"found"`
	Installed bool `json:"installed"`
}

func (c *Controller) findPlugins(ctx context.Context) (plugins []Plugin) {
	setup := c.editorSetup(ctx)
	for _, editor := range editors.All {
		plugins = append(plugins, Plugin{editor.Name, editor.Title, editor.Found(setup), editor.Installed(setup)})
	}
	return plugins
}

// Editor is an attached editor.
type Editor struct {
	Name string `json:"name"`
	// Plugin tells whether it has Sextant's.
	Plugin  bool `json:"plugin"`
	Files   int  `json:"files"`
	Unsaved int  `json:"unsaved"`
}

// Facts summarizes the editor's open files on one line.
func (e Editor) Facts() string {
	facts := text.Count(e.Files, "file") + " open"
	if e.Unsaved > 0 {
		facts += ", " + text.Count(e.Unsaved, "file") + " unsaved"
	}
	if !e.Plugin {
		facts += " · no plugin, so no cursor or saving"
	}
	return facts
}

func (c *Controller) attachedEditors() []Editor {
	attached := []Editor{}
	for _, state := range c.workspace.Editors().Attached() {
		editor := Editor{Name: state.Name, Plugin: state.Plugin, Files: len(state.Tabs)}
		for _, tab := range state.Tabs {
			if tab.Dirty {
				editor.Unsaved++
			}
		}
		attached = append(attached, editor)
	}
	return attached
}

// Package custom serves the languages that the user adds, through the generic engine.
// Those that it knows need only be named.
package custom

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"sextant/internal/backend/generic"
	"sextant/internal/config"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/syntax"
)

// An entry is an added server, with what the settings cannot say.
type entry struct {
	config.ServerConfig
	title string
	// serverTitle, if set, stands for the program of a known Command in messages.
	serverTitle string
	// advice says how to get the program of Command.
	advice string
	// server holds the language's hooks.
	server generic.ServerSpec
}

// KnownServers returns the names for which Language needs no command.
func KnownServers() (names []string) {
	for name, e := range known() {
		if e.Command != nil {
			names = append(names, name)
		}
	}
	return names
}

// Language returns the table entry for an added server.
func Language(added config.ServerConfig) (lang.Language, error) {
	e := known()[added.Name].with(added)
	if e.Command == nil {
		return lang.Language{}, errors.New(`it needs a "command"`)
	}
	if len(e.Extensions) == 0 {
		return lang.Language{}, errors.New(`it needs "extensions"`)
	}
	server := e.server
	if server.Language.Grammar == nil {
		server.Language.Grammar = syntax.Approximate(e.LineComment)
	}
	l := &server.Language
	l.Name = e.Name
	l.Title = cmp.Or(e.title, e.Name)
	l.Extensions = e.Extensions
	l.Markers = e.Markers
	l.Programs = []engines.Program{e.program()}
	l.EngineName = filepath.Base(e.program().Title)
	l.IsBuildFile = func(path string) bool { return slices.Contains(e.Markers, filepath.Base(path)) }
	server.Prepare = e.prepare
	server.LanguageID = func(string) string { return cmp.Or(e.LanguageID, e.Name) }
	return server.Entry(), nil
}

// with lays the user's fields over those that are known.
func (e entry) with(added config.ServerConfig) entry {
	e.Name = added.Name
	e.LanguageID = cmp.Or(added.LanguageID, e.LanguageID)
	e.LineComment = cmp.Or(added.LineComment, e.LineComment)
	if added.Command != nil {
		e.Command = added.Command
		e.serverTitle = ""
		e.advice = `Install it, or correct "command" in the setting languageServers.`
	}
	if added.Extensions != nil {
		e.Extensions = added.Extensions
	}
	if added.Markers != nil {
		e.Markers = added.Markers
	}
	e.Settings = merged(e.Settings, added.Settings)
	e.InitializationOptions = merged(e.InitializationOptions, added.InitializationOptions)
	return e
}

func merged(base, over lsp.Object) lsp.Object {
	result := lsp.Object{}
	maps.Copy(result, base)
	for key, value := range over {
		under, _ := result[key].(lsp.Object)
		if object, nested := value.(lsp.Object); nested {
			value = merged(under, object)
		}
		result[key] = value
	}
	return result
}

func (e entry) prepare(ctx context.Context, startOptions lang.StartOptions) (generic.Setup, error) {
	found, err := startOptions.Programs.Ensure(ctx, e.program())
	if err != nil {
		return generic.Setup{}, err
	}
	options := maps.Clone(e.InitializationOptions)
	for key, value := range options {
		if value == dataFolder {
			options[key] = startOptions.DataDir
		}
	}
	return generic.Setup{
		Process: proc.Spec{Path: found.Path, Args: e.Command[1:], Dir: startOptions.Root, Env: startOptions.Programs.Environ(ctx)},
		Version: found.Version, Settings: e.Settings, Options: options,
	}, nil
}

func (e entry) program() engines.Program {
	program := engines.Program{
		Name: e.Name + "-server", Title: cmp.Or(e.serverTitle, e.Command[0]), Language: e.Name,
		Probe: engines.Unversioned{}, Advice: e.advice,
	}
	if filepath.IsAbs(e.Command[0]) {
		program.Path = e.Command[0]
	} else {
		program.Command = e.Command[0]
	}
	return program
}

// dataFolder stands, as the value of an initialization option, for a folder that is the engine's alone.
const dataFolder = "$DATA"

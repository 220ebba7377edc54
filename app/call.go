package app

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"sextant/discovery"
	"sextant/internal/fault"
	"sextant/server"
	"sextant/tools"
)

// Call runs one tool: on the running server if there is one, and else in this
// process, with no time limit. The folder root is offered as the client's root.
func Call(ctx context.Context, options Options, name string, arguments json.RawMessage, root string) (tools.Result, error) {
	index := slices.IndexFunc(options.Tools, func(tool tools.Tool) bool { return tool.Name == name })
	if index < 0 {
		return tools.Result{}, fault.New(fault.NotFound, "there is no tool %q", name).
			WithHint("Choose from: %s.", strings.Join(toolNames(options.Tools), ", "))
	}
	roots := []string{root}
	endpoint, err := options.Folders.Endpoint().Read()
	if err == nil {
		return server.CallRemote(ctx, endpoint.URL, endpoint.Token, name, arguments, roots)
	} else if !errors.Is(err, discovery.ErrNoServer) {
		return tools.Result{}, err
	}

	c := Open(options)
	defer c.Close()
	settings, err := c.usableSettings()
	if err != nil {
		return tools.Result{}, err
	}
	tool := options.Tools[index]
	if tool.Profile != c.options.profile(settings) {
		return tools.Result{}, fault.New(fault.Unsupported, "the tool %s belongs to another profile", name).
			WithHint(`Set "profile" to %q in %s.`, tool.Profile, options.Folders.Settings())
	}
	if !slices.Contains(toolNames(c.options.toolsOn(settings)), name) {
		return tools.Result{}, fault.New(fault.Unsupported, "the tool %s is off", name).
			WithHint(`Turn it on under "tools", or add %q to "toolsets", in %s.`, tool.Toolset, options.Folders.Settings())
	}
	env := tools.Env{
		Workspace: c.workspace,
		Format:    settings.Format,
		Roots:     func(context.Context) []string { return roots },
		Log:       c.log.Logger,
	}
	return tool.Run(ctx, env, arguments), nil
}

func toolNames(list []tools.Tool) []string {
	names := make([]string, len(list))
	for i, tool := range list {
		names[i] = tool.Name
	}
	return names
}

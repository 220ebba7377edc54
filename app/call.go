package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"sextant/app/control"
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
		return tools.Result{}, UnknownTool(options.Tools, name)
	}
	roots := []string{root}
	endpoint, err := options.Folders.Endpoint().Read()
	if err == nil {
		call := server.RemoteCall{
			URL: endpoint.URL, Token: endpoint.Token, Tool: name, Arguments: arguments, Roots: roots, Format: options.Overrides.Format,
		}
		result, err := call.Do(ctx)
		if tool := options.Tools[index]; result.IsError && strings.Contains(result.Text, `\" is switched on"`) {
			result = tools.Failure(fault.New(fault.NotFound, "no tool named %q is switched on", name).
				WithHint(`Turn on the toolset %q of the profile %q: in the Tools tab, or under "toolsets" in %s.`,
					tool.Toolset, tool.Profile, options.Folders.Settings()))
		}
		return result, err
	} else if !errors.Is(err, discovery.ErrNoServer) {
		return tools.Result{}, err
	}

	if options.OnAlone != nil {
		_, running := control.Running(options.Folders.State)
		options.OnAlone(running)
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
		Format:    cmp.Or(options.Overrides.Format, settings.Format),
		Agent:     "sextant call",
		ReadOnly:  settings.ReadOnly,
		Roots:     func(context.Context) []string { return roots },
		Log:       c.log.Logger,
	}
	return tool.Run(ctx, env, arguments), nil
}

// UnknownTool is the error for a name that no tool has. It suggests the nearest.
func UnknownTool(all []tools.Tool, name string) error {
	nearest := slices.MinFunc(toolNames(all), func(a, b string) int { return distance(a, name) - distance(b, name) })
	return fault.New(fault.NotFound, "there is no tool %q", name).WithHint("Did you mean %s? `sextant tools` lists them.", nearest)
}

// distance forgives an abbreviation.
func distance(known, typed string) int {
	return 2*levenshtein.ComputeDistance(known[:min(len(known), len(typed))], typed) + levenshtein.ComputeDistance(known, typed)
}

func toolNames(list []tools.Tool) []string {
	names := make([]string, len(list))
	for i, tool := range list {
		names[i] = tool.Name
	}
	return names
}

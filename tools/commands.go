package tools

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/editor"
	"sextant/internal/text"
)

const maxCommandOutput = 16_000

type listCommandsArguments struct {
	Query string `json:"query" doc:"Part of a command's name or title, ignoring case"`
	inProject
	paging
}

type commandList struct {
	Editor   string           `json:"editor"`
	Commands []editor.Command `json:"commands"`
	page
}

var listCommands = New(Spec{
	Name: "list_commands", Title: "List editor commands", Toolset: "editor", Annotations: reads,
	Description: "Lists the commands of the last focused editor, for execute_command.",
}, func(ctx context.Context, call *Call, args listCommandsArguments) (list commandList, err error) {
	front, err := call.env.Workspace.Editors().Survey(ctx).Front()
	if err != nil {
		return list, err
	}
	commands, err := front.Commands(ctx)
	if err != nil {
		return list, err
	}
	commands = slices.DeleteFunc(commands, func(c editor.Command) bool {
		return !strings.Contains(strings.ToLower(c.Command+"\n"+c.Title), strings.ToLower(args.Query))
	})
	slices.SortFunc(commands, func(a, b editor.Command) int { return strings.Compare(a.Command, b.Command) })
	list.Editor = front.Name()
	list.Commands, list.page, err = paginate(
		args.paging,
		commands,
		list,
		func(c editor.Command) any { return c },
		func(c editor.Command) editor.Command { return c },
	)
	return list, err
})

type executeCommandArguments struct {
	Command   string   `json:"command" required:"true" doc:"From list_commands"`
	Arguments []string `json:"arguments" maxBytes:"none" doc:"VS Code parses JSON values and file: URIs"`
	inProject
}

type executedCommand struct {
	Editor   string `json:"editor"`
	Executed bool   `json:"executed"`
	Output   string `json:"output,omitempty"`
}

var executeCommand = New(Spec{
	Name: "execute_command", Title: "Execute editor command", Toolset: "editor-commands", Annotations: runsCode,
	Description: "Runs a command in the last focused editor. It confirms only that the command ran. To save, use save_buffer.",
}, func(ctx context.Context, call *Call, args executeCommandArguments) (executedCommand, error) {
	front, err := call.env.Workspace.Editors().Survey(ctx).Front()
	if err != nil {
		return executedCommand{}, err
	}
	output, err := front.Execute(ctx, args.Command, args.Arguments)
	return executedCommand{front.Name(), true, text.Clipped(output, maxCommandOutput)}, err
})

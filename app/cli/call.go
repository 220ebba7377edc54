package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/internal/progress"
	"sextant/tools"
)

func (l *commandLine) callCommand() *cobra.Command {
	var catalogue strings.Builder
	for _, tool := range l.build.Tools {
		fmt.Fprintf(&catalogue, "\n  %-20s %s", tool.Name, tool.Title)
	}
	return &cobra.Command{
		Use:   "call TOOL [JSON | key=value...]",
		Short: "Call one tool and print its result",
		Long: "Call one tool and print its result. The call goes to the running server, or runs\n" +
			"in this process if there is none. The working folder is the default project.\n\nTools:" + catalogue.String(),
		Example: "  sextant call get_problems severity=all\n" +
			"  sextant call find_references symbol=Cache.get paths='src/**' paths='!**/gen/**'\n" +
			`  sextant call search_symbols '{"query": "Cache", "maxResults": 5}'`,
		ValidArgsFunction: l.completeCall,
		RunE: l.withOptions(func(command *cobra.Command, words []string, options app.Options) error {
			if len(words) == 0 {
				return misuse("call takes the name of a tool")
			}
			arguments, err := parseArguments(words[1:])
			if err != nil {
				return err
			}
			here, err := os.Getwd()
			if err != nil {
				return fmt.Errorf("finding the working folder: %w", err)
			}
			ctx := progress.With(command.Context(), progressPrinter(command.ErrOrStderr()))
			result, err := app.Call(ctx, options, words[0], arguments, here)
			if err != nil {
				return err
			}
			printf(command, "%s\n", result.Text)
			if result.IsError {
				return errReported
			}
			return nil
		}),
	}
}

// parseArguments leaves every key=value a string, which each tool reads as the
// type that it needs. A repeated key makes a list.
func parseArguments(words []string) (json.RawMessage, error) {
	if len(words) > 0 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		if len(words) > 1 {
			return nil, misuse("give one JSON object, in quotes, or key=value words, not both")
		}
		if err := json.Unmarshal([]byte(words[0]), new(map[string]any)); err != nil {
			return nil, misuse("the arguments are not valid JSON: %v", err)
		}
		return json.RawMessage(words[0]), nil
	}
	values := map[string][]string{}
	for _, word := range words {
		key, value, found := strings.Cut(word, "=")
		if !found || key == "" {
			return nil, misuse("%q is neither key=value nor a JSON object", word)
		}
		// The server does not know our working folder.
		first, _, _ := strings.Cut(filepath.ToSlash(value), "/")
		if (key == "project" || key == "path") &&
			(first == "." || first == "..") {
			if absolute, err := filepath.Abs(value); err == nil {
				value = absolute
			}
		}
		values[key] = append(values[key], value)
	}
	arguments := map[string]any{}
	for key, list := range values {
		arguments[key] = list
		if len(list) == 1 {
			arguments[key] = list[0]
		}
	}
	return json.Marshal(arguments)
}

func (l *commandLine) completeCall(_ *cobra.Command, words []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	if len(words) == 0 {
		for _, tool := range l.build.Tools {
			choices = append(choices, cobra.CompletionWithDesc(tool.Name, tool.Title))
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
	if index := slices.IndexFunc(l.build.Tools, func(tool tools.Tool) bool { return tool.Name == words[0] }); index >= 0 {
		var schema struct{ Properties map[string]any }
		_ = json.Unmarshal(l.build.Tools[index].InputSchema(), &schema) // With no schema there is nothing to offer.
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			choices = append(choices, name+"=")
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// progressPrinter prints at most a line a second, and none for quick work.
func progressPrinter(out io.Writer) func(message string) {
	var mu sync.Mutex // Guards last and printed.
	last, printed := "", time.Now()
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if message != last && message != "" && time.Since(printed) >= time.Second {
			last, printed = message, time.Now()
			fmt.Fprintln(out, message)
		}
	}
}

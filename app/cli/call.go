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
	"sextant/internal/fault"
	"sextant/internal/progress"
	"sextant/tools"
)

func (l *commandLine) callCommand() *cobra.Command {
	var check bool
	var flags toolFlags
	command := &cobra.Command{
		Use:   "call TOOL [JSON | key=value...]",
		Short: "Call one tool and print its result",
		Long: "Call one tool and print its result. The call goes to the running server, or runs\n" +
			"in this process if there is none. The working folder is the default project.\n\n" +
			"`sextant tools` lists the tools, and `sextant call TOOL --help` a tool's arguments.",
		Example: "  sextant call get_problems severity=all\n" +
			"  sextant call find_references symbol=Cache.get paths='src/**' paths='!**/gen/**'\n" +
			`  sextant call search_symbols '{"query": "Cache", "maxResults": 5}'`,
		ValidArgsFunction: l.completeCall,
		RunE: l.withOptions(func(command *cobra.Command, words []string, options app.Options) error {
			if len(words) == 0 {
				return misuse("call takes the name of a tool")
			}
			if err := flags.apply(command, &options.Overrides); err != nil {
				return err
			}
			arguments, err := parseArguments(words[1:])
			if err != nil {
				return err
			}
			here, err := os.Getwd()
			if err != nil {
				return fmt.Errorf("finding the working folder: %w", err)
			}
			options.OnAlone = func(instanceRunning bool) {
				why := "Sextant is not running"
				if instanceRunning {
					why = "Sextant's server is down (`sextant status` says why)"
				}
				command.PrintErrln(why + ", so this call is answered by a process of its own, which knows no other runs or editors.")
			}
			ctx := progress.With(command.Context(), progressPrinter(command.ErrOrStderr()))
			result, err := app.Call(ctx, options, words[0], arguments, here)
			// A run that outlasts its call has not passed yet.
			for check && err == nil && result.Outcome.RunID != "" && result.Outcome.Summary == "running" {
				arguments, _ = json.Marshal(map[string]string{"runId": result.Outcome.RunID}) // It holds only strings.
				result, err = app.Call(ctx, options, "get_test_results", arguments, here)
			}
			if err != nil {
				return err
			}
			printResult(command, result)
			if result.IsError || check && result.Outcome.Failed {
				return errReported
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&check, "check", false, "wait for a run to end, and exit with 1 if it fails or the code has errors")
	flags.addFormat(command)
	l.helpWithTool(command)
	return command
}

// printResult prints the text as it is. For a person at a terminal, a diff follows it unescaped.
func printResult(command *cobra.Command, result tools.Result) {
	var parts struct {
		Diff  json.RawMessage
		Error fault.Error
	}
	_ = json.Unmarshal([]byte(result.Text), &parts) // Another format has neither.
	var diff string
	if json.Unmarshal(parts.Diff, &diff) == nil && diff != "" && isTerminal(command.OutOrStdout()) {
		printf(command, "%s\n\n%s", strings.Replace(result.Text, string(parts.Diff), `"(below)"`, 1), diff)
		return
	}
	printf(command, "%s\n", result.Text)
	if _, trust, found := strings.Cut(parts.Error.Hint, "or to run: "); found && parts.Error.Code == fault.Untrusted {
		command.PrintErrln("To trust it, run:", trust)
	}
}

func isTerminal(out io.Writer) bool {
	file, isFile := out.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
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

// Unused is Sextant with one more tool, which lists the declarations that nothing uses.
package main

import (
	"context"
	"fmt"

	"sextant/app/launch"
	"sextant/tools"
)

func main() {
	launch.Main(tools.New(tools.Spec{
		Name:        "acme_find_unused",
		Title:       "Find unused declarations",
		Description: "Lists the declarations that no code in the project refers to, with their source.",
		Toolset:     "acme",
		Annotations: tools.Annotations{ReadOnly: true, Idempotent: true},
	}, findUnused))
}

type arguments struct {
	Query   string `json:"query" required:"true" doc:"A name or a pattern, such as parse*"`
	Project string `json:"project" doc:"Project name, or any absolute path in it. Usually inferred."`
}

type result struct {
	Root   string        `json:"root"`
	Unused []declaration `json:"unused"`
}

type declaration struct {
	tools.Symbol
	Source string `json:"source"`
}

func findUnused(ctx context.Context, call *tools.Call, args arguments) (result, error) {
	project, err := call.Project(ctx, args.Project)
	if err != nil {
		return result{}, err
	}
	if err := checkCompiles(ctx, project); err != nil {
		return result{}, err
	}
	symbols, err := project.Symbols(ctx, args.Query)
	if err != nil {
		return result{}, err
	}
	found := result{Root: project.Root(), Unused: []declaration{}}
	for _, symbol := range symbols {
		uses, err := project.References(ctx, symbol.Symbol)
		if err != nil {
			return result{}, err
		}
		if len(uses) > 0 {
			continue
		}
		source, err := project.Source(ctx, symbol.Symbol)
		if err != nil {
			return result{}, err
		}
		found.Unused = append(found.Unused, declaration{symbol, source})
	}
	return found, nil
}

// checkCompiles fails for broken code, in which a misspelt call would hide a use.
func checkCompiles(ctx context.Context, project tools.Project) error {
	problems, err := project.Problems(ctx)
	for _, problem := range problems {
		if problem.Severity == "error" {
			message := fmt.Sprintf("the project does not compile: %s:%d: %s", problem.Path, problem.Line, problem.Message)
			return tools.NewError("conflict", message, "Fix the errors that get_problems lists, and call again.")
		}
	}
	return err
}

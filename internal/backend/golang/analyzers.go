package golang

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/watch"
)

// analyzers are those of gopls that stay on, for their quick fixes. gopls runs its analyzers
// on each package with an open file, and the others would have it analyse every dependency.
var analyzers = []string{
	"assign",
	"composites",
	"fillreturns",
	"hostport",
	"nonewvars",
	"noresultvalues",
	"sigchanyzer",
	"stringintconv",
	"timeformat",
	"unreachable",
	"unusedvariable",
}

// analyzerSwitches names each analyzer, since no setting turns them all off.
func analyzerSwitches(ctx context.Context, gopls string, env []string) (lsp.Object, error) {
	output, err := proc.Output(ctx, proc.Spec{Path: gopls, Args: []string{"api-json"}, Env: env})
	if err != nil {
		return nil, err
	}
	var api struct{ Analyzers []struct{ Name string } }
	if err := json.Unmarshal(output, &api); err != nil {
		return nil, fmt.Errorf("reading the output of gopls api-json: %w", err)
	}
	switches := lsp.Object{}
	for _, analyzer := range api.Analyzers {
		switches[analyzer.Name] = slices.Contains(analyzers, analyzer.Name)
	}
	return switches, nil
}

// SupportsOverlay accepts only new text for existing files: gopls cannot be told that one on disk is gone. The copy of
// a package that is imported through a link would not get the overlay.
func (e *engine) SupportsOverlay(changes []watch.Change) bool {
	return len(e.untrackedPackages.tracker.FolderLinks()) == 0 &&
		!slices.ContainsFunc(changes, func(change watch.Change) bool { return change.Kind != watch.Changed })
}

package code

import (
	"context"
	"path/filepath"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// MoveSymbol moves a declaration to another file, which need not exist, and updates the imports and the uses.
func MoveSymbol(ctx context.Context, project *workspace.Project, target Target, destination string, options EditOptions) (Edited, error) {
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{refactoring: true}
		snapshot, symbol, err := resolveOne(ctx, view, target, answer)
		if err != nil {
			return answer, err
		}
		file, err := writable(project, destination)
		if err != nil {
			return answer, err
		}
		switch {
		case symbol.ID == "" || symbol.Kind == lang.Package:
			return answer, fault.New(fault.InvalidArgument, "%s is local, or a package or a module", symbol.Name).
				WithHint("Name a type, a function, a constant or a variable. move_file moves files and packages.")
		case !slices.Contains(snapshot.Language.Extensions, filepath.Ext(file.Path)) || text.Exists(file.Path) && !isFile(file.Path):
			return answer, fault.New(fault.InvalidArgument, "%s is not a %s source file", destination, snapshot.Language.Title).
				WithHint("Pass the path of a file as `destination`. It is created if need be.")
		case file.Path == symbol.Path:
			return answer, fault.New(fault.InvalidArgument, "%s is already in %s", symbol.Name, destination).WithHint("Name another file.")
		}
		move := lang.SymbolMove{Symbol: symbol, Destination: file.Path, Force: options.Force}
		move.Uses, err = accountForAll(ctx, view, snapshot, symbol, answer, options)
		if err != nil {
			return answer, err
		}
		key := workspace.KeyOf("moveSymbol", keyOf(symbol), file.Path, options.Force)
		answer.Edit, err = planOnly(ctx, project, snapshot, key, func(ctx context.Context, engine lang.Refactorer, plan *edit.Plan) error {
			if mover, can := engine.(lang.SymbolMover); can {
				return mover.MoveSymbol(ctx, plan, move)
			}
			return notOffered("move a declaration", snapshot)
		})
		if err == nil {
			answer.Mentions = answer.occurrences.mentionsLeft(answer.Edit, answer.language, symbol)
		}
		return answer, err
	})
}

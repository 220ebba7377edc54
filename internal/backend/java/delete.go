package java

import (
	"context"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// Delete removes a file along with its last type.
func (e *engine) Delete(ctx context.Context, plan *edit.Plan, symbols []lang.Symbol) error {
	v := e.newEditBuilder(plan)
	if err := v.refuseGenerated(ctx, symbols, false); err != nil {
		return err
	}
	targets, err := v.declarations(ctx, symbols)
	if err != nil {
		return err
	}
	var reply struct {
		Changes []draft
		Emptied []string
	}
	if err := v.propose(ctx, "delete", lsp.Object{"targets": targets}, &reply); err != nil {
		return err
	}
	for _, served := range reply.Emptied {
		if err := plan.Delete(v.pathOf(served)); err != nil {
			return err
		}
	}
	if err := v.take(ctx, reply.Changes); err != nil {
		return err
	}
	return v.commit()
}

func (r *reader) declarations(ctx context.Context, symbols []lang.Symbol) (targets []target, err error) {
	targets = make([]target, len(symbols))
	for i, symbol := range symbols {
		targets[i], err = r.targetAt(ctx, symbol.Path, symbol.At)
		if err != nil {
			return nil, err
		}
	}
	return targets, nil
}

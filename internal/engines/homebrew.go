package engines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"sextant/internal/proc"
)

// Homebrew installs a formula, in Homebrew's own folder. Formulas cannot be pinned, so it is used only when the
// version on offer is in the tested range, or the program has a self-test.
type Homebrew struct{ Formula string }

func (Homebrew) client(j *job) string {
	return j.client([]string{"brew"}, []string{"$HOMEBREW_PREFIX/bin/brew"})
}

func (h Homebrew) route(_ context.Context, j *job) (route, error) {
	if h.client(j) == "" {
		return 0, errors.New("there is no Homebrew")
	}
	return viaUsersClient, nil
}

func (h Homebrew) follow(ctx context.Context, j *job) (string, error) {
	brew := h.client(j)
	var info struct {
		Formulae []struct{ Versions struct{ Stable string } }
	}
	output, err := proc.Output(ctx, proc.Spec{Path: brew, Args: []string{"info", "--json=v2", "--formula", h.Formula}, Env: j.env})
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil || json.Unmarshal(output, &info) != nil || len(info.Formulae) == 0 {
		return "", unavailableError("Homebrew does not offer " + h.Formula)
	}
	if offered := info.Formulae[0].Versions.Stable; !j.program.Tested.Contains(offered) && j.program.SelfTest == nil {
		return "", unavailableError(fmt.Sprintf("Homebrew's %s is the untested version %s", h.Formula, offered))
	}
	j.begin(ctx, "with Homebrew")
	failure := j.run(ctx, brew, []string{"install", "--formula", h.Formula}, "HOMEBREW_NO_INSTALL_CLEANUP=1")
	prefix, err := proc.Output(ctx, proc.Spec{Path: brew, Args: []string{"--prefix", h.Formula}, Env: j.env})
	if failure != nil {
		err = failure
	}
	return strings.TrimSpace(string(prefix)), err
}

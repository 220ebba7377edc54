package workspace

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"sextant/internal/engines"
	"sextant/internal/fault"
)

func (r *rig) connect(names ...string) {
	var roots []string
	for _, name := range names {
		roots = append(roots, filepath.Join(r.root, name))
	}
	r.Anticipate(r.t.Context(), roots)
}

func TestAConnectionStartsOnlyTrustedProjectsAndDoesNotKeepThemAwake(t *testing.T) {
	withThree(t, usual, func(t *testing.T, r *rig) {
		r.options.OnUntrusted = func(root string) { t.Errorf("%s was offered for trust", root) }
		r.connect("../project", "gone")
		r.wantAfter(time.Second, "")
		r.connect("a")
		r.wantEvents("opened by connection", "active by connection")
		r.wantAfter(9*time.Minute, "active")
		r.connect("a")
		r.wantAfter(time.Minute, "dormant")
	})
}

func TestAConnectionLeavesHalfOfTheMemoryBudget(t *testing.T) {
	withThree(t, Lifecycle{MemoryBudget: 250 << 20}, func(_ *testing.T, r *rig) {
		r.connect("a", "b", "c")
		r.wantAfter(time.Minute, "active active closed")
	})
}

func TestAConnectionInstallsNothingAndACallStillDoes(t *testing.T) {
	withThree(t, usual, func(t *testing.T, r *rig) {
		manager := engines.NewManager(engines.Options{Dir: t.TempDir()})
		manager.Configure(engines.Config{Install: true})
		var stopped bool
		r.onStart = func(ctx context.Context) error {
			_, err := manager.Ensure(ctx, engines.Program{Name: "absentd", Title: "absentd"})
			stopped = ctx.Err() != nil
			return err
		}
		r.connect("a")
		r.wantAfter(time.Second, "dormant")
		if engine := r.Status()[0].Engines[0]; !stopped || engine.State != Stopped || engine.Error != "" {
			t.Errorf("the start was stopped: %v; the engine is %+v", stopped, engine)
		}
		if err := r.project("a").Wake(t.Context(), ByCall); stopped || !fault.Is(err, fault.EngineMissing) {
			t.Errorf("the call's start was stopped: %v, with %v", stopped, err)
		}
	})
}

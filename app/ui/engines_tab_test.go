//go:build !nogui && linux

package ui

import (
	"testing"
)

func TestAWrongEnginePathIsRefusedOrCanBeReset(t *testing.T) {
	u := launch(t, `{"installEngines": false, "enginePaths": {"gopls": "/no/such/gopls"}}`)
	u.openTab("Engines")
	u.sees("no usable copy at /no/such/gopls")
	if u.window.selected.button.Icon != warningSign {
		t.Error("the tab has no warning sign")
	}
	u.press("Reset")
	u.stopsSeeing("/no/such/gopls")

	u.choose("Use my own copy…")
	u.submit(u.entry("The program"), "/no/such/engine")
	u.sees("Use your own", "/no/such/engine")
	if saved := u.saved().EnginePaths; len(saved) > 0 {
		t.Errorf("the saved paths are %q", saved)
	}
}

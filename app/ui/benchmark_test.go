//go:build !nogui && linux

package ui

import (
	"fmt"
	"path/filepath"
	"testing"
)

// BenchmarkCrowdedWindow times what holds up the UI thread with 500 changes, a diff of 200 files and 50 projects.
// It does not paint.
func BenchmarkCrowdedWindow(b *testing.B) {
	u, root := openShop(b)
	must(0, u.controller.SetToolset("files", true))
	for n := range 499 {
		u.call("create_file", fmt.Sprintf(`{"path": "notes/%d.txt", "content": "a note"}`, n))
	}
	for n := range 199 {
		write(b, filepath.Join(root, fmt.Sprintf("caller%d.go", n)), fmt.Sprintf("package main\n\nfunc caller%d() { First() }\n", n))
	}
	u.call("rename", `{"symbol": "First", "newName": "One"}`)
	for range 49 {
		must(0, u.controller.AddProject(b.TempDir()))
	}
	u.until("the projects", func() bool { return len(u.state.Projects) == 50 })
	u.openTab("Changes")
	u.sees("1 to 20 of 500", "200 files")

	for _, name := range []string{"Changes", "Projects"} {
		b.Run("open-"+name, func(b *testing.B) {
			for b.Loop() {
				u.window.selected.view = view{}
				u.openTab(name)
				u.sees("1 to 20 of")
			}
		})
		b.Run("redraw-"+name, func(b *testing.B) {
			for b.Loop() {
				u.show(u.controller.State())
			}
		})
	}
	b.Run("open-diff", func(b *testing.B) {
		for b.Loop() {
			u.openTab("Changes")
			u.press("Diff")
			u.sees("· modified")
		}
	})
}

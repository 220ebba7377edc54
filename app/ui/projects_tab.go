//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/workspace"
	"sextant/prefs"
)

func projectsNeedUser(state app.State) bool {
	return len(state.Refused) > 0 || slices.ContainsFunc(state.Projects, hasFailed)
}

func hasFailed(project app.Project) bool { return len(project.Failures) > 0 }

func (u *ui) projectsView() view {
	offers := newRows(itself, u.offerRow)
	projects := newRows(func(p app.Project) string { return p.Root }, u.projectRow)
	empty := newEmptyNote(theme.FolderIcon())
	filter := newEntry("Filter by name or path")
	filter.OnChanged = func(string) { u.redraw() }
	filterRow := filter.placed()
	var content *container.Scroll
	pages := newPager(func() {
		content.ScrollToTop()
		u.redraw()
	})
	folders := newButton("Folders and limits…", func() { u.window.push(u.foldersView()) })
	content = page(withButtons(title("Projects"), folders), offers.box, filterRow, empty.Container, projects.box, pages.bar)
	return view{content, func(state app.State) {
		offers.show(state.Refused)
		all := slices.Concat(state.Projects, state.RecentProjects)
		shown := slices.DeleteFunc(slices.Clone(all), func(p app.Project) bool { return !matches(filter.Text, p.Name, p.Root) })
		slices.SortFunc(shown, func(a, b app.Project) int {
			return cmp.Or(app.TrueFirst(hasFailed(a), hasFailed(b)), strings.Compare(a.Root, b.Root))
		})
		projects.show(pageOf(pages, shown))
		setVisible(filterRow, len(all) > pageSize/2 || filter.Text != "")
		switch {
		case len(shown) > 0:
			empty.say("")
		case len(all) > 0:
			empty.say("No project matches the filter.")
		case len(state.Settings.TrustedFolders) > 0:
			empty.say("A project in your trusted folders shows here once an agent has asked about it.")
		default:
			empty.say("No projects yet. Under Folders and limits, trust the folder that holds your repositories.")
		}
	}}
}

func (u *ui) offerRow(root string) (fyne.CanvasObject, func(string)) {
	sign := newDot()
	sign.set(widget.WarningImportance)
	path := says(prefs.Abbreviate(root))
	path.Wrapping = fyne.TextWrapBreak
	text := lines(
		heading(cmp.Or(u.state.RefusedBy[root], "An agent")+" asked for a folder that is not trusted"),
		path, paragraph("Opening it runs its build scripts.", widget.LowImportance),
	)
	trust := newButton("Trust", func() { u.trust(root) }).as(widget.HighImportance)
	return ruled(withRowButtons(sign.beside(text), trust, newButton("Dismiss", func() { u.controller.Dismiss(root) }))), nil
}

func (u *ui) projectRow(project app.Project) (fyne.CanvasObject, func(app.Project)) {
	sign, name := newDot(), heading("")
	facts, failures := oneLine("", widget.LowImportance), paragraph("", widget.DangerImportance)
	action := newButton("Start", nil)
	more := menuButton(func() []*fyne.MenuItem { return u.projectMenu(project) })
	row := ruled(withRowButtons(sign.beside(lines(name, facts, failures)), column(actionWidth, action), more))
	return row, func(current app.Project) {
		project = current
		words, importance := describeProject(project)
		sign.set(importance)
		setText(name, project.Name)
		setText(facts, words)
		var wrong []string
		for _, failure := range project.Failures {
			// A program's name keeps its spelling at the start of a sentence.
			if !slices.ContainsFunc(project.Engines, func(e app.ProjectEngine) bool { return strings.HasPrefix(failure, e.Name+" ") }) {
				failure = app.Sentence(failure)
			}
			wrong = append(wrong, cut(forWindow(strings.Join(strings.Fields(failure), " ")), 400))
		}
		setText(failures, strings.Join(wrong, "\n"))
		next := u.projectAction(project)
		action.set(next.label, next.importance, next.action)
	}
}

func describeProject(project app.Project) (string, widget.Importance) {
	state, importance := "Asleep", widget.MediumImportance
	switch {
	case hasFailed(project) && project.State == workspace.Active:
		state, importance = "Partly loaded", widget.DangerImportance
	case hasFailed(project):
		state, importance = "Failed", widget.DangerImportance
	case project.Starting():
		state, importance = "Loading", widget.HighImportance
	case project.State == workspace.Active:
		state, importance = "Ready", widget.SuccessImportance
	case project.State == workspace.Closed:
		state, importance = "Not open", widget.LowImportance
	}
	facts := []string{state}
	for _, engine := range project.Engines {
		if engine.State == workspace.Starting {
			facts = append(facts, cmp.Or(engine.Progress, "starting "+engine.Name))
		}
	}
	if project.Pinned {
		facts = append(facts, "pinned")
	}
	if project.Problems != nil {
		facts = append(facts, text.Count(project.Problems.Errors, "error"))
	}
	if project.Runs > 0 {
		facts = append(facts, text.Count(project.Runs, "run"))
	}
	if project.MemoryBytes > 0 {
		// In tens, so that the row is not redrawn for each page of memory.
		facts = append(facts, fmt.Sprintf("%d MB", (project.MemoryBytes>>20+9)/10*10))
	}
	facts = append(facts, prefs.Abbreviate(project.Root))
	for _, folder := range project.Joined {
		facts = append(facts, "joined with "+prefs.Abbreviate(folder))
	}
	return strings.Join(facts, " · "), importance
}

// projectAction is the one thing that the user most likely wants of a project now.
func (u *ui) projectAction(project app.Project) answer {
	missing := slices.IndexFunc(project.Engines, func(e app.ProjectEngine) bool { return e.State == workspace.Missing })
	switch {
	case missing >= 0:
		language := project.Engines[missing].Language
		canInstall := !slices.ContainsFunc(u.state.Engines, func(e app.Engine) bool {
			return e.Language == language && !e.Optional && e.Problem != nil && (e.Override != "" || !e.Installable)
		})
		if !canInstall {
			return answer{"Engines…", widget.HighImportance, func() { u.openTab("Engines") }}
		}
		return answer{"Install", widget.HighImportance, func() {
			u.work(func(ctx context.Context) error { return u.controller.InstallFor(ctx, language) }, u.reporter("Could not install the engine"))
			u.openTab("Engines")
		}}
	case hasFailed(project):
		return answer{"Try again", widget.HighImportance, func() { u.restart(project) }}
	case project.Runs > 0:
		return answer{label: "Runs…", action: func() { u.openTab("Runs") }}
	case project.Pinned:
		return answer{label: "Unpin", action: func() { u.save(func() error { return u.controller.UnpinProject(project.Root) }) }}
	case project.State == workspace.Active:
		return answer{label: "Sleep", action: func() {
			u.work(func(ctx context.Context) error { return u.controller.SleepProject(ctx, project.Root) },
				u.reporter("Could not put "+project.Name+" to sleep"))
		}}
	}
	return answer{label: "Start", action: func() { u.inBackground(func() { u.controller.Warm(project.Root) }) }}
}

func (u *ui) restart(project app.Project) {
	u.change("Could not restart "+project.Name, func() error { return u.controller.RestartProject(project.Root) })
}

func (u *ui) projectMenu(project app.Project) []*fyne.MenuItem {
	items := []*fyne.MenuItem{fyne.NewMenuItem("Open folder", func() { u.open(project.Root) })}
	if !project.Pinned {
		items = append(items, fyne.NewMenuItem("Pin, so that it never sleeps", func() {
			u.save(func() error { return u.controller.PinProject(project.Root) })
		}))
	}
	if project.State != workspace.Closed {
		items = append(items, fyne.NewMenuItem("Restart, and rebuild its indexes", func() { u.restart(project) }))
	}
	// One that opened by itself goes when its folder is no longer trusted.
	if project.Added || slices.ContainsFunc(u.state.RecentProjects, func(p app.Project) bool { return p.Root == project.Root }) {
		items = append(items, fyne.NewMenuItem("Remove from the list", func() {
			u.save(func() error { return u.controller.RemoveProject(project.Root) })
		}))
	}
	return items
}

// checkFullPath refuses a relative path, since a window has no working folder
// that its user would know.
func checkFullPath(dir string) error {
	const hint = "Enter a folder's full path, or one that starts with ~/, or choose Browse."
	if dir == "" {
		return fault.New(fault.InvalidArgument, "no folder was given").WithHint(hint)
	}
	if !filepath.IsAbs(prefs.Expand(dir)) {
		return fault.New(fault.InvalidArgument, "%q is not a full path", dir).WithHint(hint)
	}
	return nil
}

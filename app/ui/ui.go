//go:build !nogui

// Package ui draws the tray and the window from the controller's state, and
// turns clicks into calls of the controller. It is the only importer of Fyne.
package ui

import (
	"context"
	"sync/atomic"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/driver/desktop"

	"sextant/app"
	"sextant/app/ui/hush"
	"sextant/assets"
	"sextant/internal/safe"
)

// appID is the ID in FyneApp.toml.
const appID = "app.sextant"

// By now Fyne has initialised.
func init() { hush.End() }

// Desktop is the user's graphical session.
type Desktop struct{}

// Run returns when the user quits or ctx ends. It needs the main goroutine.
func (Desktop) Run(ctx context.Context, controller *app.Controller, showWindow bool) {
	// A plain `go build` does not read FyneApp.toml.
	fyneapp.SetMetadata(fyne.AppMetadata{
		ID: appID, Name: "Sextant", Version: app.Version, Icon: fyne.NewStaticResource("icon.png", assets.Icon),
		Migrations: map[string]bool{"fyneDo": true},
	})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	u := newUI(ctx, fyneapp.NewWithID(appID), controller)
	if host, ok := u.fyne.(desktop.App); ok && canOfferTray() {
		u.tray = &tray{ui: u, host: host}
	}
	if showWindow {
		u.state = controller.State()
		u.openWindow()
	}
	u.show(controller.State())
	u.fyne.Lifecycle().SetOnStarted(func() {
		controller.Watch(func(state app.State) { u.do(func() { u.show(state) }) })
		safe.Go(func() { u.handleRequests(ctx) })
		leaveDock(func() { u.do(u.openWindow) })
		if showWindow {
			u.window.RequestFocus() // Leaving the Dock may send it behind other apps.
		}
		u.mayThrottle = true
		u.throttleIdleLoop()
	})
	// Fyne queues this hook for a loop that has just ended, and now and then waits for it for ever. It saves
	// only Fyne's own preferences, which we do not use.
	if lifecycle, can := u.fyne.Lifecycle().(interface{ SetOnStoppedHookExecuted(func()) }); can {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
	u.fyne.Run()
	u.stopped.Store(true)
}

// ui is the bridge between the controller and the UI thread. Its fields belong
// to that thread, except stopped.
type ui struct {
	ctx        context.Context
	fyne       fyne.App
	controller *app.Controller
	state      app.State
	// These are nil until they are needed. There may never be a tray.
	tray   *tray
	window *window
	notice *notice
	// throttling is set while a wait is queued.
	mayThrottle, throttling bool
	// lastChange is closed when the changes that were asked for so far are made.
	lastChange chan struct{}
	// post queues a function for the UI thread.
	post    func(func())
	stopped atomic.Bool
}

func newUI(ctx context.Context, toolkit fyne.App, controller *app.Controller) *ui {
	u := &ui{ctx: ctx, fyne: toolkit, controller: controller, post: fyne.Do, lastChange: make(chan struct{})}
	close(u.lastChange)
	toolkit.Settings().SetTheme(newTheme())
	return u
}

// handleRequests handles requests from other processes: a second launch, or a signal.
func (u *ui) handleRequests(ctx context.Context) {
	for {
		select {
		case <-u.controller.Raised():
			u.do(u.openWindow)
		case <-ctx.Done():
			if !u.stopped.Load() {
				u.post(u.quit)
			}
			return
		}
	}
}

func (u *ui) quit() {
	if !u.stopped.Swap(true) {
		u.fyne.Quit()
	}
}

// do runs draw on the UI thread, unless that is ending.
func (u *ui) do(draw func()) {
	if !u.stopped.Load() && u.ctx.Err() == nil {
		u.post(draw)
	}
}

func (u *ui) show(state app.State) {
	if len(state.Refused) > len(u.state.Refused) && u.tray != nil {
		// The text is fixed, because some systems pass it to a script.
		safe.Go(func() {
			u.fyne.SendNotification(fyne.NewNotification("Sextant",
				"An agent asked for a folder that is not trusted. You can trust it from the tray menu or the Projects tab."))
		})
	}
	// With the window open, the user can see it. The reason may hold any text, so that stays out too.
	if state.Server.Phase == app.Failed && u.state.Server.Phase != app.Failed && (u.window == nil || !u.window.open) {
		safe.Go(func() {
			u.fyne.SendNotification(fyne.NewNotification("Sextant could not start its server",
				"Your agents cannot reach it. The tray menu and Preferences say why."))
		})
	}
	u.state = state
	if u.tray != nil {
		u.tray.show(state)
	}
	if u.window != nil {
		u.window.show(state)
	}
	u.throttleIdleLoop()
}

// change runs a quick action off the UI thread, after those asked for before it,
// and shows its failure.
func (u *ui) change(action func() error) { u.changeThen(action, u.report) }

// changeThen is change with the outcome left to done, which runs on the UI thread.
func (u *ui) changeThen(action func() error, done func(error)) {
	previous, finished := u.lastChange, make(chan struct{})
	u.lastChange = finished
	safe.Go(func() {
		defer close(finished)
		<-previous
		err := action()
		u.do(func() { done(err) })
	})
}

// work is changeThen for an action that may take long, which nothing waits for.
func (u *ui) work(action func(context.Context) error, done func(error)) {
	safe.Go(func() {
		err := action(u.ctx)
		u.do(func() { done(err) })
	})
}

// report shows an error, if there is one, opening the window if need be.
func (u *ui) report(err error) {
	if err != nil {
		u.openWindow()
		showError(err, u.window.Window)
	}
}

// setEnabled asks for the user's consent the first time.
func (u *ui) setEnabled(on bool) {
	switch {
	case !on:
		u.change(u.controller.Disable)
	case u.state.Settings.NoticeAccepted || u.state.SettingsProblem != nil:
		u.change(u.controller.Enable)
	default:
		u.openNotice()
		u.show(u.state) // The box stays empty until the notice is answered.
	}
}

func (u *ui) setAutostart(on bool) { u.change(func() error { return u.controller.SetAutostart(on) }) }

func (u *ui) trust(dir string) { u.change(func() error { return u.controller.Trust(u.ctx, dir) }) }

func (u *ui) retry() {
	u.change(func() error {
		u.controller.Reload()
		return nil
	})
}

// source gives a text to copy. It may have to wait for the keyring.
type source func(context.Context) (string, error)

func (u *ui) claudeCommand(ctx context.Context) (string, error) {
	return u.controller.AgentConfiguration(ctx, app.Joining{Client: "claude", HTTP: true})
}

func (u *ui) url(context.Context) (string, error) { return u.controller.State().Server.URL, nil }

// copy puts the text on the clipboard, and then tells done, which may be nil.
func (u *ui) copy(from source, done func(copied bool)) {
	var text string
	u.work(func(ctx context.Context) (err error) {
		text, err = from(ctx)
		return err
	}, func(err error) {
		if err == nil {
			u.fyne.Clipboard().SetContent(text)
		}
		u.report(err)
		if done != nil {
			done(err == nil)
		}
	})
}

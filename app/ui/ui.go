//go:build !nogui

// Package ui draws the tray and the window from the controller's state, and
// turns clicks into calls of the controller. It is the only importer of Fyne.
package ui

import (
	"context"
	"net/url"
	"sync"
	"sync/atomic"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/driver/desktop"

	"sextant/app"
	"sextant/app/ui/hush"
	"sextant/assets"
	"sextant/internal/safe"
	"sextant/internal/text"
)

// appID is the ID in FyneApp.toml.
const appID = "app.sextant"

var appIcon = fyne.NewStaticResource("icon.png", assets.Icon)

// By now Fyne has initialised.
func init() { hush.End() }

// Desktop is the user's graphical session.
type Desktop struct{}

// Run returns when the user quits or ctx ends. It needs the main goroutine.
func (d Desktop) Run(ctx context.Context, controller *app.Controller, showWindow bool) {
	// A plain `go build` does not read FyneApp.toml.
	fyneapp.SetMetadata(fyne.AppMetadata{
		ID: appID, Name: "Sextant", Version: app.Version, Icon: appIcon,
		Migrations: map[string]bool{"fyneDo": true},
	})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	u := newUI(ctx, fyneapp.NewWithID(appID), controller)
	u.screenSize = screenSize
	u.hasTray = d.HasTray
	u.notifier = newNotifier(u)
	if host, ok := u.fyne.(desktop.App); ok && canOfferTray() {
		u.tray = &tray{ui: u, host: host}
	}
	// Fyne quits with its last window. This one is never shown.
	u.fyne.NewWindow("")
	u.show(controller.State())
	u.fyne.Lifecycle().SetOnStarted(func() {
		leaveDock(func() { u.do(u.openWindow) })
		if showWindow {
			u.openWindow()
		}
		if u.tray != nil {
			u.tray.started = true
		}
		controller.TrackAgents()
		controller.Watch(func(state app.State) { u.do(func() { u.show(state) }) })
		safe.Go(func() { u.handleRequests(ctx) })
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
// to that thread, except the atomic ones.
type ui struct {
	ctx        context.Context
	fyne       fyne.App
	controller *app.Controller
	state      app.State
	theme      string
	// These are nil while they do not exist. There may never be a tray.
	tray     *tray
	window   *window
	notice   fyne.Window
	notifier *notifier
	// screenSize is in pixels.
	screenSize   func() fyne.Size
	hasTray      func() bool
	toldOfNoTray bool
	trackEngines func()
	// throttling is set while a wait is queued.
	mayThrottle, throttling bool
	// lastChange is closed when the changes that were asked for so far are made.
	lastChange chan struct{}
	// post queues a function for the UI thread.
	post func(func())
	// running is set while a run is in progress.
	stopped, running atomic.Bool
}

func newUI(ctx context.Context, toolkit fyne.App, controller *app.Controller) *ui {
	u := &ui{
		ctx: ctx, fyne: toolkit, controller: controller, post: fyne.Do, lastChange: make(chan struct{}),
		trackEngines: sync.OnceFunc(controller.TrackEngines),
	}
	close(u.lastChange)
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
	if u.notifier != nil {
		u.announce(u.state, state)
	}
	u.state = state
	u.running.Store(len(state.ActiveRuns()) > 0)
	if state.Settings.Theme != u.theme {
		u.theme = state.Settings.Theme
		u.fyne.Settings().SetTheme(newTheme(u.theme))
	}
	if u.tray != nil {
		u.tray.show(state)
	}
	u.redraw()
	u.throttleIdleLoop()
}

// redraw shows a change that is the window's own.
func (u *ui) redraw() {
	if u.window != nil {
		u.window.show(u.state)
	}
}

// settle lays the windows out if they need it.
func (u *ui) settle() {
	if !layoutStale {
		return
	}
	layoutStale = false
	if u.window != nil {
		relayout(u.window.Content())
	}
	if u.notice != nil {
		relayout(u.notice.Content())
	}
}

// change runs a quick action off the UI thread, after those asked for before it. failed is the title of its error.
func (u *ui) change(failed string, action func() error) { u.changeThen(action, u.reporter(failed)) }

// save is change for a setting.
func (u *ui) save(action func() error) { u.change("Could not save the setting", action) }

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

// reporter returns what shows an error, if there is one, opening the window if need be.
func (u *ui) reporter(failed string) func(error) {
	return func(err error) {
		if err != nil {
			u.openWindow()
			showError(u.window, failed, err)
		}
	}
}

// open hands a file or a folder to the desktop.
func (u *ui) open(path string) {
	address, err := url.Parse(text.URI(path))
	if err == nil {
		err = u.fyne.OpenURL(address)
	}
	u.reporter("Could not open " + path)(err)
}

// source gives a text to copy. It may have to wait for the keyring.
type source func(context.Context) (string, error)

// copy puts the text on the clipboard, and then tells done.
func (u *ui) copy(from source, done func(copied bool)) {
	var text string
	u.work(func(ctx context.Context) (err error) {
		text, err = from(ctx)
		return err
	}, func(err error) {
		if err == nil {
			u.fyne.Clipboard().SetContent(text)
		}
		u.reporter("Could not copy that")(err)
		done(err == nil)
	})
}

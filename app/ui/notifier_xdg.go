//go:build !nogui && !darwin && !windows

package ui

import (
	"context"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"sextant/internal/safe"
	"sextant/internal/sessionbus"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
	actionKey         = "act"
)

// notifier speaks to the desktop's service itself, since Fyne's notifications have no buttons and cannot be withdrawn.
type notifier struct {
	ui *ui
	// requests are served in order. One with no title withdraws its key.
	requests chan notification
}

func newNotifier(u *ui) *notifier {
	n := &notifier{ui: u, requests: make(chan notification, 32)}
	safe.Go(n.serve)
	return n
}

func (n *notifier) send(note notification) {
	select {
	case n.requests <- note:
	default: // The service is stuck or absent.
	}
}

func (n *notifier) withdraw(key string) { n.send(notification{key: key}) }

func (n *notifier) serve() {
	bus, err := sessionbus.Open(n.ui.ctx)
	if err != nil {
		return
	}
	signals := make(chan *dbus.Signal, 32)
	bus.Signal(signals)
	// Without it, only the buttons are lost.
	_ = bus.AddMatchSignal(dbus.WithMatchSender(notifications), dbus.WithMatchInterface(notifications), dbus.WithMatchMember("ActionInvoked"))
	ids := map[string]uint32{}
	actions := map[uint32]func(){}
	for {
		select {
		case <-n.ui.ctx.Done():
			return
		case note := <-n.requests:
			id := n.deliver(bus, note, ids[note.key])
			delete(actions, ids[note.key])
			delete(ids, note.key)
			if id != 0 {
				ids[note.key] = id
				actions[id] = note.action
			}
		case signal, open := <-signals:
			if !open {
				return
			}
			var id uint32
			var pressed string
			if dbus.Store(signal.Body, &id, &pressed) == nil && pressed == actionKey && actions[id] != nil {
				n.ui.do(actions[id])
			}
		}
	}
}

// markup escapes a body, which the service reads as a subset of HTML.
var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// deliver replaces or closes an earlier notification, and returns the id of the new one, or 0.
func (n *notifier) deliver(bus *dbus.Conn, note notification, earlier uint32) (id uint32) {
	ctx, cancel := context.WithTimeout(n.ui.ctx, 10*time.Second)
	defer cancel()
	service := bus.Object(notifications, notificationsPath)
	if note.title == "" {
		if earlier != 0 {
			service.CallWithContext(ctx, notifications+".CloseNotification", 0, earlier)
		}
		return 0
	}
	buttons := []string{}
	if note.action != nil {
		buttons = []string{actionKey, note.button}
	}
	const usualTime = int32(-1)
	body := markup.Replace(strings.ToValidUTF8(note.body, "\uFFFD"))
	// A desktop may have no such service.
	_ = service.CallWithContext(ctx, notifications+".Notify", 0,
		"Sextant", earlier, "sextant", note.title, body, buttons, map[string]dbus.Variant{}, usualTime).Store(&id)
	return id
}

//go:build !nogui && (darwin || windows)

package ui

import (
	"regexp"

	"fyne.io/fyne/v2"

	"sextant/internal/safe"
)

// notifier uses Fyne's notifications, which have no buttons and cannot be withdrawn.
type notifier struct{ ui *ui }

func newNotifier(u *ui) *notifier { return &notifier{u} }

// notPlain matches what could mean something to the script through which Fyne shows a notification.
var notPlain = regexp.MustCompile(`[^\pL\pN .,:/~_-]`)

func (n *notifier) send(note notification) {
	plain := fyne.NewNotification(notPlain.ReplaceAllString(note.title, " "), notPlain.ReplaceAllString(note.body, " "))
	safe.Go(func() { n.ui.fyne.SendNotification(plain) })
}

func (*notifier) withdraw(string) {}

//go:build !nogui

package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

func isEnter(key *fyne.KeyEvent) bool { return key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter }

// canvasOf is nil for an object that is in no window.
func canvasOf(object fyne.CanvasObject) fyne.Canvas {
	// The driver knows only what it has drawn.
	for _, w := range fyne.CurrentApp().Driver().AllWindows() {
		if contains(w.Content(), object) || contains(w.Canvas().Overlays().Top(), object) {
			return w.Canvas()
		}
	}
	return nil
}

func contains(root, wanted fyne.CanvasObject) (found bool) {
	walk(root, func(object fyne.CanvasObject) { found = found || object == wanted })
	return found
}

// front is what the keyboard acts on: a dialog, or else the window's content.
func front(canvas fyne.Canvas) fyne.CanvasObject {
	if dialog := canvas.Overlays().Top(); dialog != nil {
		return dialog
	}
	return canvas.Content()
}

// passOn gives a key to the window.
func passOn(from fyne.CanvasObject, key *fyne.KeyEvent) {
	if canvas := canvasOf(from); canvas != nil && canvas.OnTypedKey() != nil {
		canvas.OnTypedKey()(key)
	}
}

// scrollAround returns the innermost scroller that holds an object, or nil.
func scrollAround(object fyne.CanvasObject) (found *container.Scroll) {
	canvas := canvasOf(object)
	if canvas == nil {
		return nil
	}
	walk(front(canvas), func(candidate fyne.CanvasObject) {
		if scroll, scrolls := candidate.(*container.Scroll); scrolls && contains(scroll, object) {
			found = scroll
		}
	})
	return found
}

func reveal(object fyne.CanvasObject) {
	scroll := scrollAround(object)
	if scroll == nil {
		return
	}
	const margin = 16
	driver := fyne.CurrentApp().Driver()
	top := driver.AbsolutePositionForObject(object).Y - driver.AbsolutePositionForObject(scroll).Y
	if below := top + object.Size().Height + margin - scroll.Size().Height; below > 0 {
		scrollBy(scroll, below)
	} else if top < margin {
		scrollBy(scroll, top-margin)
	}
}

func scrollBy(scroll *container.Scroll, distance float32) {
	scroll.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, -distance)})
}

// scrollOnKey moves the first scroller that is in front.
func scrollOnKey(canvas fyne.Canvas, key *fyne.KeyEvent) {
	var first *container.Scroll
	walk(front(canvas), func(object fyne.CanvasObject) {
		if scroll, scrolls := object.(*container.Scroll); scrolls && first == nil {
			first = scroll
		}
	})
	if first == nil {
		return
	}
	const line = 40
	pageHeight, whole := first.Size().Height-line, first.Content.Size().Height
	distances := map[fyne.KeyName]float32{
		fyne.KeyDown: line, fyne.KeyUp: -line, fyne.KeyPageDown: pageHeight, fyne.KeyPageUp: -pageHeight,
		fyne.KeyEnd: whole, fyne.KeyHome: -whole,
	}
	if distance, moves := distances[key.Name]; moves {
		scrollBy(first, distance)
	}
}

// handleKeys has Escape close a dialog, or else call escape. A dialog does nothing unless it is confirmed.
func handleKeys(canvas fyne.Canvas, escape func()) {
	canvas.SetOnTypedKey(func(key *fyne.KeyEvent) {
		switch top := canvas.Overlays().Top(); {
		case key.Name != fyne.KeyEscape:
			scrollOnKey(canvas, key)
		case top != nil:
			top.Hide()
		default:
			escape()
		}
	})
}

//go:build !nogui

package ui

import (
	"regexp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/fault"
)

// An answer is a button of a dialog. Its action may be nil.
type answer struct {
	label      string
	importance widget.Importance
	action     func()
}

var cancel = answer{label: "Cancel"}

// ask shows a dialog. Its last answer has the focus, unless that is dangerous: then the first has.
func ask(parent fyne.Window, question string, body fyne.CanvasObject, answers ...answer) {
	var popUp *widget.PopUp
	buttons := container.NewHBox(layout.NewSpacer())
	var focus *button
	for _, a := range answers {
		b := newButton(a.label, func() {
			popUp.Hide()
			if a.action != nil {
				a.action()
			}
		}).as(a.importance)
		buttons.Add(b)
		if focus == nil || a.importance != widget.DangerImportance {
			focus = b
		}
	}
	text := container.NewVBox(title(question), body)
	content := container.NewBorder(nil, container.NewPadded(buttons), nil, nil, container.NewVScroll(text))
	popUp = widget.NewModalPopUp(container.NewPadded(content), parent.Canvas())

	const width, margin = 500, 32
	room := parent.Canvas().Size().SubtractWidthHeight(margin, margin)
	popUp.Resize(fyne.NewSize(min(width, room.Width), room.Height))
	popUp.Show()
	// How tall the text is depends on how wide it is.
	relayout(popUp)
	height := text.MinSize().Height + buttons.MinSize().Height + 8*theme.Padding()
	popUp.Resize(fyne.NewSize(min(width, room.Width), min(height, room.Height)))
	parent.Canvas().Focus(focus)
}

func says(text string) *widget.Label { return paragraph(text, widget.MediumImportance) }

// showError says what could not be done, and why.
func showError(parent fyne.Window, failed string, err error) {
	ask(parent, failed, says(explain(err)), answer{label: "Close"})
}

var (
	sentenceEnd = regexp.MustCompile(`\. +`)
	// notForTheWindow matches advice for a shell or an agent. The window has a button for that.
	notForTheWindow = regexp.MustCompile("`sextant|enginePaths|^Call |Ask the user|with terminate|--[a-z]")
)

// forWindow leaves out the sentences of a text that are such advice.
func forWindow(text string) string {
	sentences := strings.Split(sentenceEnd.ReplaceAllString(text, ".\x00"), "\x00")
	kept := slices.DeleteFunc(slices.Clone(sentences[1:]), notForTheWindow.MatchString)
	return strings.ReplaceAll(strings.Join(append(sentences[:1], kept...), " "), "`", "")
}

// explain returns an error's message, and what is of use here of its hint.
func explain(err error) string {
	if err == nil {
		return ""
	}
	return explainFault(fault.From(err))
}

func explainFault(problem *fault.Error) string {
	if problem == nil {
		return ""
	}
	return strings.TrimSpace(forWindow(strings.TrimSuffix(app.Sentence(problem.Message), ".") + ". " + problem.Hint))
}

// browseButton lets the user pick a folder.
func browseButton(parent fyne.Window, picked func(dir string)) *button {
	return iconButton("Browse…", theme.FolderOpenIcon(), func() {
		picker := dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
			if err != nil {
				showError(parent, "Could not open the folder", err)
			} else if folder != nil {
				picked(folder.Path())
			}
		}, parent)
		picker.Show()
		picker.Resize(parent.Canvas().Size())
	})
}

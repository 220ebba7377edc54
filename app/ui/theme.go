//go:build !nogui

package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// readable is Fyne's theme with colours that can be seen on its backgrounds.
// The stock ones for secondary text, warnings and empty boxes are too faint.
type readable struct{ fyne.Theme }

func newTheme() fyne.Theme { return readable{theme.DefaultTheme()} }

// strongerColours holds the colour for the light variant, then for the dark.
var strongerColours = map[fyne.ThemeColorName][2]color.NRGBA{
	theme.ColorNameDisabled:    {{0x6b, 0x70, 0x76, 0xff}, {0x9a, 0xa0, 0xa6, 0xff}},
	theme.ColorNameInputBorder: {{0xa4, 0xa9, 0xaf, 0xff}, {0x66, 0x6b, 0x72, 0xff}},
	theme.ColorNameSeparator:   {{0xe0, 0xe2, 0xe5, 0xff}, {0x33, 0x35, 0x39, 0xff}},
	theme.ColorNameWarning:     {{0x9a, 0x5b, 0x00, 0xff}, {0xff, 0xb7, 0x4d, 0xff}},
	theme.ColorNameError:       {{0xc6, 0x28, 0x28, 0xff}, {0xff, 0x7b, 0x72, 0xff}},
	theme.ColorNameSuccess:     {{0x1b, 0x7a, 0x36, 0xff}, {0x5c, 0xd6, 0x7d, 0xff}},
}

func (r readable) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	colours, changed := strongerColours[name]
	switch {
	case !changed:
		return r.Theme.Color(name, variant)
	case variant == theme.VariantLight:
		return colours[0]
	}
	return colours[1]
}

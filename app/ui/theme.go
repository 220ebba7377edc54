//go:build !nogui

package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// readable is Fyne's theme with colours that can be seen on its backgrounds.
// The stock ones for secondary text, warnings and empty boxes are too faint.
type readable struct {
	fyne.Theme
	// setting is system, light or dark.
	setting string
}

func newTheme(setting string) fyne.Theme { return readable{theme.DefaultTheme(), setting} }

// colourNameFaint is for the dot of what is off or absent.
const colourNameFaint fyne.ThemeColorName = "faint"

// ownColours holds the colour for the light variant, then for the dark.
var ownColours = map[fyne.ThemeColorName][2]color.NRGBA{
	colourNameFaint:               {{0xc9, 0xcd, 0xd2, 0xff}, {0x4a, 0x4e, 0x55, 0xff}},
	theme.ColorNameButton:         {{0xe6, 0xe9, 0xed, 0xff}, {0x34, 0x37, 0x3e, 0xff}},
	theme.ColorNameForeground:     {{0x24, 0x27, 0x2b, 0xff}, {0xf0, 0xf1, 0xf3, 0xff}},
	theme.ColorNameDisabled:       {{0x63, 0x68, 0x6e, 0xff}, {0x9a, 0xa0, 0xa6, 0xff}},
	theme.ColorNameDisabledButton: {{}, {}},
	theme.ColorNameInputBorder:    {{0xa4, 0xa9, 0xaf, 0xff}, {0x66, 0x6b, 0x72, 0xff}},
	theme.ColorNameSeparator:      {{0xe0, 0xe2, 0xe5, 0xff}, {0x33, 0x35, 0x39, 0xff}},
	theme.ColorNameShadow:         {{0x00, 0x00, 0x00, 0x24}, {0x00, 0x00, 0x00, 0x66}},
	theme.ColorNameFocus:          {{0x00, 0x6c, 0xff, 0x48}, {0x5c, 0x9d, 0xff, 0x60}},
	theme.ColorNamePrimary:        {{0x1f, 0x62, 0xd8, 0xff}, {0x3f, 0x83, 0xf8, 0xff}},
	theme.ColorNameWarning:        {{0x9a, 0x5b, 0x00, 0xff}, {0xff, 0xb7, 0x4d, 0xff}},
	theme.ColorNameError:          {{0xc6, 0x28, 0x28, 0xff}, {0xff, 0x7b, 0x72, 0xff}},
	theme.ColorNameSuccess:        {{0x1b, 0x7a, 0x36, 0xff}, {0x5c, 0xd6, 0x7d, 0xff}},
	// Dark text reads better on the pale red of the dark variant.
	theme.ColorNameForegroundOnError: {{0xff, 0xff, 0xff, 0xff}, {0x17, 0x17, 0x18, 0xff}},
}

func (r readable) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	switch r.setting {
	case "light":
		variant = theme.VariantLight
	case "dark":
		variant = theme.VariantDark
	}
	colours, changed := ownColours[name]
	switch {
	case !changed:
		return r.Theme.Color(name, variant)
	case variant == theme.VariantLight:
		return colours[0]
	}
	return colours[1]
}

// sizeNameSmall is for the text of tables.
const sizeNameSmall fyne.ThemeSizeName = "small"

func (r readable) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameSubHeadingText:
		return 16
	case sizeNameSmall:
		return 12.5
	}
	return r.Theme.Size(name)
}

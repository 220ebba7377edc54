//go:build !nogui

package launch

import (
	"sextant/app/cli"
	"sextant/app/ui"
)

var desktop cli.Desktop = ui.Desktop{}

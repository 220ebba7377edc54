//go:build !nogui

package main

import (
	"sextant/app/cli"
	"sextant/app/ui"
)

var desktop cli.Desktop = ui.Desktop{}

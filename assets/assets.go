// Package assets holds the editor plugins, and the icons. Those are PNG, which every tray can load.
package assets

import "embed"

//go:generate go run ./draw

// Editors has a folder for each editor's plugin, under editors.
//
//go:embed editors
var Editors embed.FS

// Icon is the app's icon.
//
//go:embed icon.png
var Icon []byte

// The tray's icons, one for each state.
var (
	//go:embed tray-off.png
	TrayOff []byte
	//go:embed tray-running.png
	TrayRunning []byte
	//go:embed tray-busy.png
	TrayBusy []byte
	//go:embed tray-failed.png
	TrayFailed []byte
)

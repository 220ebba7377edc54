// Package assets holds the embedded icons. They are PNG, which every tray can load.
package assets

import _ "embed" // For the icons.

//go:generate go run ./draw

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

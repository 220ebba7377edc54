//go:build nogui

package launch

import "sextant/app/cli"

// desktop is nil, which leaves Fyne and cgo out of the binary.
var desktop cli.Desktop

// Draw writes the icons into the working folder.
//
// Each is a sextant on a tile of a middle tone, so that it stands out on light
// and dark panels alike. The states differ in shape as well as in colour.
package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"strings"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
)

// drawing takes the tile's colour, the width of a line, and a mark to put on top.
const drawing = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">
<rect x="2" y="2" width="60" height="60" rx="14" ry="14" fill="%[1]s"/>
<g fill="none" stroke="#ffffff" stroke-width="%[2]g" stroke-linecap="round" stroke-linejoin="round">
	<path d="M17.5 44 L32 14 L46.5 44"/>
	<path d="M12 41 Q32 56 52 41"/>
	<path d="M32 14 L36 54"/>
	<path d="M13 26 L25 26"/>
</g>
<circle cx="32" cy="14" r="5.5" fill="#ffffff"/>
%[3]s
</svg>`

const (
	pause = `<circle cx="48" cy="48" r="16" fill="#1b2530"/><circle cx="48" cy="48" r="14" fill="#e4e7ea"/>
		<path d="M43.5 41 L43.5 55 M52.5 41 L52.5 55" stroke="#1b2530" stroke-width="5"/>`
	clock = `<circle cx="48" cy="48" r="16" fill="#1b2530"/><circle cx="48" cy="48" r="14" fill="#ffc233"/>
		<path d="M48 39 L48 48 L55 51" fill="none" stroke="#1b2530" stroke-width="5" stroke-linecap="round"/>`
	alarm = `<circle cx="48" cy="48" r="16" fill="#1b2530"/><circle cx="48" cy="48" r="14" fill="#ffffff"/>
		<path d="M48 39.5 L48 49" stroke="#c62828" stroke-width="5" stroke-linecap="round"/>
		<circle cx="48" cy="56" r="2.8" fill="#c62828"/>`
)

func main() {
	const blue, grey, red = "#1f6fd0", "#73797f", "#d13a32"
	for _, icon := range []struct {
		name   string
		size   int
		colour string
		line   float64
		mark   string
	}{
		{"icon.png", 512, blue, 3.5, ""},
		{"tray-running.png", 64, blue, 4.5, ""},
		{"tray-off.png", 64, grey, 4.5, pause},
		{"tray-busy.png", 64, blue, 4.5, clock},
		{"tray-failed.png", 64, red, 4.5, alarm},
	} {
		// The rasteriser scales shapes but not the widths of lines.
		line := icon.line * float64(icon.size) / 64
		if err := write(icon.name, icon.size, fmt.Sprintf(drawing, icon.colour, line, icon.mark)); err != nil {
			log.Fatal(err)
		}
	}
}

func write(name string, size int, svg string) error {
	icon, err := oksvg.ReadIconStream(strings.NewReader(svg), oksvg.StrictErrorMode)
	if err != nil {
		return err
	}
	icon.SetTarget(0, 0, float64(size), float64(size))
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	icon.Draw(rasterx.NewDasher(size, size, rasterx.NewScannerGV(size, size, picture, picture.Bounds())), 1)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(name, encoded.Bytes(), 0o644)
}

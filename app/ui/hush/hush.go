// Package hush silences the standard logger while other packages initialise.
//
// Under the C locale, which servers and containers have, Fyne logs a harmless
// error from an init function, and so ahead of every command's own output. Go
// initialises the ready packages in the order of their paths. This one needs
// only log, so it runs before text/template, which Fyne's translations wait for.
package hush

import (
	"io"
	"log"
)

var usual = log.Writer()

func init() { log.SetOutput(io.Discard) }

// End restores the logger's output.
func End() { log.SetOutput(usual) }

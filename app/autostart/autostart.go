// Package autostart starts Sextant when the user logs in: through an XDG
// autostart entry, a macOS LaunchAgent or the Windows Run key.
package autostart

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"sextant/internal/fault"
	"sextant/internal/proc"
)

// Item is one login item.
type Item struct {
	// Name is a short word that is safe in a file name.
	Name string
	// Arguments follow the program.
	Arguments []string
}

// Enable makes the running program start at login.
func (item Item) Enable() error {
	program, err := proc.SelfWithoutConsole()
	if err != nil {
		return err
	}
	return item.enable(program)
}

func (item Item) enable(program string) error {
	command := append([]string{program}, item.Arguments...)
	for _, word := range command {
		if !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
			return fault.New(fault.InvalidArgument, "a login item cannot contain the path %q", word).
				WithHint("Rename the folder without special characters.")
		}
	}
	if err := install(item.Name, command); err != nil {
		return fmt.Errorf("adding the login item: %w", err)
	}
	return nil
}

// Disable removes the item, if it is there.
func (item Item) Disable() error {
	if err := uninstall(item.Name); err != nil {
		return fmt.Errorf("removing the login item: %w", err)
	}
	return nil
}

// Enabled reports whether the item will run at the next login.
func (item Item) Enabled() bool { return installed(item.Name) }

// Location says where the system keeps the item.
func (item Item) Location() string { return location(item.Name) }

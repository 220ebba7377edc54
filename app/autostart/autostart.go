// Package autostart starts Sextant when the user logs in: through an XDG
// autostart entry, a macOS LaunchAgent or the Windows Run key.
package autostart

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"sextant/internal/fault"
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
	program, err := stableProgram()
	if err != nil {
		return err
	}
	return item.enable(program)
}

func (item Item) enable(program string) error {
	command := append([]string{program}, item.Arguments...)
	for _, word := range command {
		if !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
			return fault.New(fault.InvalidArgument, "a login item cannot hold the path %q", word).
				WithHint("Rename the folder to plain text.")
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

// stableProgram returns a path to this program that will still be there later.
func stableProgram() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("finding this program: %w", err)
	}
	if strings.Contains(filepath.ToSlash(program), "/go-build") {
		return "", fault.New(fault.Unsupported, "this copy of Sextant is a temporary one made by `go run`").
			WithHint("Build or install Sextant, and turn on start at login from that copy.")
	}
	// A package manager's link on PATH survives an upgrade. Its target does not.
	running, err := os.Stat(program)
	if err != nil {
		return "", fmt.Errorf("finding this program: %w", err)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		link := filepath.Join(dir, filepath.Base(program))
		if info, err := os.Stat(link); err == nil && filepath.IsAbs(link) && os.SameFile(info, running) {
			return link, nil
		}
	}
	return program, nil
}

package clients

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"sextant/internal/proc"
	"sextant/internal/text"
)

// Places is the user's environment, which says where their files are.
type Places []string

func (p Places) home() string {
	home, _ := os.UserHomeDir() // Without one, no file is found and none can be written.
	return home
}

// under returns a path in the folder that a variable names, or else in the usual one in the home folder.
func (p Places) under(variable, usual, path string) string {
	return filepath.Join(cmp.Or(proc.Getenv(p, variable), filepath.Join(p.home(), usual)), path)
}

func inHome(path string) func(Places) string {
	return func(p Places) string { return filepath.Join(p.home(), path) }
}

func (p Places) inApplicationData(system, path string) string {
	switch system {
	case "darwin":
		return filepath.Join(p.home(), "Library/Application Support", path)
	case "windows":
		return p.under("APPDATA", "AppData/Roaming", path)
	}
	return p.under("XDG_CONFIG_HOME", ".config", path)
}

func opencodeFile(p Places) string {
	path := p.under("XDG_CONFIG_HOME", ".config", "opencode/opencode.json")
	if _, err := os.Stat(path + "c"); err == nil {
		return path + "c"
	}
	return path
}

// devinFile serves both the CLI and Devin Desktop's local agent.
func (p Places) devinFile(system string) string {
	const path = "devin/mcp_config.json"
	if system == "windows" {
		return p.inApplicationData(system, path)
	}
	return filepath.Join(p.home(), ".config", path)
}

// claudeDesktopFile allows for the MSIX package, to which Windows shows a private folder laid over AppData.
// A file there hides the usual one, so none is made while the usual one is in use.
func (p Places) claudeDesktopFile(system string) string {
	const path = "Claude/claude_desktop_config.json"
	usual := p.inApplicationData(system, path)
	if system != "windows" {
		return usual
	}
	packages := p.under("LOCALAPPDATA", "AppData/Local", "Packages")
	names, _ := fs.Glob(os.DirFS(packages), "Claude_*") // The pattern is valid.
	var candidates []string
	for _, name := range names {
		candidates = append(candidates, filepath.Join(packages, name, "LocalCache/Roaming", path))
	}
	candidates = append(candidates, usual)
	for _, candidate := range candidates {
		if text.Exists(candidate) {
			return candidate
		}
	}
	return candidates[0]
}

// Package folders decides where Sextant's own files are.
package folders

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"sextant/discovery"
	"sextant/internal/atomicfile"
	"sextant/internal/editor"
	"sextant/internal/fault"
	"sextant/prefs"
	"sextant/server/token"
)

// HomeVariable names the environment variable that puts every file under one folder.
const HomeVariable = "SEXTANT_HOME"

// Folders are the places of one Sextant home. Two processes with the same
// Folders share settings, token and lock.
type Folders struct {
	// Home is the value of SEXTANT_HOME, or empty for the system's usual places.
	Home   string
	Config string
	State  string
	Cache  string
}

// FromEnvironment follows SEXTANT_HOME. Without it, it returns the folders that the user's Sextant already has, and
// only for a first use those of the system's conventions.
func FromEnvironment() (Folders, error) {
	if home := os.Getenv(HomeVariable); home != "" {
		return Under(home)
	}
	xdg.Reload()
	chosen := Folders{
		Config: filepath.Join(xdg.ConfigHome, "sextant"),
		State:  filepath.Join(xdg.StateHome, "sextant"),
		Cache:  filepath.Join(xdg.CacheHome, "sextant"),
	}
	if usual := ourDefaults(); usual.signsOfUse() > chosen.signsOfUse() {
		chosen = usual
	}
	return chosen.Current(), nil
}

// Under makes home, for its owner only, and puts everything in it.
func Under(home string) (Folders, error) {
	refuse := func(err error) (Folders, error) {
		return Folders{}, fault.New(fault.InvalidArgument, "%s cannot be used: %v", HomeVariable, err).
			WithHint("Set it to a folder that you own and that only Sextant uses.")
	}
	home, err := filepath.Abs(prefs.Expand(home))
	if err != nil {
		return refuse(err)
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return refuse(err)
	}
	// Each spelling of the folder must lead to the same keyring entry.
	home, err = filepath.EvalSymlinks(home)
	if err != nil {
		return refuse(err)
	}
	if usersHome, _ := filepath.EvalSymlinks(prefs.Expand("~")); home == usersHome || home == filepath.Dir(home) {
		return refuse(fmt.Errorf("%s contains other files, and Sextant would make it inaccessible to other users", home))
	}
	if err := atomicfile.PrivateDir(home); err != nil {
		return refuse(err)
	}
	return Folders{Home: home, Config: home, State: home, Cache: filepath.Join(home, "cache")}, nil
}

// Name tells this home's entries in the keyring and the login items from another's.
func (f Folders) Name() string {
	if f.Home == "" {
		return "sextant"
	}
	return fmt.Sprintf("sextant-%.6x", sha256.Sum256([]byte(f.Home)))
}

// Settings is settings.json.
func (f Folders) Settings() prefs.File { return prefs.File(filepath.Join(f.Config, "settings.json")) }

// Endpoint is endpoint.json.
func (f Folders) Endpoint() discovery.File {
	return discovery.File(filepath.Join(f.State, "endpoint.json"))
}

// Tokens is the store of this home's token.
func (f Folders) Tokens() *token.Store { return token.NewStore(f.State, f.Name()) }

// Journal is the folder of the edit journal.
func (f Folders) Journal() string { return filepath.Join(f.State, "journal") }

// Editors is where running editors note their unsaved files.
func (f Folders) Editors() editor.DirtyFileRegistry {
	return editor.DirtyFileRegistry(filepath.Join(f.State, "editors"))
}

// Logs is the folder of the logs and the crash file.
func (f Folders) Logs() string { return filepath.Join(f.State, "logs") }

// MarkLaunched notes that the tray app has run, and reports whether this is the first time.
func (f Folders) MarkLaunched() (first bool) {
	marker, err := os.OpenFile(filepath.Join(f.State, ".launched"), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return false
	}
	_ = marker.Close()
	return true
}

package folders

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/adrg/xdg"

	"sextant/app/control"
	"sextant/internal/atomicfile"
	"sextant/internal/engines"
	"sextant/internal/text"
)

// A record names the folders in use, from a place that no XDG variable moves. One user's processes differ in those
// variables: the desktop starts the app without the shell's, and some agents strip them from what they run.
type record struct {
	Config  string `json:"config"`
	State   string `json:"state"`
	Cache   string `json:"cache"`
	Engines string `json:"engines"`
}

// defaults returns the folders of a user who has set no XDG variable.
func defaults(system, home, localAppData string) Folders {
	under := func(base, path string) string { return filepath.Join(base, path, "sextant") }
	switch system {
	case "darwin":
		support := under(home, "Library/Application Support")
		return Folders{Config: support, State: support, Cache: under(home, "Library/Caches")}
	case "windows":
		local := cmp.Or(localAppData, filepath.Join(home, "AppData/Local"))
		return Folders{Config: under(local, ""), State: under(local, ""), Cache: under(local, "cache")}
	}
	return Folders{Config: under(home, ".config"), State: under(home, ".local/state"), Cache: under(home, ".cache")}
}

func ourDefaults() Folders { return defaults(runtime.GOOS, xdg.Home, os.Getenv("LOCALAPPDATA")) }

func recordPath() string { return filepath.Join(ourDefaults().State, "folders.json") }

// recorded ignores a record that is damaged, or whose folders the user has moved.
func (f Folders) recorded() (r record, found bool) {
	if f.Home != "" {
		return record{}, false
	}
	data, err := os.ReadFile(recordPath())
	if err != nil || json.Unmarshal(data, &r) != nil || !text.Exists(r.Config) || !text.Exists(r.State) {
		return record{}, false
	}
	return r, filepath.IsAbs(r.Cache)
}

// signsOfUse decides between two sets of folders while there is no record.
func (f Folders) signsOfUse() (signs int) {
	if control.WasClaimed(f.State) {
		signs += 2
	}
	if text.Exists(string(f.Settings())) {
		signs++
	}
	return signs
}

// Current returns the folders on record, or else f. They differ if f was chosen before the app first ran.
func (f Folders) Current() Folders {
	if r, found := f.recorded(); found {
		return Folders{Config: r.Config, State: r.State, Cache: r.Cache}
	}
	return f
}

// Engines is the folder for the engines that Sextant installs.
func (f Folders) Engines() string {
	if r, found := f.recorded(); found && os.Getenv("SEXTANT_ENGINES") == "" {
		return r.Engines
	}
	return engines.DefaultDir()
}

// Remember makes these the folders of all the user's later processes, unless some are on record already.
func (f Folders) Remember() error {
	if _, found := f.recorded(); found || f.Home != "" {
		return nil
	}
	if err := errors.Join(os.MkdirAll(f.Config, 0o700), atomicfile.PrivateDir(f.State)); err != nil {
		return err
	}
	r := record{Config: f.Config, State: f.State, Cache: f.Cache, Engines: filepath.Join(xdg.DataHome, "sextant", "engines")}
	data, _ := json.MarshalIndent(r, "", "  ") // It holds only strings.
	return atomicfile.WritePrivate(recordPath(), data)
}

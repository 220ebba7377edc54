package editors

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"sextant/internal/atomicfile"
	"sextant/internal/proc"
)

var neovim = Editor{
	Name: "neovim", Title: "Neovim",
	Found: func(setup Setup) bool { return proc.LookPathAll("nvim", setup.Env) != nil },
	Installed: func(setup Setup) bool {
		_, err := os.Stat(filepath.Join(neovimPackage(setup), "link.json"))
		return err == nil
	},
	Install: func(_ context.Context, setup Setup) (string, error) {
		dir := neovimPackage(setup)
		plugin, err := files("neovim", setup)
		for path, content := range plugin {
			err = cmp.Or(err, atomicfile.Write(filepath.Join(dir, filepath.FromSlash(path)), content, 0o644))
		}
		if err != nil {
			return "", fmt.Errorf("installing the plugin: %w", err)
		}
		return "The plugin is in " + dir + ". Neovim attaches when it is next started.", nil
	},
	Remove: func(_ context.Context, setup Setup) error { return os.RemoveAll(neovimPackage(setup)) },
}

// neovimPackage is under Neovim's data folder, which follows the XDG convention on macOS too.
func neovimPackage(setup Setup) string {
	home, _ := os.UserHomeDir() // Without one, writing fails and says where.
	data := filepath.Join(home, ".local", "share")
	name := cmp.Or(proc.Getenv(setup.Env, "NVIM_APPNAME"), "nvim")
	if runtime.GOOS == "windows" {
		data = proc.Getenv(setup.Env, "LOCALAPPDATA")
		name += "-data"
	}
	return filepath.Join(cmp.Or(proc.Getenv(setup.Env, "XDG_DATA_HOME"), data), name, "site", "pack", "sextant", "start", "sextant")
}

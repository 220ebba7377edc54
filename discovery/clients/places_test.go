package clients

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestVariablesMoveAClientsFile(t *testing.T) {
	registry := scratch(t)
	dir := t.TempDir()
	registry.Places = Places{"GEMINI_CLI_HOME=" + dir, "COPILOT_HOME=" + dir}
	for name, want := range map[string]string{"gemini": ".gemini/settings.json", "copilot": "mcp-config.json"} {
		if got := must(registry.Connect(t.Context(), must(Named(name)), byCommand)); got != filepath.Join(dir, want) {
			t.Errorf("%s was connected in %s", name, got)
		}
	}
}

func TestDevinsFileOnEachSystem(t *testing.T) {
	scratch(t)
	places := Places{"APPDATA=/roaming"}
	inHome := filepath.Join(places.home(), ".config")
	for system, dir := range map[string]string{"linux": inHome, "darwin": inHome, "windows": "/roaming"} {
		if got := places.devinFile(system); got != filepath.Join(dir, "devin/mcp_config.json") {
			t.Errorf("on %s it is %s", system, got)
		}
	}
}

func TestClaudeDesktopIsConnectedInTheFileThatItsPackageReads(t *testing.T) {
	registry := scratch(t)
	client := must(Named("claude-desktop"))
	client.file = func(p Places) string { return p.claudeDesktopFile("windows") }
	appData := filepath.Join(registry.Places.home(), "AppData")
	pack := filepath.Join(appData, "Local/Packages/Claude_pzs8sxrjxfjjc")
	usual := filepath.Join(appData, "Roaming/Claude/claude_desktop_config.json")
	private := filepath.Join(pack, "LocalCache/Roaming/Claude/claude_desktop_config.json")
	connectsIn := func(want string) {
		t.Helper()
		if got := must(registry.Connect(t.Context(), client, byCommand)); got != want {
			t.Errorf("it was connected in %s, not %s", got, want)
		}
	}

	connectsIn(usual)
	must(0, os.MkdirAll(pack, 0o700))
	connectsIn(usual)
	write(private, "{}")
	if status := registry.Status(client, DefaultName); status.Connected || !status.Found {
		t.Errorf("with its entry hidden, it is %+v", status)
	}
	connectsIn(private)
	must(registry.Disconnect(t.Context(), client, DefaultName, true))
	must(0, os.Remove(private))
	connectsIn(private)
}

func TestClaudeIsFoundWhereItsInstallersPutIt(t *testing.T) {
	for _, path := range []string{".local/bin/claude", ".claude/local/claude"} {
		registry := scratch(t)
		program := filepath.Join(registry.Places.home(), path)
		script := "#!/bin/sh\necho \"$1 $2\" >called\n"
		if runtime.GOOS == "windows" {
			program += ".cmd"
			script = "@echo %1 %2>called\r\n"
		}
		write(program, script)
		must(0, os.Chmod(program, 0o700))
		must(registry.Connect(t.Context(), must(Named(claude)), overHTTP))
		if got := read(filepath.Join(registry.Places.home(), "called")); got[:7] != "mcp add" {
			t.Errorf("%s was given %q", path, got)
		}
	}
}

package engines

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/proc"
)

// toolchainVariables are the login shell's variables that children get. The
// rest, which may be secrets or belong to a terminal, are left behind.
var toolchainVariables = []string{
	"GO111MODULE", "GOAUTH", "GOBIN", "GOCACHE", "GOCACHEPROG", "GOENV", "GOEXPERIMENT", "GOFLAGS", "GOINSECURE",
	"GOMODCACHE", "GONOPROXY", "GONOSUMDB", "GOPATH", "GOPRIVATE", "GOPROXY", "GOROOT", "GOSUMDB", "GOTOOLCHAIN", "GOVCS",
	"CGO_*", "CC", "CXX", "PKG_CONFIG_PATH",
	"JAVA_*", "JDK_*", "JDTLS_HOME", "MAVEN_*", "M2_HOME", "GRADLE_*", "ANDROID_HOME", "SDKMAN_DIR",
	"NODE_*", "NVM_DIR", "NPM_CONFIG_*", "VOLTA_HOME", "CARGO_HOME", "RUSTUP_*", "DEVELOPER_DIR", "SDKROOT",
	"PYENV_ROOT", "PIP_*", "UV_*", "VIRTUAL_ENV", "CONDA_PREFIX",
	"ASDF_*", "MISE_*", "CONDA_EXE", "CONDARC", "MAMBA_*", "MAMBARC", "HOMEBREW_*",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "NVIM_APPNAME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "COPILOT_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_*", "*_CA_BUNDLE", "SSH_AUTH_SOCK",
}

// quiet turns off the telemetry and update checks of what Sextant runs.
var quiet = []string{
	// Go's tools have no variable for it but this, which marks a descendant of
	// their uploader and so starts neither counters nor uploads.
	"GO_TELEMETRY_CHILD=2",
	"HOMEBREW_NO_ANALYTICS=1",
	"HOMEBREW_NO_AUTO_UPDATE=1",
	"CONDA_NOTIFY_OUTDATED_CONDA=false",
}

// systemFolders are on the PATH of every process, so they say nothing about
// what the user prefers.
var systemFolders = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/snap/bin"}

// Environ is the environment for children: ours, completed with the PATH and
// toolchain variables of the login shell, which an app started by the desktop
// does not inherit. If ctx ends before the shell has answered, it is just ours.
func (m *Manager) Environ(ctx context.Context) []string {
	if m.options.Env != nil {
		return mergeEnvironments(m.options.Env, nil)
	}
	return mergeEnvironments(os.Environ(), m.login.get(ctx, m.options.Log))
}

// PrependPath returns env with dir at the front of its PATH, for an engine that
// runs a toolchain by name.
func PrependPath(env []string, dir string) []string {
	folders := append([]string{dir}, filepath.SplitList(proc.Getenv(env, "PATH"))...)
	return setVariables(env, pathVariable(folders))
}

// mergeEnvironments lets our own variables win, since whoever started us with
// them meant it.
func mergeEnvironments(ours, login []string) []string {
	env := setVariables(ours, quiet...)
	if len(login) == 0 {
		return env
	}
	for _, entry := range login {
		name, _, _ := strings.Cut(entry, "=")
		if isToolchainVariable(name) && proc.Getenv(env, name) == "" {
			env = setVariables(env, entry)
		}
	}
	ourPath := filepath.SplitList(proc.Getenv(ours, "PATH"))
	chosen := slices.DeleteFunc(slices.Clone(ourPath), func(dir string) bool { return slices.Contains(systemFolders, dir) })
	return setVariables(env, pathVariable(slices.Concat(chosen, filepath.SplitList(proc.Getenv(login, "PATH")), ourPath)))
}

func isToolchainVariable(name string) bool {
	return slices.ContainsFunc(toolchainVariables, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.ToUpper(name))
		return matched
	})
}

// pathVariable drops repeats, and relative folders, which would let a project
// supply the programs that an engine runs.
func pathVariable(folders []string) string {
	var kept []string
	for _, dir := range folders {
		if filepath.IsAbs(dir) && !slices.Contains(kept, dir) {
			kept = append(kept, dir)
		}
	}
	return "PATH=" + strings.Join(kept, string(filepath.ListSeparator))
}

// setVariables returns a copy of env in which each entry replaces the variable of the same name.
func setVariables(env []string, entries ...string) []string {
	env = slices.Clone(env)
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, "=")
		env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		env = append(env, entry)
	}
	return env
}

package java

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sextant/internal/backend/java/helpers"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/progress"
)

// findKit finds or installs the JDK and the server, and returns the server's version too.
func findKit(ctx context.Context, startOptions lang.StartOptions) (helpers.Kit, string, error) {
	jdk, err := startOptions.Programs.Ensure(ctx, JDK)
	if err != nil {
		return helpers.Kit{}, "", err
	}
	server, err := startOptions.Programs.Ensure(ctx, JDTLS)
	if err != nil {
		return helpers.Kit{}, "", err
	}
	kit := helpers.Kit{JDK: jdk.Path, Server: server.Path, Env: slices.Clone(startOptions.Programs.Environ(ctx))}
	// Java spells file names in the locale's encoding, and in the C locale cannot open café.
	locale := strings.ToLower(cmp.Or(proc.Getenv(kit.Env, "LC_ALL"), proc.Getenv(kit.Env, "LC_CTYPE"), proc.Getenv(kit.Env, "LANG")))
	if runtime.GOOS == "linux" && (!strings.Contains(locale, "utf") || !hasLocales()) {
		kit.Env = append(kit.Env, "LC_ALL=C.UTF-8")
	}
	// The engines' folder is shared between projects, but may be read-only.
	for _, kit.Dir = range []string{filepath.Join(startOptions.Programs.Dir(), "java-cache"), filepath.Join(startOptions.DataDir, "cache")} {
		var probe string
		if err = os.MkdirAll(kit.Dir, 0o700); err != nil {
			continue
		}
		probe, err = os.MkdirTemp(kit.Dir, "partial-")
		if err == nil {
			return kit, server.Version, os.Remove(probe)
		}
	}
	return kit, "", err
}

// hasLocales is false in the many containers that name a locale and do not have it.
func hasLocales() bool {
	entries, _ := os.ReadDir("/usr/lib/locale")
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), "C.") })
}

// startServer runs jdtls on an empty workspace, and returns when the plugin answers.
func (e *engine) startServer(ctx context.Context, version, lombok string) error {
	plugin, err := e.kit.Plugin(ctx)
	if err != nil {
		return err
	}
	spec, err := e.serverCommand(plugin, lombok)
	if err != nil {
		return err
	}
	off := lsp.Object{"enabled": false}
	settings := lsp.Object{"java": lsp.Object{
		"autobuild": off, "telemetry": off, "import": lsp.Object{"maven": off, "gradle": off},
		"maven": lsp.Object{"downloadSources": false}, "eclipse": lsp.Object{"downloadSources": false},
	}}
	ready := make(chan struct{})
	markReady := sync.OnceFunc(func() { close(ready) })
	e.Client, err = lsp.Start(lsp.Options{
		Name: "jdtls", Process: spec, Settings: settings, OnNotification: func(method string, params json.RawMessage) {
			var message struct {
				Type    any
				Message string
			}
			_ = json.Unmarshal(params, &message) // Other notifications have other shapes.
			switch {
			case method == "language/status" && message.Type == "ServiceReady":
				markReady()
			case method == "window/logMessage" && message.Type == 1.0:
				e.options.Log.Debug("jdtls logged an error", "message", message.Message)
			}
		},
	})
	if err != nil {
		return err
	}
	e.options.OnProcess(e.Process(), version)
	progress.Report(ctx, "starting the compiler")
	options := lsp.Object{"bundles": []string{plugin}, "settings": settings, "workspaceFolders": []string{}}
	err = e.Initialize(ctx, nil, lsp.Object{"workspace": lsp.Object{"workspaceEdit": lsp.EditCapabilities}}, options)
	if err != nil {
		return err
	}
	select {
	case <-ready:
		return nil
	case <-e.Done():
		return e.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *engine) serverCommand(plugin, lombok string) (proc.Spec, error) {
	home := filepath.Join(e.options.DataDir, "home")
	// The server asks Gradle's web service for its versions unless this file is fresh.
	versions := filepath.Join(home, "tooling", "gradle", "versions.json")
	// The plugin's bundle is installed here, and the one of an earlier run may be gone.
	configuration := filepath.Join(e.options.DataDir, "configuration")
	err := errors.Join(
		os.RemoveAll(configuration), os.MkdirAll(filepath.Dir(versions), 0o700), os.WriteFile(versions, []byte("[]"), 0o600),
	)
	if err != nil {
		return proc.Spec{}, err
	}
	launchers := e.kit.Jars("org.eclipse.equinox.launcher")
	if len(launchers) == 0 {
		return proc.Spec{}, fmt.Errorf("%s has no launcher", e.kit.Server)
	}
	shared := cmp.Or(map[string]string{"darwin": "config_mac", "windows": "config_win"}[runtime.GOOS], "config_linux")
	args := []string{
		// These halve the time and the memory to the first answer.
		"-XX:TieredStopAtLevel=1", "-Xms256m", "-Xmx2G",
		// A wide search spends a third of its time collecting. The ratio keeps the heap from growing to avoid that.
		"-XX:+UseParallelGC", "-XX:ParallelGCThreads=" + strconv.Itoa(min(runtime.NumCPU(), 4)), "-XX:GCTimeRatio=4",
		// Otherwise the loading of classes causes several full collections.
		"-XX:MetaspaceSize=256m",
		// The JVM logs to stdout, which is the protocol's. Out of memory, the
		// compiler would go on with parts of its work missing.
		"-Xlog:disable", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData",
		"-Declipse.application=org.eclipse.jdt.ls.core.id1", "-Declipse.product=org.eclipse.jdt.ls.core.product",
		"-Dosgi.bundles.defaultStartLevel=4", "-Dosgi.checkConfiguration=true", "-Dosgi.configuration.cascaded=true",
		"-Dosgi.sharedConfiguration.area=" + filepath.Join(e.kit.Server, shared), "-Dosgi.sharedConfiguration.area.readOnly=true",
		"-Duser.home=" + home, "-Duser.language=en", "-DwatchParentProcess=false",
		"--add-modules=ALL-SYSTEM", "--add-opens=java.base/java.util=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED",
	}
	args = append(args, e.archiveOptions(plugin, lombok != "")...)
	if lombok != "" {
		args = append(args, "-javaagent:"+lombok)
	}
	args = append(args, "-jar", launchers[0], "-configuration", configuration, "-data", e.mirror)
	// With CLIENT_PORT set, the server would talk to a socket instead of us.
	env := slices.DeleteFunc(slices.Clone(e.kit.Env), func(entry string) bool { return strings.HasPrefix(entry, "CLIENT_") })
	return proc.Spec{Path: helpers.Java(e.kit.JDK), Args: args, Dir: e.options.DataDir, Env: append(env, "XDG_CACHE_HOME="+home)}, nil
}

// ask runs an operation of the plugin. Commands.java lists them.
func (e *engine) ask(ctx context.Context, operation string, request lsp.Object, result any) error {
	encoded, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return e.Execute(ctx, "sextant", result, operation, string(encoded))
}

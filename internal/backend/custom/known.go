package custom

import (
	"path/filepath"
	"regexp"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/java"
	"sextant/internal/config"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
)

// Kotlin is the Kotlin language server. Its path is the folder that holds lib.
var Kotlin = engines.Program{
	Name:     "kotlin-language-server",
	Title:    "kotlin-language-server",
	Language: "kotlin",
	Version:  "1.3.13",
	Tested:   engines.Range{Min: "1.3.13", Below: "1.4"},
	Probe: engines.Folder{
		Within: []string{
			"libexec/kotlin-language-server",
			"libexec",
			"server",
		},
		VersionFile: "lib/server-*.jar",
		Version:     regexp.MustCompile(`server-(\d[\d.]*)\.jar`),
	},
	Command: "kotlin-language-server",
	Homes:   []string{"/opt/homebrew/opt/kotlin-language-server", "~/.local/share/nvim/mason/packages/kotlin-language-server"},
	Recipes: []engines.Recipe{
		engines.Conda{Package: "kotlin-language-server", NoDeps: true},
		engines.Archive{engines.AnyPlatform: {
			URL:    "https://github.com/fwcd/kotlin-language-server/releases/download/1.3.13/server.zip",
			SHA256: "4fe7d71d087b307c7869036171bd9d8c6a4284cd7c25b89098b0a24eb2d9b6d2",
		}},
	},
}

// known returns the servers that need only be named. None runs unasked: those for Kotlin
// and Scala run the project's build, which downloads and writes, and PHP's is not free software.
func known() map[string]entry {
	off := lsp.Object{"enabled": false}
	return map[string]entry{
		"kotlin": {
			title:    "Kotlin",
			programs: []engines.Program{java.JDK, Kotlin},
			run:      runKotlin,
			ServerConfig: config.ServerConfig{
				// Scripts are left out, or each Gradle build would be a Kotlin project.
				Extensions:            []string{".kt"},
				InitializationOptions: lsp.Object{"storagePath": dataFolder},
			},
			server: generic.ServerSpec{Language: lang.Language{Grammar: syntax.Kotlin}},
		},
		"php": {
			title: "PHP",
			// The command is for those who already use that server. Its licence is for editors only, so nothing suggests it.
			serverTitle: "PHP's language server",
			advice:      `Give the "php" entry of the setting languageServers a "command", or remove the entry.`,
			ServerConfig: config.ServerConfig{
				Extensions: []string{".php"}, Markers: []string{"composer.json"}, Command: []string{"intelephense", "--stdio"},
				Settings:              lsp.Object{"intelephense": lsp.Object{"telemetry": off}},
				InitializationOptions: lsp.Object{"storagePath": dataFolder, "globalStoragePath": dataFolder},
			},
			server: generic.ServerSpec{
				Language:        lang.Language{Grammar: syntax.PHP},
				Constructor:     "__construct",
				ImplicitMethods: regexp.MustCompile(`^__`),
			},
		},
		"scala": {
			title: "Scala", advice: "Install Metals, for example with `cs install metals`.",
			ServerConfig: config.ServerConfig{Extensions: []string{".scala"}, Markers: []string{"build.sbt"}, Command: []string{"metals"}},
			server: generic.ServerSpec{
				Language:        lang.Language{Grammar: syntax.Scala},
				ImplicitMethods: regexp.MustCompile(`^(apply|unapply|update)$`),
			},
		},
	}
}

func runKotlin(startOptions lang.StartOptions, found []engines.Found, setup *generic.Setup) {
	setup.Process.Path = filepath.Join(found[0].Path, "bin", "java")
	setup.Process.Dir = startOptions.DataDir
	setup.Process.Args = []string{
		"-XX:TieredStopAtLevel=1",
		"-XX:+UseSerialGC",
		"-Xmx2G",
		"-cp",
		filepath.Join(found[1].Path, "lib", "*"),
		"org.javacs.kt.MainKt",
	}
}

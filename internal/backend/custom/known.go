package custom

import (
	"regexp"

	"sextant/internal/backend/generic"
	"sextant/internal/config"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
)

// known returns the defaults for some languages. No server runs unasked: Scala's runs the project's build, which
// downloads and writes, and PHP's is not free software. Kotlin's defaults are for a command of the user's.
func known() map[string]entry {
	off := lsp.Object{"enabled": false}
	return map[string]entry{
		"kotlin": {
			title: "Kotlin",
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

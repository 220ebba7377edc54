// Package config holds the settings that both the settings file and the back ends read.
package config

// ServerConfig is a language server that the user asks for. With only a name, it is one
// that Sextant knows how to run; other fields then replace what it knows.
type ServerConfig struct {
	// Name is the language's.
	Name       string   `json:"name"`
	Extensions []string `json:"extensions"`
	// Command is the program and its arguments. It must speak the protocol on its standard streams.
	Command []string `json:"command"`
	// Markers name the build files. Each marks a project's root, and its change restarts the server.
	Markers []string `json:"markers"`
	// Settings answers the server's requests for configuration.
	Settings              map[string]any `json:"settings"`
	InitializationOptions map[string]any `json:"initializationOptions"`
	// LanguageID is the protocol's name for the language, where that is not Name.
	LanguageID string `json:"languageId"`
	// LineComment begins a comment, where the language does not have those of C.
	LineComment string `json:"lineComment"`
}

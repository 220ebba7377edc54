package typescript

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/tailscale/hujson"

	"sextant/internal/text"
)

// earlyPreview matches the previews of TypeScript 7 from 2025, which have the defaults of TypeScript 5.
var earlyPreview = regexp.MustCompile(`^7\.0\.0-dev\.2025`)

// previewConfigs returns the overlays of the configurations by path, if the project checks with an early preview.
// They are part of the fingerprint, since what they inherit may come from any JSON file.
func (e *engine) previewConfigs() map[string]string {
	overlays := map[string]string{}
	if !e.toolchain.isNative() || !earlyPreview.MatchString(e.toolchain.installed) {
		return overlays
	}
	for _, path := range e.project.settings {
		if !isConfig(path) {
			continue
		}
		if config := withEarlyDefaults(path); config != "" {
			overlays[path] = config
		}
	}
	return overlays
}

// withEarlyDefaults returns a configuration with TypeScript 5's defaults for `types` and `strict` spelled out, or "" if
// it cannot be read in full. They go in a second compilerOptions at the end, which the server merges with the first,
// so that the positions of its edits hold for the file on disk.
func withEarlyDefaults(path string) string {
	config := readConfig(path, filepath.Dir(path), 0)
	if config == nil || config.hasUnreadBase {
		return ""
	}
	document, err := text.ReadFile(path, "")
	if err != nil {
		return ""
	}
	root, err := hujson.Parse([]byte(document.Text + "\n"))
	object, isObject := root.Value.(*hujson.Object)
	if err != nil || !isObject {
		return ""
	}
	end := root.StartOffset + len("{")
	separator := ""
	if count := len(object.Members); count > 0 {
		end = object.Members[count-1].Value.EndOffset
		separator = ","
	}
	types := config.CompilerOptions.Types
	if types == nil {
		types = json.RawMessage(`["*"]`)
	}
	strict := isSet(config.CompilerOptions.Strict)
	return fmt.Sprintf(`%s%s"compilerOptions": {"types": %s, "strict": %t}}`, document.Text[:end], separator, types, strict)
}

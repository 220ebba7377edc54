package editors

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
	"sextant/internal/proc"
)

// vscodeVariants are the editors that accept VS Code's extensions: each one's command, its app on macOS, and its folder
// of extensions in the home folder.
var vscodeVariants = []struct{ command, app, extensions string }{
	{"code", "Visual Studio Code", ".vscode"},
	{"code-insiders", "Visual Studio Code - Insiders", ".vscode-insiders"},
	{"codium", "VSCodium", ".vscode-oss"},
	{"cursor", "Cursor", ".cursor"},
	{"windsurf", "Windsurf", ".windsurf"},
	{"code-server", "", ".local/share/code-server"},
}

var vscode = Editor{
	Name: "vscode", Title: "VS Code, Cursor and Windsurf",
	Found: func(setup Setup) bool { return commands(setup) != nil },
	Installed: func(Setup) bool {
		home, _ := os.UserHomeDir() // Without one, nothing is found.
		for _, member := range vscodeVariants {
			// The folder of an extension that was removed stays for a while, so the list decides.
			list, _ := os.ReadFile(filepath.Join(home, member.extensions, "extensions", "extensions.json"))
			if bytes.Contains(list, []byte(`"sextant.sextant"`)) {
				return true
			}
		}
		return false
	},
	Install: installExtension,
	Remove:  removeExtension,
}

// removeExtension succeeds if any editor had it. The others fail, as they lack it.
func removeExtension(ctx context.Context, setup Setup) error {
	failure := error(fault.New(fault.NotFound, "no editor could remove the extension").
		WithHint("Uninstall Sextant in the editor's Extensions view."))
	for _, command := range commands(setup) {
		uninstall := proc.Spec{Path: command, Args: []string{"--uninstall-extension", "sextant.sextant"}, Env: setup.Env}
		if _, err := proc.Output(ctx, uninstall); err == nil {
			failure = nil
		}
	}
	return failure
}

func commands(setup Setup) (found []string) {
	for _, member := range vscodeVariants {
		bundled := "/Applications/" + member.app + ".app/Contents/Resources/app/bin/" + member.command
		if path, err := proc.LookPath(member.command, setup.Env); err == nil {
			found = append(found, path)
		} else if _, err := os.Stat(bundled); err == nil {
			found = append(found, bundled)
		}
	}
	return found
}

// installExtension goes through each editor's own command, since they ignore a folder that is not in their list.
func installExtension(ctx context.Context, setup Setup) (string, error) {
	file := filepath.Join(setup.Dir, "sextant.vsix")
	content, err := vsix(setup)
	if err == nil {
		err = atomicfile.Write(file, content, 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("packing the extension: %w", err)
	}
	byHand := "In the editor, run “Extensions: Install from VSIX…” and choose " + file + "."
	var done []string
	for _, command := range commands(setup) {
		_, failure := proc.Output(ctx, proc.Spec{
			Path: command, Args: []string{"--install-extension", file, "--force"}, Env: setup.Env,
		})
		if failure != nil {
			err = errors.Join(err, failure)
		} else {
			done = append(done, strings.TrimSuffix(filepath.Base(command), ".cmd"))
		}
	}
	switch {
	case err != nil:
		return "", fault.New(fault.Unsupported, "the extension was not installed everywhere: %v", err).WithHint("%s", byHand)
	case done == nil:
		return "", fault.New(fault.NotFound, "none of the commands code, codium, cursor and windsurf is on the PATH").
			WithHint("%s", byHand)
	}
	return "The extension is installed for " + strings.Join(done, ", ") + ". A window that is open may have to be reloaded.", nil
}

const (
	contentTypes = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
`
	manifest = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata><Identity Language="en-US" Id="sextant" Version="%s" Publisher="sextant"/><DisplayName>Sextant</DisplayName></Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>
`
)

func vsix(setup Setup) ([]byte, error) {
	extension, err := files("vscode", setup)
	var described struct{ Version string }
	if err = errors.Join(err, json.Unmarshal(extension["package.json"], &described)); err != nil {
		return nil, err
	}
	entries := map[string][]byte{
		"[Content_Types].xml":    []byte(contentTypes),
		"extension.vsixmanifest": fmt.Appendf(nil, manifest, described.Version),
	}
	for path, content := range extension {
		entries["extension/"+path] = content
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		entry, err := archive.Create(path)
		if err == nil {
			_, err = entry.Write(entries[path])
		}
		if err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return packed.Bytes(), err
}

package autostart

import (
	"encoding/xml"
	"strings"
)

// Every format is built on every system, so that each is tested wherever the tests run.

// desktopEntry renders an XDG autostart entry.
func desktopEntry(command []string) string {
	if strings.Contains(command[0], "%") {
		// GLib looks for the program before it turns %% back into %.
		command = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, command...)
	}
	// A word is unescaped twice: as a value of the file, then as a quoted argument.
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`)
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = `"` + escape.Replace(word) + `"`
	}
	return "[Desktop Entry]\nType=Application\nName=Sextant\nComment=Code intelligence for coding agents\n" +
		"Exec=" + strings.Join(words, " ") + "\nTerminal=false\nStartupNotify=false\n"
}

// desktopEntryRuns reads the two switches with which desktops turn an entry off.
func desktopEntryRuns(entry string) bool {
	for line := range strings.Lines(entry) {
		switch strings.Join(strings.Fields(line), "") {
		case "Hidden=true", "X-GNOME-Autostart-enabled=false":
			return false
		}
	}
	return true
}

// launchAgent renders a launchd property list.
func launchAgent(label string, command []string) string {
	var list strings.Builder
	text := func(indent, value string) {
		list.WriteString(indent + "<string>")
		_ = xml.EscapeText(&list, []byte(value))
		list.WriteString("</string>\n")
	}
	list.WriteString(xml.Header + "<plist version=\"1.0\">\n<dict>\n\t<key>Label</key>\n")
	text("\t", label)
	list.WriteString("\t<key>ProgramArguments</key>\n\t<array>\n")
	for _, word := range command {
		text("\t\t", word)
	}
	list.WriteString("\t</array>\n\t<key>RunAtLoad</key>\n\t<true/>\n")
	// Otherwise launchd throttles the process, and the engines with it.
	list.WriteString("\t<key>ProcessType</key>\n\t<string>Interactive</string>\n</dict>\n</plist>\n")
	return list.String()
}

package clients

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"sextant/internal/text"
)

// HookFile is where the client keeps the commands that run after its edits, or "" if Sextant has no hook for it.
func (c Client) HookFile(p Places) string {
	if c.Name != claude {
		return ""
	}
	return p.under("CLAUDE_CONFIG_DIR", ".claude", "settings.json")
}

// hookMark is a shell's comment. It tells our hook from one that merely has a similar name.
const hookMark = " # added by Sextant"

type hookGroup struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// hookSettings is a client's settings, with the JSON pointer of our hook in them or "".
type hookSettings struct {
	configuration
	tree   hujson.Value
	values struct {
		Hooks *struct{ PostToolUse []hookGroup }
	}
	ours, command string
}

func (c Client) readHooks(p Places) (s hookSettings, err error) {
	s.configuration, err = c.read(c.HookFile(p))
	if err != nil {
		return s, err
	}
	if strings.TrimSpace(s.content) == "" {
		s.content = "{}\n"
	}
	s.tree, err = hujson.Parse([]byte(s.content))
	if err == nil {
		standard := s.tree.Clone()
		standard.Standardize()
		err = json.Unmarshal(standard.Pack(), &s.values)
	}
	if err != nil {
		return s, s.refusal(err)
	}
	if s.values.Hooks == nil {
		return s, nil
	}
	for i, group := range s.values.Hooks.PostToolUse {
		at := slices.IndexFunc(group.Hooks, func(hook hookCommand) bool { return strings.HasSuffix(hook.Command, hookMark) })
		if at < 0 {
			continue
		}
		s.command = group.Hooks[at].Command
		s.ours = fmt.Sprintf("/hooks/PostToolUse/%d", i)
		if len(group.Hooks) > 1 {
			s.ours += fmt.Sprintf("/hooks/%d", at)
		}
	}
	return s, nil
}

// HasHook reports whether the client runs `sextant hook`.
func (c Client) HasHook(p Places) bool {
	settings, err := c.readHooks(p)
	return err == nil && settings.ours != ""
}

// HookFault completes "It …" for a client whose hook cannot run, and is "" for the others.
func (c Client) HookFault(p Places) string {
	settings, _ := c.readHooks(p) // A file that cannot be read has no hook.
	quoted, _, _ := strings.Cut(settings.command, " hook ")
	program := strings.ReplaceAll(strings.Trim(quoted, "'"), `'\''`, "'")
	if program == "" || text.Exists(program) {
		return ""
	}
	return "has a hook that runs " + program + ", which is no longer there"
}

// SetHook has the client run a command after each of its edits, or with none stops that.
func (c Client) SetHook(p Places, command []string) error {
	s, err := c.readHooks(p)
	if err != nil || (command != nil) == (s.ours != "") {
		return err
	}
	groups := []hookGroup{{Matcher: "Edit|Write", Hooks: []hookCommand{{"command", shellLine(command) + hookMark}}}}
	patch := map[string]any{"op": "add"}
	switch {
	case command == nil:
		patch["op"], patch["path"] = "remove", s.ours
	case s.values.Hooks == nil:
		patch["path"], patch["value"] = "/hooks", map[string]any{"PostToolUse": groups}
	case s.values.Hooks.PostToolUse == nil:
		patch["path"], patch["value"] = "/hooks/PostToolUse", groups
	default:
		patch["path"], patch["value"] = "/hooks/PostToolUse/-", groups[0]
	}
	if err := s.tree.Patch([]byte("[" + spell(patch, "") + "]")); err != nil {
		return s.refusal(err)
	}
	return s.write(string(s.tree.Pack()), false)
}

// shellLine quotes for a Unix shell, which Claude Code uses for hooks on Windows too.
func shellLine(command []string) string {
	words := slices.Clone(command)
	for i, word := range words {
		words[i] = filepath.ToSlash(word)
		if !plainWord.MatchString(words[i]) {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

package clients

import (
	"path/filepath"
	"strings"
)

// UsageText tells an agent when to prefer Sextant's tools.
const UsageText = `Use the sextant tools for code: find_references and find_definition instead of grep, get_outline and
get_source instead of reading whole files, and rename or move_file instead of editing by hand. After an
edit, call get_problems. If an answer has complete: false, search its gaps yourself.`

const (
	usageBegins = "<!-- sextant:begin -->"
	usageEnds   = "<!-- sextant:end -->"
)

// InstructionsFile is the file that the client reads in every project, or "" if none is known.
func (c Client) InstructionsFile(p Places) string {
	switch c.Name {
	case claude:
		return p.under("CLAUDE_CONFIG_DIR", ".claude", "CLAUDE.md")
	case "codex", "opencode":
		return filepath.Join(filepath.Dir(c.file(p)), "AGENTS.md")
	case "gemini":
		return filepath.Join(filepath.Dir(c.file(p)), "GEMINI.md")
	}
	return ""
}

// HasUsageText reports whether SetUsageText has added it.
func (c Client) HasUsageText(p Places) bool {
	file, err := c.read(c.InstructionsFile(p))
	return err == nil && strings.Contains(file.content, usageBegins)
}

// SetUsageText adds UsageText to the end of the client's instructions, or takes it out. The rest of the file stays.
func (c Client) SetUsageText(p Places, present bool) error {
	file, err := c.read(c.InstructionsFile(p))
	if err != nil || present == strings.Contains(file.content, usageBegins) {
		return err
	}
	eol := lineEnd(file.content)
	if present {
		block := strings.ReplaceAll(usageBegins+"\n"+UsageText+"\n"+usageEnds+"\n", "\n", eol)
		if file.content != "" {
			block = eol + block
		}
		return file.write(file.content+block, false)
	}
	before, rest, _ := strings.Cut(file.content, usageBegins)
	_, after, closed := strings.Cut(rest, usageEnds)
	if !closed {
		return file.refusal(errLayout)
	}
	after = strings.TrimPrefix(after, eol)
	if after == "" {
		before = strings.TrimSuffix(before, eol)
	}
	return file.write(before+after, false)
}

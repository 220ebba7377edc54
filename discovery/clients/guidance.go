package clients

import (
	"path/filepath"
	"strings"
)

// UsageText tells an agent when to prefer Sextant's tools.
const UsageText = `Use the sextant tools for code. Map with get_outline, read with get_source and find_references instead of grep,
and edit with rename or move_file where they fit. Before you say done, call review_changes, then run_tests
with affected=true. If an answer has complete: false, search its gaps yourself.`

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

// SetUsageText adds UsageText to the end of the client's instructions, brings it up to date, or takes it out. The rest of
// the file stays.
func (c Client) SetUsageText(p Places, present bool) error {
	file, err := c.read(c.InstructionsFile(p))
	if err != nil {
		return err
	}
	eol := lineEnd(file.content)
	block := strings.ReplaceAll(usageBegins+"\n"+UsageText+"\n"+usageEnds, "\n", eol)
	before, rest, hasBlock := strings.Cut(file.content, usageBegins)
	_, after, closed := strings.Cut(rest, usageEnds)
	switch {
	case !present && !hasBlock, present && strings.Contains(file.content, block):
		return nil
	case !hasBlock && file.content == "":
		return file.write(block+eol, false)
	case !hasBlock:
		return file.write(file.content+eol+block+eol, false)
	case !closed:
		return file.refusal(errLayout)
	case present:
		return file.write(before+block+after, false)
	}
	after = strings.TrimPrefix(after, eol)
	if after == "" {
		before = strings.TrimSuffix(before, eol)
	}
	return file.write(before+after, false)
}

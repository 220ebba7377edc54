package app

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"sextant/prefs"
	"sextant/server"
)

// Activity is some calls, the newest first.
type Activity []server.Call

// Activity returns the latest calls that have each word of the filter in their client, tool, project, status or arguments.
func (c *Controller) Activity(filter string) Activity {
	words := strings.Fields(strings.ToLower(filter))
	return slices.DeleteFunc(c.server.History(), func(call server.Call) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			cells := []string{call.Client, AgentTitle(call.Client), call.Tool, call.Status, call.Outcome.Root, call.Outcome.Summary, call.Arguments}
			return !strings.Contains(strings.ToLower(strings.Join(cells, "\n")), word)
		})
	})
}

// ClearActivity forgets the calls.
func (c *Controller) ClearActivity() { c.server.ClearHistory() }

// SetHistorySize says how many calls are remembered.
func (c *Controller) SetHistorySize(size int) error {
	return c.update(func(s *prefs.Settings) { s.HistorySize = size })
}

// WriteJSON exports the calls.
func (a Activity) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(a)
}

// WriteCSV exports the calls for a spreadsheet, which needs the byte order mark to read them as UTF-8.
func (a Activity) WriteCSV(out io.Writer) error {
	if _, err := io.WriteString(out, "\uFEFF"); err != nil {
		return err
	}
	rows := [][]string{{"time", "client", "tool", "status", "milliseconds", "arguments", "result", "project", "target", "outcome"}}
	for _, call := range a {
		rows = append(rows, []string{
			call.Time.Format(time.RFC3339),
			escapeFormula(call.Client),
			escapeFormula(call.Tool),
			escapeFormula(call.Status),
			strconv.FormatInt(call.Milliseconds, 10),
			escapeFormula(call.Arguments),
			escapeFormula(call.Result),
			escapeFormula(call.Outcome.Root),
			escapeFormula(call.Target),
			escapeFormula(call.Outcome.Summary),
		})
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// escapeFormula keeps a spreadsheet from reading a cell as a formula. Some split cells at a semicolon or a tab too,
// whatever the file means.
func escapeFormula(cell string) string {
	var out strings.Builder
	starts := true
	for _, r := range cell {
		if starts && strings.ContainsRune("=+-@＝＋－＠", r) {
			out.WriteByte('\'')
		}
		starts = strings.ContainsRune(";\t\r\n", r) || starts && (r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r))
		out.WriteRune(r)
	}
	return out.String()
}

package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"sextant/app/logs"
	"sextant/prefs"
)

// diagnosticLines is how much of the log a report has.
const diagnosticLines = 40

// tokenShaped also matches a token that is not known to this process.
var tokenShaped = regexp.MustCompile(`[0-9a-f]{64}`)

// Diagnostics returns what a bug report needs: the versions, the doctor's findings and the end of the log. It has no token.
func (c *Controller) Diagnostics(ctx context.Context) (string, error) {
	findings, err := Diagnose(ctx, c)
	if err != nil {
		return "", err
	}
	var report strings.Builder
	fmt.Fprintf(&report, "Sextant %s, %s/%s, %s\n\n", Version, runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, finding := range findings {
		fmt.Fprintf(&report, "%s: %s: %s\n", finding.Level, finding.Subject, finding.Message)
	}
	log, _ := c.options.LogTail(diagnosticLines) // A report without it is still of use.
	fmt.Fprintf(&report, "\n%s", log)
	return strings.ReplaceAll(tokenShaped.ReplaceAllString(report.String(), "[token]"), prefs.Expand("~")+"/", "~/"), nil
}

// LogFile is the log of the app, and of `sextant serve`.
func (o Options) LogFile() string { return filepath.Join(o.Folders.Logs(), logs.Instance) }

// LogTail returns its last lines.
func (o Options) LogTail(count int) (string, error) {
	content, err := os.ReadFile(o.LogFile())
	lines := strings.SplitAfter(string(content), "\n")
	return strings.Join(lines[max(len(lines)-1-count, 0):], ""), err
}

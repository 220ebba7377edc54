package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/text"
)

// Outcome is what came of a call, for a person.
type Outcome struct {
	// Root is the project's, if the call got as far as one.
	Root string `json:"root,omitempty"`
	// Summary is a few words, such as "3 failed" or "dry run".
	Summary string `json:"summary"`
	// Failed is set if tests or a build failed, or there are errors in the code. The call itself may have succeeded.
	Failed bool `json:"failed,omitempty"`
	// Wrote is set if files were changed.
	Wrote bool `json:"wrote,omitempty"`
	// RunID names the run that the call reported on.
	RunID string `json:"runId,omitempty"`
}

// resultFacts are the fields that results of any tool have in common.
type resultFacts struct {
	RunID, Status, UndoID           string
	Passed, Failed, Errors, Ignored int
	Files                           []json.RawMessage
	FileCount                       int
	Diff                            *string
	Changed                         *bool
	ErrorCount, Total, ExitCode     *int
	Complete                        *bool
	Location                        location
	NewProblems                     []json.RawMessage
}

func outcomeOf(result any) Outcome {
	encoded, _ := encode(result) // It has been rendered.
	var f resultFacts
	_ = json.Unmarshal(encoded, &f) // A field of another type means something else, and is skipped.
	outcome := Outcome{Summary: "ok", RunID: f.RunID}
	isEdit := f.Diff != nil || f.Changed != nil && f.Files != nil // A summary has no diff.
	switch files := text.Count(max(len(f.Files), f.FileCount), "file"); {
	case f.ExitCode != nil:
		outcome.Summary, outcome.Failed = DescribeExit(*f.ExitCode)
		return outcome
	case f.RunID != "" && f.Status != "":
		outcome.Summary, outcome.Failed = DescribeRun(f.Status, f.Passed, f.Failed+f.Errors, f.Ignored, f.Location.Path, f.Location.Line)
		return outcome
	case f.UndoID != "":
		outcome.Summary = files + " changed"
		outcome.Wrote = true
	case isEdit && len(f.Files) > 0:
		outcome.Summary = "dry run, " + files
	case isEdit:
		outcome.Summary = "no change"
	case f.ErrorCount != nil:
		outcome.Summary = text.Count(*f.ErrorCount, "error")
		outcome.Failed = *f.ErrorCount > 0
	case f.Total != nil:
		outcome.Summary = text.Count(*f.Total, "result")
	}
	if len(f.NewProblems) > 0 {
		outcome.Summary += ", " + text.Count(len(f.NewProblems), "new problem")
		outcome.Failed = true
	}
	if f.Complete != nil && !*f.Complete {
		outcome.Summary += ", gaps"
	}
	return outcome
}

// DescribeExit is DescribeRun for a program that has ended by itself.
func DescribeExit(code int) (summary string, isFailure bool) {
	return fmt.Sprint("exited with ", code), code != 0
}

// DescribeRun puts a run's status in a few words, and reports whether it ended badly.
func DescribeRun(status string, passed, failed, skipped int, pausedIn string, line int) (summary string, isFailure bool) {
	switch status {
	case "passed":
		if passed == 0 && skipped > 0 {
			return fmt.Sprintf("none ran, %d skipped", skipped), false
		}
		if passed == 0 {
			return "succeeded", false
		}
		return fmt.Sprint(passed, " passed"), false
	case "failed":
		if failed == 0 {
			return "could not run", true
		}
		return fmt.Sprint(failed, " failed"), true
	case "suspended":
		if pausedIn == "" {
			return "paused", false
		}
		return fmt.Sprintf("paused at %s:%d", filepath.Base(pausedIn), line), false
	case "buildFailed":
		return "build failed", true
	case "timedOut":
		return "timed out", true
	case "terminated":
		return "stopped", true
	}
	return status, false
}

// callFacts are a call's arguments as text.
type callFacts map[string]string

func factsOf(arguments json.RawMessage) callFacts {
	var given map[string]any
	_ = json.Unmarshal(arguments, &given) // The tool reports what is wrong with them.
	facts := callFacts{}
	for name, value := range given {
		words := fmt.Sprint(value)
		if list, isList := value.([]any); isList {
			words = strings.Trim(fmt.Sprint(list), "[]")
		}
		facts[name] = text.Cut(strings.Join(strings.Fields(words), " "), 120)
	}
	return facts
}

func (f callFacts) place() string {
	file := cmp.Or(f["path"], f["file"])
	if filepath.IsAbs(file) {
		file = filepath.Base(file)
	}
	if file != "" && f["line"] != "" {
		return file + ":" + f["line"]
	}
	return file
}

func (f callFacts) target() string {
	return cmp.Or(f["symbol"], f["symbols"], f.place(), f["typeName"], f["tests"], f["program"],
		f["query"], f["pattern"], f["expression"], f["command"],
		f["action"], f["paths"], f["runId"], f["undoId"])
}

// TargetOf returns what a call is about, or "".
func TargetOf(arguments json.RawMessage) string { return factsOf(arguments).target() }

// editSummaries has a sentence for each tool that writes. $target is the call's, and another $name is that argument.
var editSummaries = map[string]string{
	"rename":                   "Renamed $target to $newName",
	"move_file":                "Moved $target to $destination",
	"safe_delete":              "Deleted $target",
	"format":                   "Formatted $target",
	"eclipse_format":           "Formatted $target",
	"organize_imports":         "Organized the imports of $target",
	"eclipse_organize_imports": "Organized the imports of $target",
	"apply_fix":                "Applied a fix at $target",
	"change_signature":         "Changed the signature of $target",
	"move_symbol":              "Moved $target to $destination",
	"inline":                   "Inlined $target",
	"edit_member":              "Edited $target",
	"structural_replace":       "Replaced $pattern with $replacement",
	"create_file":              "Created $target",
	"replace_text":             "Replaced text in $target",
}

var placeholder = regexp.MustCompile(`\$\w+`)

func (s Spec) summarize(arguments json.RawMessage) string {
	facts := factsOf(arguments)
	facts["target"] = facts.target()
	sentence, known := editSummaries[s.Name]
	if !known {
		return strings.TrimSuffix(cmp.Or(s.Title, s.Name)+": "+facts["target"], ": ")
	}
	return placeholder.ReplaceAllStringFunc(sentence, func(name string) string { return facts[name[1:]] })
}

package code

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// CreateFile makes a file that does not exist yet.
func CreateFile(ctx context.Context, project *workspace.Project, path, content string, options EditOptions) (Edited, error) {
	if strings.HasSuffix(filepath.ToSlash(path), "/") {
		return Edited{}, fault.New(fault.InvalidArgument, "%s is a folder", path).
			WithHint("Name a file. Missing parent folders are created.")
	}
	return editText(ctx, project, path, options, func(plan *edit.Plan, path string) error { return plan.Create(path, content) })
}

// ReplaceText replaces text that occurs once in a file, or every occurrence if all is set. Line endings need not match.
func ReplaceText(
	ctx context.Context,
	project *workspace.Project,
	path, oldText, newText string,
	all bool,
	options EditOptions,
) (Edited, error) {
	return editText(ctx, project, path, options, func(plan *edit.Plan, file string) error {
		document, err := plan.Read(file)
		if err != nil {
			return err
		}
		if strings.ContainsRune(document.Text, 0) {
			return fault.New(fault.Unsupported, "%s is not a text file", path).WithHint("Name a source file.")
		}
		content, err := replaced(document, path, "get_source", oldText, newText, all)
		if err != nil {
			return err
		}
		return plan.Rewrite(file, content)
	})
}

// replaced returns a document's text after a replacement. Errors refer to the document as name, and suggest the
// tool named by reader.
func replaced(document *text.Document, name, reader, oldText, newText string, all bool) (string, error) {
	document = withNewlines(document)
	oldText = strings.ReplaceAll(oldText, "\r\n", "\n")
	var places []string
	for from := 0; len(places) < maxCandidates; from++ {
		at := strings.Index(document.Text[from:], oldText)
		if at < 0 {
			break
		}
		from += at
		places = append(places, fmt.Sprintf("line %d: %s", document.AtByte(from).Line, document.Excerpt(document.AtByte(from))))
	}
	switch {
	case places == nil:
		return "", fault.New(fault.NotFound, "%s does not contain `oldText`", name).
			WithHint("%s%s returns the current text.", nearestText(document, oldText), reader)
	case len(places) > 1 && !all:
		return "", fault.New(fault.Ambiguous, "`oldText` occurs more than once in %s", name).
			WithHint("Include more of the surrounding text, or pass `replaceAll`.").
			WithCandidates(places)
	}
	return strings.ReplaceAll(document.Text, oldText, newText), nil
}

// nearestText returns a hint that says where the first line of the wanted text occurs.
func nearestText(document *text.Document, wanted string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(wanted), "\n")
	at := strings.Index(document.Text, strings.TrimSpace(first))
	if at >= 0 && first != "" {
		return fmt.Sprintf("Its first line is on line %d. Whitespace must match too; ", document.AtByte(at).Line)
	}
	return ""
}

func editText(
	ctx context.Context,
	project *workspace.Project,
	path string,
	options EditOptions,
	steps func(plan *edit.Plan, path string) error,
) (Edited, error) {
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		file, err := writable(project, path)
		if err == nil {
			answer.Edit, err = planText(ctx, view, func(plan *edit.Plan) error { return steps(plan, file.Path) })
		}
		return answer, err
	})
}

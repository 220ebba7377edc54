package tools

import (
	"cmp"
	"context"
	"fmt"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/run"
	"sextant/internal/text"
)

const (
	// reviewRows is the default length of each of a review's lists.
	reviewRows = 30
	// reachedFileBytes is the room for the files of the tests, when those are too many to name.
	reachedFileBytes = 1000
)

type reviewChangesArguments struct {
	Base       string   `json:"base" doc:"A git revision. Default: HEAD"`
	Paths      []string `json:"paths" doc:"Only declarations here"`
	MaxResults int      `json:"maxResults" range:"1,2000" doc:"Per list. Default 30"`
	inProject
}

// In a review, the count of a list is there only when the list is cut.
type review struct {
	Root             string           `json:"root"`
	Base             string           `json:"base"`
	FileCount        int              `json:"fileCount"`
	ErrorCount       *int             `json:"errorCount,omitempty"`
	NewProblems      []problemRow     `json:"newProblems"`
	NewProblemCount  int              `json:"newProblemCount,omitempty"`
	Declarations     []declarationRow `json:"declarations"`
	DeclarationCount int              `json:"declarationCount,omitempty"`
	Users            []userRow        `json:"users"`
	UserCount        int              `json:"userCount,omitempty"`
	possible
	Unused      []unusedRow `json:"unused"`
	UnusedCount int         `json:"unusedCount,omitempty"`
	Tests       []testRow   `json:"tests,omitzero"`
	TestFiles   []fileCount `json:"testFiles,omitempty"`
	TestCount   int         `json:"testCount"`
	completeness
}

type declarationRow struct {
	Change       string    `json:"change"`
	Symbol       string    `json:"symbol"`
	Kind         lang.Kind `json:"kind"`
	Path         string    `json:"path"`
	Line         int       `json:"line"`
	Signature    string    `json:"signature"`
	OldSignature string    `json:"oldSignature,omitempty"`
}

type userRow struct {
	Declaration      string `json:"declaration"`
	Path             string `json:"path"`
	Line             int    `json:"line"`
	Column           int    `json:"column"`
	EnclosingElement string `json:"enclosingElement,omitempty"`
	Text             string `json:"text"`
}

var reviewChanges = New(Spec{
	Name: "review_changes", Title: "Review changes", Toolset: "code", Annotations: reads,
	Description: "Reviews uncommitted work: changed declarations, their users in untouched files, new problems, code left " +
		"unused, and the tests reached. Call it before saying done.",
}, func(ctx context.Context, call *Call, args reviewChangesArguments) (review, error) {
	project, err := call.projectNear(ctx, args.inProject, args.Paths...)
	if err != nil {
		return review{}, err
	}
	request := code.ReviewRequest{Base: args.Base, Filter: code.Filter{Paths: args.Paths}, Reached: run.Reached}
	found, err := code.ReviewChanges(ctx, project, request)
	if err != nil {
		return review{}, err
	}
	return reviewOf(project.Root, found, cmp.Or(args.MaxResults, reviewRows)), nil
})

func reviewOf(root string, found code.Review, limit int) review {
	result := review{
		Root: root, Base: fmt.Sprintf("%.12s", found.Commit), FileCount: len(found.Files), TestCount: len(found.Tests),
		possible: possibleOf(root, found.Possible), completeness: completenessOf(root, found.Completeness),
	}
	if len(found.Files) > 0 {
		result.ErrorCount = &found.Errors
	}
	result.NewProblems, result.NewProblemCount = firstRows(found.NewProblems, limit, func(p lang.Problem) problemRow {
		return problemRowOf(root, p)
	})
	result.Declarations, result.DeclarationCount = firstRows(found.Declarations, limit, func(c code.DeclarationChange) declarationRow {
		s := c.Symbol
		row := declarationRow{c.Change, s.ID, s.Kind, text.Relative(root, s.Path), s.At.Line, s.Signature, ""}
		if c.Change == code.Changed && c.Old.Signature != s.Signature {
			row.OldSignature = c.Old.Signature
		}
		return row
	})
	result.Users, result.UserCount = firstRows(found.Users, limit, func(u code.User) userRow {
		return userRow{u.Of.ID, text.Relative(root, u.Path), u.At.Line, u.At.Column, u.Enclosing, u.Text}
	})
	result.Unused, result.UnusedCount = firstRows(found.Unused, limit, unusedRowIn(root))
	if len(found.Tests) <= limit {
		result.Tests, _ = firstRows(found.Tests, limit, testRowIn(root))
	} else {
		result.TestFiles = foldCounts(countByFile(root, found.Tests, func(t lang.Test) string { return t.Path }), reachedFileBytes)
	}
	if result.NewProblemCount+result.DeclarationCount+result.UserCount+result.UnusedCount > 0 {
		result.addHint("A list with a count is cut. Raise `maxResults`, or narrow `paths`.")
	}
	return result
}

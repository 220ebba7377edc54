package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func answering[R any](change func(*Spec), result R, err error) Tool {
	spec := Spec{Name: "acme_tool", Description: "Answers.", Toolset: "acme"}
	if change != nil {
		change(&spec)
	}
	return New(spec, func(context.Context, *Call, struct{}) (R, error) { return result, err })
}

func TestAMistakeInAnAddedToolIsNamed(t *testing.T) {
	with := func(change func(*Spec)) Tool { return answering(change, struct{}{}, nil) }
	for want, added := range map[string][]Tool{
		`"rename" cannot be added: toolset "edit" already has`:    {with(func(s *Spec) { s.Name = "rename" })},
		`"acme_tool" cannot be added: toolset "acme" already has`: {with(nil), with(nil)},
		"its Name must":     {with(func(s *Spec) { s.Name = "my tool" })},
		"no Description":    {with(func(s *Spec) { s.Description = "" })},
		"its Toolset must":  {with(func(s *Spec) { s.Toolset = "" })},
		`not "all"`:         {with(func(s *Spec) { s.Toolset = "all" })},
		`no Profile "idea"`: {with(func(s *Spec) { s.Profile = "idea" })},
		"tools.New":         {{Spec: Spec{Name: "bare"}}},
		"not []string":      {answering(nil, []string{}, nil)},
		`field "complete"`:  {answering(nil, struct{ completeness }{}, nil)},
	} {
		if _, err := CatalogueWith(added); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnAddedToolThatAsksNoProjectKeepsItsResult(t *testing.T) {
	all, err := CatalogueWith([]Tool{answering(nil, struct{ Count int }{2}, nil)})
	if err != nil {
		t.Fatal(err)
	}
	got := all[len(all)-1].Run(t.Context(), Env{}, nil)
	if got.Text != "{\n  \"Count\": 2\n}" {
		t.Errorf("got %s", got.Text)
	}
	toolsets := Toolsets(all)
	if !slices.Equal(toolsets, append(slices.Clone(ownToolsets), "acme")) {
		t.Errorf("the toolsets are %q", toolsets)
	}
}

func TestCoverageJoinsAnEmptyResult(t *testing.T) {
	if got, err := joined(struct{}{}, completeness{Complete: true}); string(got) != `{"complete":true}` || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestErrorCodesSurviveWrapping(t *testing.T) {
	for want, err := range map[string]error{
		"":          nil,
		"not_found": fmt.Errorf("looking: %w", NewError("not_found", "100% gone", "Look elsewhere.")),
		"timeout":   context.DeadlineExceeded,
		"internal":  errors.New("plain"),
	} {
		got := ErrorCode(err)
		if got != want {
			t.Errorf("%v has the code %q, want %q", err, got, want)
		}
	}
}

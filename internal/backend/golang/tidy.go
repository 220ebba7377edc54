package golang

import (
	"context"
	"errors"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// planned parses a file as a plan has it, and fails unless it is sound.
func (e *engine) planned(plan *edit.Plan, path string) (*parsedFile, error) {
	document, err := plan.Read(path)
	if err != nil {
		return nil, err
	}
	parsed := parse(path, document)
	if !parsed.broken {
		return parsed, nil
	}
	if _, err := e.formatted(path, document.Text); err != nil {
		return nil, err
	}
	return nil, fault.New(fault.Unsupported, "%s: %s", text.Relative(e.layout.root, path), e.whyBroken(parsed)).
		WithHint("Nothing was written. Edit the file by hand, or update Sextant.")
}

func (e *engine) formatted(path, source string) (string, error) {
	formatted, err := e.gofmt(path, source)
	if cause, found := errors.AsType[syntaxError](err); found {
		return "", fault.New(fault.InvalidArgument, "%s has a syntax error: %v", text.Relative(e.layout.root, path), cause).
			WithHint("Nothing was written. Fix the syntax error first.")
	}
	return formatted, err
}

func (e *engine) Format(_ context.Context, plan *edit.Plan, path string) error {
	return e.format(plan, path)
}

func (e *engine) format(plan *edit.Plan, path string) error {
	document, err := plan.Read(path)
	if err != nil {
		return err
	}
	formatted, err := e.formatted(path, document.Text)
	if err != nil {
		return err
	}
	return plan.Rewrite(path, formatted)
}

// OrganizeImports does without gopls, which chooses among candidates silently, and takes some from modules that the
// project does not require.
func (e *engine) OrganizeImports(ctx context.Context, plan *edit.Plan, path string) (imports lang.Imports, err error) {
	before, err := e.planned(plan, path)
	if err != nil {
		return imports, err
	}
	missing := e.unimportedNames(before)
	var wanted []namedImport
	for _, name := range missing.names() {
		candidates, err := e.providers(ctx, before, name, missing[name])
		if err != nil {
			return imports, err
		}
		if len(candidates) > 0 {
			wanted = append(wanted, namedImport{name, candidates[0]})
		}
		if len(candidates) > 1 {
			imports.Ambiguous = append(imports.Ambiguous, lang.Ambiguity{Name: name, Candidates: candidates})
		} else if len(candidates) == 0 {
			imports.Unresolved = append(imports.Unresolved, name)
		}
	}
	used := before.qualifiers()
	unused := slices.DeleteFunc(e.importsOf(before), func(i namedImport) bool { return used[i.name] != nil || !e.isSurelyNamed(i) })
	if err := e.changeImports(plan, path, wanted, unused, true); err != nil {
		return imports, err
	}
	for _, i := range wanted {
		imports.Added = append(imports.Added, i.path)
	}
	for _, i := range unused {
		imports.Removed = append(imports.Removed, i.path)
	}
	return imports, nil
}

package code

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sextant/internal/bpmn"
	"sextant/internal/bpmn/xmltree"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// declaredCharset returns the encoding in an XML declaration. UTF-16 is detected by its byte order mark.
func declaredCharset(path string) string {
	document, err := text.ReadFile(path, "")
	if err != nil || document.BOM || strings.HasPrefix(strings.ToUpper(xmltree.Encoding(document.Text)), "UTF") {
		return ""
	}
	return xmltree.Encoding(document.Text)
}

// ReadModel returns a BPMN file of the project, and its absolute path.
func ReadModel(project *workspace.Project, path string) (*bpmn.Model, string, error) {
	file, err := writable(project, path)
	if err != nil {
		return nil, "", err
	}
	document, err := text.ReadFile(file.Path, declaredCharset(file.Path))
	if err != nil {
		return nil, "", err
	}
	model, err := bpmn.Parse(document.Text)
	return model, file.Path, err
}

// ModelEdit is a change of a BPMN file.
type ModelEdit struct {
	Path string
	// TaskName, if set, must name a Java method in the project.
	TaskName string
	Change   func(*bpmn.Model) error
}

// EditModel applies the change through the same write pipeline as source edits.
func EditModel(ctx context.Context, project *workspace.Project, change ModelEdit, options EditOptions) (Edited, error) {
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		file, err := writable(project, change.Path)
		if err != nil {
			return answer, err
		}
		plan := edit.NewPlan(project.Bounds(), declaredCharset)
		document, err := plan.Read(file.Path)
		if err != nil {
			return answer, err
		}
		model, err := bpmn.Parse(document.Text)
		if err != nil {
			return answer, err
		}
		if err := change.Change(model); err != nil {
			return answer, err
		}
		if change.TaskName != "" {
			if err := checkTaskName(ctx, view, change.TaskName, &answer.Completeness); err != nil {
				return answer, err
			}
		}
		if err := plan.Rewrite(file.Path, model.String()); err != nil {
			return answer, err
		}
		answer.Hint = model.Advice
		answer.Edit, err = plan.Finish()
		return answer, err
	})
}

// checkTaskName looks up the class and method of a name such as com.example.IService_method. Either part may
// itself contain an underscore.
func checkTaskName(ctx context.Context, view *workspace.View, taskName string, completeness *Completeness) error {
	simple := strings.LastIndexByte(taskName, '.') + 1
	var cuts []int
	for at := len(taskName) - 2; at > simple; at-- {
		if taskName[at] == '_' {
			cuts = append(cuts, at)
		}
	}
	if cuts == nil {
		return fault.New(fault.InvalidArgument, "the taskName %q has no method", taskName).
			WithHint("Write the qualified class, _ and the method: com.example.IService_method.")
	}
	language, err := view.Language(bpmn.Language)
	if err != nil || !slices.Contains(view.Languages(), language) {
		completeness.add(lang.Gap{
			Path:   view.Project.Root,
			Reason: "the project has no Java sources, so the class and method of " + taskName + " are not checked",
		})
		return nil //nolint:nilerr // A repository may hold only processes.
	}
	snapshot, err := view.Open(ctx, language)
	if err != nil {
		return err
	}
	var near []string
	for _, at := range cuts {
		class := taskName[:at]
		method := taskName[at+1:]
		types, err := typesNear(ctx, snapshot, class)
		if err != nil {
			return err
		}
		for _, candidate := range types {
			methods, err := methodsOf(ctx, snapshot, candidate)
			if err != nil || candidate.ID == class && slices.Contains(methods, method) {
				return err
			}
			for _, name := range methods {
				near = append(near, candidate.ID+"_"+name)
			}
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(distance(taskName, a)-distance(taskName, b), strings.Compare(a, b))
	})
	near = slices.Compact(near)
	hint := "The candidates are the closest matches. Nothing was written."
	failures := snapshot.LoadGaps()
	if len(failures) > 0 {
		hint += " It may also be in code that failed to load: " + failures[0].Reason
	}
	return fault.New(fault.NotFound, "no Java method matches the taskName %s", taskName).
		WithHint("%s", hint).
		WithCandidates(near[:min(len(near), maxNearNames/2)])
}

// typesNear returns the type with a qualified name, or else a few project types with similar names.
func typesNear(ctx context.Context, snapshot *workspace.Snapshot, class string) ([]lang.Symbol, error) {
	name := lang.ParseName(class)
	return workspace.Query(
		ctx,
		snapshot,
		workspace.KeyOf("types near", class),
		func(ctx context.Context, engine lang.Engine) ([]lang.Symbol, error) {
			names, err := engine.Names(ctx, false)
			if err != nil {
				return nil, err
			}
			own, _, err := engine.Declarations(ctx, similar(names, name.Last()), false)
			if err != nil {
				return nil, err
			}
			library, err := engine.LibrarySymbols(ctx, name, true)
			types := slices.DeleteFunc(slices.Concat(own, library), func(s lang.Symbol) bool { return !s.Kind.IsType() || s.ID == "" })
			slices.SortStableFunc(types, func(a, b lang.Symbol) int { return distance(class, a.ID) - distance(class, b.ID) })
			at := slices.IndexFunc(types, func(s lang.Symbol) bool { return s.ID == class })
			if at >= 0 {
				return types[at : at+1], err
			}
			return types[:min(len(types), 3)], err
		},
	)
}

// methodsOf returns the names of the methods that a type declares or inherits.
func methodsOf(ctx context.Context, snapshot *workspace.Snapshot, class lang.Symbol) (names []string, err error) {
	supertypes, err := relativesOf(ctx, snapshot, class, lang.Supertypes)
	if err != nil {
		return nil, err
	}
	for _, owner := range append([]lang.Relative{{Symbol: class}}, supertypes.items...) {
		outline, err := outlineOf(ctx, snapshot, owner.Symbol.Path)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", owner.Symbol.ID, err)
		}
		for _, member := range outline.items {
			if member.Kind == lang.Method && withoutParameters(member.ID) == owner.Symbol.ID+"#"+member.Name {
				names = append(names, member.Name)
			}
		}
	}
	return names, nil
}

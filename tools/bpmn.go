package tools

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"sextant/internal/bpmn"
	"sextant/internal/bpmn/xmltree"
	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/text"
)

// The arguments that the tools for BPMN share.
type (
	inModel struct {
		File string `json:"file" required:"true" doc:"The BPMN file"`
	}
	inContainer struct {
		Container string `json:"container" doc:"The id of a process, subprocess or lane; by default the first process"`
	}
	newID struct {
		ID string `json:"id" doc:"By default one is made"`
	}
	addOrRemove struct {
		Action string `json:"action" required:"true" enum:"add,remove" doc:"What to do"`
	}
	addUpdateOrRemove struct {
		Action string `json:"action" required:"true" enum:"add,update,remove" doc:"What to do"`
	}
)

type modelResult struct {
	// ID is that of the element which was added, changed or removed.
	ID string `json:"id,omitempty"`
	editResult
}

// modelArguments are those of a tool that changes a model.
type modelArguments interface {
	file() string
	options() code.EditOptions
	project() inProject
}

func (m inModel) file() string { return m.File }

func (w writing) project() inProject { return w.inProject }

// texts returns the arguments that are given as text, by name.
func texts(args any) map[string]string {
	given, value := map[string]string{}, reflect.ValueOf(args)
	for _, field := range reflect.VisibleFields(value.Type()) {
		if inner := reflect.Indirect(
			value.FieldByIndex(field.Index),
		); field.IsExported() && inner.Kind() == reflect.String &&
			inner.String() != "" {
			given[jsonName(field)] = inner.String()
		}
	}
	return given
}

// checkAction holds the arguments to what an action takes. A name that ends in * is required.
func checkAction(args any, takes map[string]string) error {
	given := texts(args)
	for name, value := range given {
		if err := xmltree.CheckText(value); err != nil {
			return fault.New(fault.InvalidArgument, "%s: %v", name, err).
				WithHint(`Leave it out, or in a script write it as an escape, such as \u001b.`)
		}
	}
	action := given["action"]
	allowed := strings.Fields(takes[action])
	for _, name := range allowed {
		if name, required := strings.CutSuffix(name, "*"); required && given[name] == "" {
			return fault.New(fault.InvalidArgument, "%s needs `%s`", action, name).WithHint("It takes %s.", takes[action])
		}
	}
	for name := range given {
		if action != "" && !slices.Contains(append(allowed, "action", "file", "project"), name) && !slices.Contains(allowed, name+"*") {
			return fault.New(fault.InvalidArgument, "%s takes no `%s`", action, name).WithHint("It takes %s.", takes[action])
		}
	}
	return nil
}

// modelTool makes a tool that changes a model. takes gives the arguments of each action, if it has any.
func modelTool[A modelArguments](
	spec Spec,
	takes map[string]string,
	change func(context.Context, *bpmn.Model, A) (id string, err error),
) Tool {
	spec.Toolset = "bpmn"
	if takes != nil {
		spec.Annotations = rewrites
	}
	return New(spec, func(ctx context.Context, call *Call, args A) (result modelResult, err error) {
		if err := checkAction(args, takes); err != nil {
			return result, err
		}
		project, err := call.projectToWrite(ctx, args.project(), args.file())
		if err != nil {
			return result, err
		}
		done, err := code.EditModel(
			ctx,
			project,
			code.ModelEdit{Path: args.file(), TaskName: texts(args)["taskName"], Change: func(model *bpmn.Model) (err error) {
				result.ID, err = change(ctx, model, args)
				return err
			}},
			args.options(),
		)
		result.editResult = editResultOf(project.Root, done)
		return result, err
	})
}

type createProcessArguments struct {
	inModel
	ProcessID   string `json:"processId" required:"true" doc:"Such as com.example.order"`
	ProcessName string `json:"processName" required:"true" doc:"What people call it"`
	PackageName string `json:"packageName" required:"true" doc:"The Java package of its generated code"`
	writing
}

var bpmnCreateProcess = New(Spec{
	Name: "bpmn2_create_process", Title: "Create process", Toolset: "bpmn",
	Description: "Makes a new BPMN 2.0 file for jBPM, with one empty process. Add nodes and flows, and then call bpmn2_auto_layout.",
}, func(ctx context.Context, call *Call, args createProcessArguments) (modelResult, error) {
	if err := checkAction(args, nil); err != nil {
		return modelResult{}, err
	}
	model, err := bpmn.New(args.ProcessID, args.ProcessName, args.PackageName)
	if err != nil {
		return modelResult{}, err
	}
	project, err := call.projectToCreateIn(ctx, args.inProject, args.File)
	if err != nil {
		return modelResult{}, err
	}
	done, err := code.CreateFile(ctx, project, args.File, model.String(), args.options())
	return modelResult{args.ProcessID, editResultOf(project.Root, done)}, err
})

type getProcessArguments struct {
	inModel
	inProject
	paging
}

type processListing struct {
	Root            string                `json:"root"`
	File            string                `json:"file"`
	Processes       []bpmn.Process        `json:"processes"`
	Lanes           []bpmn.Lane           `json:"lanes,omitempty"`
	Nodes           []bpmn.Node           `json:"nodes"`
	Flows           []bpmn.Flow           `json:"flows"`
	Variables       []bpmn.Variable       `json:"variables"`
	Signals         []bpmn.Signal         `json:"signals"`
	Imports         []bpmn.Import         `json:"imports"`
	ItemDefinitions []bpmn.ItemDefinition `json:"itemDefinitions,omitempty"`
	Annotations     []bpmn.Annotation     `json:"annotations,omitempty"`
	page
}

func entriesOf[T any](entries []any) []T {
	found := []T{}
	for _, entry := range entries {
		if typed, fits := entry.(T); fits {
			found = append(found, typed)
		}
	}
	return found
}

var bpmnGetProcess = New(Spec{
	Name:        "bpmn2_get_process",
	Title:       "Get process",
	Toolset:     "bpmn",
	Annotations: reads,
	Description: "The nodes, flows, variables, signals and imports of every process and subprocess in a BPMN 2.0 file. A page spans all the lists.",
}, func(ctx context.Context, call *Call, args getProcessArguments) (processListing, error) {
	project, err := call.project(ctx, args.inProject, args.File)
	if err != nil {
		return processListing{}, err
	}
	model, path, err := code.ReadModel(project, args.File)
	if err != nil {
		return processListing{}, err
	}
	itself := func(entry any) any { return entry }
	root, file := project.Root, text.Relative(project.Root, path)
	shown, page, err := paginate(args.paging, model.List(), processListing{Root: root, File: file}, itself, itself)
	return processListing{
		root,
		file,
		entriesOf[bpmn.Process](shown),
		entriesOf[bpmn.Lane](shown),
		entriesOf[bpmn.Node](shown),
		entriesOf[bpmn.Flow](shown),
		entriesOf[bpmn.Variable](shown),
		entriesOf[bpmn.Signal](
			shown,
		),
		entriesOf[bpmn.Import](shown),
		entriesOf[bpmn.ItemDefinition](shown),
		entriesOf[bpmn.Annotation](shown),
		page,
	}, err
})

type autoLayoutArguments struct {
	inModel
	writing
}

var bpmnAutoLayout = modelTool(Spec{
	Name: "bpmn2_auto_layout", Title: "Lay out process", Annotations: tidies,
	Description: "Places every shape and line of a BPMN file anew, from left to right. Nodes stay in their lanes and subprocesses.",
}, nil, func(ctx context.Context, model *bpmn.Model, _ autoLayoutArguments) (string, error) {
	return "", model.Arrange(ctx)
})

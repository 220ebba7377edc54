package tools

import (
	"cmp"
	"context"

	"sextant/internal/bpmn"
	"sextant/internal/fault"
)

// declaring is what the tools that add or remove a declaration share.
type declaring struct {
	inModel
	addOrRemove
	inContainer
	writing
}

func (d declaring) adds() bool { return d.Action == "add" }

type variableArguments struct {
	declaring
	Name string `json:"name" required:"true" doc:"By which scripts know it"`
	Type string `json:"type" doc:"For add: a Java class, by default java.lang.Object"`
}

var bpmnVariable = modelTool(Spec{
	Name:        "bpmn2_variable",
	Title:       "Add or remove variable",
	Description: "Adds or removes a variable of a process or subprocess. One that a script or a condition names cannot be removed.",
}, map[string]string{"add": "name* type container", "remove": "name* type container"}, func(_ context.Context, model *bpmn.Model, args variableArguments) (string, error) {
	if args.adds() {
		return model.AddVariable(args.Container, args.Name, cmp.Or(args.Type, "java.lang.Object"))
	}
	return model.RemoveVariable(args.Container, args.Name)
})

type signalArguments struct {
	declaring
	Name string `json:"name" doc:"By which it is sent"`
	ID   string `json:"id" doc:"What a signalRef names; for add, by default one is made"`
}

var bpmnSignal = modelTool(Spec{
	Name:        "bpmn2_signal",
	Title:       "Add or remove signal",
	Description: "Adds a signal for events to refer to, or removes one by its id or name.",
}, map[string]string{"add": "name* id container", "remove": "id name container"}, func(_ context.Context, model *bpmn.Model, args signalArguments) (string, error) {
	if args.adds() {
		return model.AddSignal(args.ID, args.Name)
	} else if args.ID == "" && args.Name == "" {
		return "", fault.New(fault.InvalidArgument, "remove needs `id` or `name`").WithHint("bpmn2_get_process lists the signals.")
	}
	return model.RemoveSignal(args.ID, args.Name)
})

type importArguments struct {
	declaring
	Name string `json:"name" required:"true" doc:"A qualified Java class"`
}

var bpmnImport = modelTool(Spec{
	Name:        "bpmn2_import",
	Title:       "Add or remove import",
	Description: "Adds or removes a Java import for the scripts and conditions of a process.",
}, map[string]string{"add": "name* container", "remove": "name* container"}, func(_ context.Context, model *bpmn.Model, args importArguments) (string, error) {
	if args.adds() {
		return "", model.AddImport(args.Container, args.Name)
	}
	return "", model.RemoveImport(args.Container, args.Name)
})

type itemDefinitionArguments struct {
	declaring
	ID           string `json:"id" doc:"For add, by default one is made"`
	StructureRef string `json:"structureRef" doc:"For add: a Java class"`
}

var bpmnItemDefinition = modelTool(Spec{
	Name:        "bpmn2_item_definition",
	Title:       "Add or remove item definition",
	Description: "Adds or removes the definition of a type, such as a flow's evaluatesToTypeRef names.",
}, map[string]string{"add": "structureRef* id container", "remove": "id* structureRef container"}, func(_ context.Context, model *bpmn.Model, args itemDefinitionArguments) (string, error) {
	if args.adds() {
		return model.AddItemDefinition(args.ID, args.StructureRef)
	}
	return args.ID, model.RemoveItemDefinition(args.ID)
})

type annotationArguments struct {
	declaring
	ID       string `json:"id" doc:"For add, by default one is made"`
	Text     string `json:"text" maxBytes:"none" doc:"For add: the comment"`
	AttachTo string `json:"attachTo" doc:"For add: the id of the node or flow that it is about"`
}

var bpmnTextAnnotation = modelTool(Spec{
	Name: "bpmn2_text_annotation", Title: "Add or remove annotation", Description: "Adds or removes a comment in the diagram.",
}, map[string]string{"add": "text* id attachTo container", "remove": "id* container"}, func(_ context.Context, model *bpmn.Model, args annotationArguments) (string, error) {
	if args.adds() {
		return model.AddAnnotation(args.ID, args.Container, args.Text, args.AttachTo)
	}
	return args.ID, model.RemoveAnnotation(args.ID)
})

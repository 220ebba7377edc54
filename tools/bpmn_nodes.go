package tools

import (
	"context"
	"strconv"
	"strings"

	"sextant/internal/bpmn"
	"sextant/internal/fault"
)

// newNode is what the tools that add one kind of node share.
type newNode struct {
	inModel
	Name string `json:"name" required:"true" doc:"Its label"`
	newID
	inContainer
	writing
}

func (n newNode) add(model *bpmn.Model, kind string, fields bpmn.Fields) (string, error) {
	fields.Name = &n.Name
	return model.AddNode(kind, n.ID, n.Container, fields)
}

type serviceTaskArguments struct {
	newNode
	TaskName    string  `json:"taskName" required:"true" doc:"The qualified class, _ and the method: com.example.IService_method"`
	DisplayName *string `json:"displayName" doc:"Its name in a palette"`
	Icon        *string `json:"icon" maxBytes:"none" doc:"The path of an image"`
}

var bpmnServiceTask = modelTool(Spec{
	Name:        "bpmn2_service_task",
	Title:       "Add service task",
	Description: "Adds a task that calls a Java method. The class and the method must exist.",
}, nil, func(_ context.Context, model *bpmn.Model, args serviceTaskArguments) (string, error) {
	return args.add(model, bpmn.ServiceTask, bpmn.Fields{TaskName: &args.TaskName, DisplayName: args.DisplayName, Icon: args.Icon})
})

type subflowCallArguments struct {
	newNode
	CalledElement string `json:"calledElement" required:"true" doc:"The id of the process to run"`
}

var bpmnSubflowCall = modelTool(Spec{
	Name:        "bpmn2_subflow_call",
	Title:       "Add subflow call",
	Description: "Adds an activity that runs another process and waits for it.",
}, nil, func(_ context.Context, model *bpmn.Model, args subflowCallArguments) (string, error) {
	return args.add(model, bpmn.SubflowCall, bpmn.Fields{CalledElement: &args.CalledElement})
})

type scriptTaskArguments struct {
	newNode
	Script       string  `json:"script" required:"true" maxBytes:"none" doc:"Plain code; it needs no escaping"`
	ScriptFormat *string `json:"scriptFormat" doc:"The URI of its language; by default Java's"`
}

var bpmnScriptTask = modelTool(Spec{
	Name: "bpmn2_script_task", Title: "Add script task", Description: "Adds a task that runs a script.",
}, nil, func(_ context.Context, model *bpmn.Model, args scriptTaskArguments) (string, error) {
	return args.add(model, bpmn.ScriptTask, bpmn.Fields{Script: &args.Script, ScriptFormat: args.ScriptFormat})
})

type gatewayArguments struct {
	newNode
	Direction string `json:"direction" required:"true" enum:"diverging,converging" doc:"Whether it splits or merges"`
}

var bpmnGateway = modelTool(Spec{
	Name:        "bpmn2_gateway",
	Title:       "Add gateway",
	Description: "Adds an exclusive gateway. The conditions go on the flows that leave it.",
}, nil, func(_ context.Context, model *bpmn.Model, args gatewayArguments) (string, error) {
	return args.add(model, bpmn.Gateway, bpmn.Fields{Direction: &args.Direction})
})

// clearing is how an update removes a value, since an empty argument counts as none.
type clearing struct {
	Clear []string `json:"clear" doc:"For update: the names of the arguments whose values are to be removed"`
}

func (c clearing) apply(action string, fields map[string]**string) error {
	for _, name := range c.Clear {
		if field := fields[name]; field == nil || *field != nil || action != "update" {
			return fault.New(fault.InvalidArgument, "%q cannot be cleared in this call", name).
				WithHint("An update can clear an optional value that it does not also set.")
		}
		*fields[name] = new("")
	}
	return nil
}

type nodeArguments struct {
	inModel
	addUpdateOrRemove
	Type          string  `json:"type" enum:"start_event,end_event,extension_point" doc:"For add. An extension_point is a user task."`
	ID            string  `json:"id" doc:"Of the node; for add, by default one is made"`
	Name          *string `json:"name" doc:"Its label"`
	SignalRef     *string `json:"signalRef" doc:"The id of the signal that an event waits for or sends"`
	GroupID       *string `json:"groupId" doc:"Who may do a user task"`
	TaskName      *string `json:"taskName" doc:"For update, as in bpmn2_service_task"`
	DisplayName   *string `json:"displayName" doc:"For update, as in bpmn2_service_task"`
	Icon          *string `json:"icon" maxBytes:"none" doc:"For update, as in bpmn2_service_task"`
	CalledElement *string `json:"calledElement" doc:"For update, as in bpmn2_subflow_call"`
	Script        *string `json:"script" maxBytes:"none" doc:"For update, as in bpmn2_script_task"`
	ScriptFormat  *string `json:"scriptFormat" doc:"For update, as in bpmn2_script_task"`
	Direction     *string `json:"direction" enum:"diverging,converging" doc:"For update, as in bpmn2_gateway"`
	clearing
	inContainer
	writing
}

var bpmnNode = modelTool(Spec{
	Name:        "bpmn2_node",
	Title:       "Add, update or remove node",
	Description: "Adds a start event, an end event or a user task; or updates or removes any node. Removing one takes its flows, associations and shapes too.",
}, map[string]string{
	"add":    "type* id name signalRef groupId container",
	"update": "id* name signalRef groupId taskName displayName icon calledElement script scriptFormat direction",
	"remove": "id* type container",
}, func(_ context.Context, model *bpmn.Model, args nodeArguments) (string, error) {
	f := bpmn.Fields{
		Name:          args.Name,
		TaskName:      args.TaskName,
		DisplayName:   args.DisplayName,
		Icon:          args.Icon,
		CalledElement: args.CalledElement,
		Script:        args.Script,
		ScriptFormat:  args.ScriptFormat,
		Direction:     args.Direction,
		SignalRef:     args.SignalRef,
		GroupID:       args.GroupID,
	}
	switch err := args.apply(args.Action, map[string]**string{"name": &f.Name, "displayName": &f.DisplayName, "icon": &f.Icon, "signalRef": &f.SignalRef, "groupId": &f.GroupID}); {
	case err != nil:
		return "", err
	case args.Action == "add":
		kinds := map[string]string{"start_event": bpmn.StartEvent, "end_event": bpmn.EndEvent, "extension_point": bpmn.UserTask}
		return model.AddNode(kinds[args.Type], args.ID, args.Container, f)
	case args.Action == "update":
		return args.ID, model.UpdateNode(args.ID, f)
	}
	return args.ID, model.RemoveNode(args.ID)
})

type flowArguments struct {
	inModel
	addUpdateOrRemove
	ID                 string  `json:"id" doc:"Of the flow; for add, by default one is made"`
	Source             string  `json:"source" doc:"The id of the node that it leaves"`
	Target             string  `json:"target" doc:"The id of the node that it enters"`
	Name               *string `json:"name" doc:"Its label"`
	Condition          *string `json:"condition" maxBytes:"none" doc:"Java, such as return total > 100;"`
	Priority           *int    `json:"priority" range:"0,1000000" doc:"A gateway tries the lowest first"`
	EvaluatesToTypeRef *string `json:"evaluatesToTypeRef" doc:"The id of the item definition for the condition's type"`
	clearing
	Container string `json:"container" doc:"Not needed: a flow goes where its ends are"`
	writing
}

var bpmnFlow = modelTool(Spec{
	Name:        "bpmn2_flow",
	Title:       "Add, update or remove flow",
	Description: "Adds, updates or removes a sequence flow between two nodes of one process or subprocess.",
}, map[string]string{
	"add": "source* target* " + flowTexts + " id", "update": "id* source target " + flowTexts, "remove": "id* container",
}, func(_ context.Context, model *bpmn.Model, args flowArguments) (string, error) {
	f := bpmn.FlowFields{
		Source:             strings.TrimSpace(args.Source),
		Target:             strings.TrimSpace(args.Target),
		Name:               args.Name,
		Condition:          args.Condition,
		EvaluatesToTypeRef: args.EvaluatesToTypeRef,
	}
	if args.Priority != nil {
		f.Priority = new(strconv.Itoa(*args.Priority))
	}
	switch err := args.apply(args.Action, map[string]**string{"name": &f.Name, "condition": &f.Condition, "priority": &f.Priority, "evaluatesToTypeRef": &f.EvaluatesToTypeRef}); {
	case err != nil:
		return "", err
	case args.Action == "add":
		return model.AddFlow(args.ID, f)
	case args.Action == "update":
		return args.ID, model.UpdateFlow(args.ID, f)
	}
	return args.ID, model.RemoveFlow(args.ID)
})

const flowTexts = "name condition priority evaluatesToTypeRef container"

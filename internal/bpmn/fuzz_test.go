package bpmn

import (
	"slices"
	"testing"

	"sextant/internal/bpmn/xmltree"
)

func FuzzEditsKeepAModelReadable(f *testing.F) {
	const head = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:d="http://www.omg.org/spec/BPMN/20100524/DI">`
	f.Add(
		head+`<process id="p"><laneSet><lane id="l"><flowNodeRef>a</flowNodeRef></lane></laneSet>`+
			`<task id="a" name='x'/><boundaryEvent id="b" attachedToRef="a"/>`+
			`<subProcess id="s"><task id="c"/></subProcess>`+
			`<sequenceFlow id="f" sourceRef="b" targetRef="s"/><association sourceRef="f" targetRef="a"/></process>`+
			`<d:BPMNDiagram><d:BPMNPlane bpmnElement="p"><d:BPMNShape bpmnElement="a"/></d:BPMNPlane></d:BPMNDiagram></definitions>`,
		"a < \"b\"\r\n]]>",
	)
	f.Add(`<?xml version="1.0" encoding="ISO-8859-1"?>`+head+"\n <!-- c --><process/></definitions>", "é😀")
	f.Fuzz(func(t *testing.T, content, script string) {
		model, err := Parse(content)
		if err != nil || script == "" || xmltree.CheckText(script) != nil {
			return
		}
		if model.String() != content {
			t.Fatalf("reading changed it to %q", model)
		}
		id, err := model.AddNode(ScriptTask, "", "", Fields{Name: &script, Script: &script})
		if err != nil || model.Arrange(t.Context()) != nil {
			return
		}
		model, err = Parse(model.String())
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(model.List(), func(entry any) bool {
			node, _ := entry.(Node)
			return node.ID == id && node.Name == script && node.Script == script
		}) {
			t.Fatalf("the node does not come back from %q", model)
		}
		if model.RemoveNode("a") == nil {
			if _, err = Parse(model.String()); err != nil {
				t.Fatal(err)
			}
		}
	})
}

package suite

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sextant/internal/bpmn"
)

// A reading is what bpmn-moddle makes of a file.
type reading struct {
	Warnings, Flaws, Texts []string
	Shapes, Backward       int
}

func (f *fixture) readModels(names ...string) (readings []reading) {
	f.t.Helper()
	script, err := filepath.Abs("testdata/bpmn/check.mjs")
	f.check(err)
	modules := filepath.Join(os.Getenv("SEXTANT_TEST_CLIENTS"), "node_modules")
	if !filepath.IsAbs(modules) {
		f.t.Fatal("SEXTANT_TEST_CLIENTS must name the folder with bpmn-moddle; `make test` installs it")
	}
	f.check(json.Unmarshal([]byte(f.run("node", append([]string{script, modules}, names...)...)), &readings))
	return readings
}

// model calls a tool on a file, with pairs of names and values.
func (f *fixture) model(file, tool string, pairs ...any) answer {
	f.t.Helper()
	given := arguments{"file": file}
	for i := 0; i < len(pairs); i += 2 {
		given[pairs[i].(string)] = pairs[i+1]
	}
	a := f.callChecked("bpmn2_"+tool, given)
	if a.Error != nil {
		f.t.Fatalf("%s %v failed: %s", tool, given, a.text)
	}
	return a
}

// keepPicture leaves a model where the test in a browser can draw it.
func (f *fixture) keepPicture(name string) {
	if dir := os.Getenv("SEXTANT_TEST_PICTURES"); dir != "" {
		f.write(filepath.Join(dir, name), f.read(name))
	}
}

func TestAProcessBuiltWithEveryToolParsesWithoutWarnings(t *testing.T) {
	skipUnlessFullRun(t)
	t.Parallel()
	const file, awkward = "order.bpmn", "if (a < b && c > \"é😀\") {\r\n\t]]> <!-- &amp; '\n}"
	f := newFixture(t, "shop")
	do := func(tool string, pairs ...any) { f.model(file, tool, pairs...) }
	do("create_process", "processId", "com.example.order", "processName", "Order", "packageName", "com.example")
	do("variable", "action", "add", "name", "total", "type", "java.lang.Integer")
	do("import", "action", "add", "name", "java.util.List")
	do("signal", "action", "add", "name", "ordered", "id", "ordered")
	do("item_definition", "action", "add", "id", "yesOrNo", "structureRef", "java.lang.Boolean")
	do("node", "action", "add", "type", "start_event", "id", "start", "name", "Order placed", "signalRef", "ordered")
	do("gateway", "id", "again", "name", "Retry", "direction", "converging")
	do(
		"service_task",
		"id",
		"price",
		"name",
		"Price the order",
		"taskName",
		"com.example.IShop_price",
		"displayName",
		"Price",
		"icon",
		"price.png",
	)
	do("gateway", "id", "size", "name", "How large?", "direction", "diverging")
	do("script_task", "id", "discount", "name", "Apply a discount", "script", awkward)
	do("node", "action", "add", "type", "extension_point", "id", "approve", "name", "Approve", "groupId", "managers")
	do("gateway", "id", "verdict", "name", "Approved?", "direction", "diverging")
	do("gateway", "id", "merge", "name", "Ready", "direction", "converging")
	do("subflow_call", "id", "ship", "name", "Ship", "calledElement", "com.example.ship")
	do("node", "action", "add", "type", "end_event", "id", "end", "name", "Done")
	for _, flow := range [][3]string{
		{"start", "again"}, {"again", "price"}, {"price", "size"},
		{"size", "discount", "small"}, {"size", "approve", "large"}, {"discount", "merge"},
		{"approve", "verdict"}, {"verdict", "merge", "yes"}, {"verdict", "again", "no"}, {"merge", "ship"}, {"ship", "end"},
	} {
		do("flow", "action", "add", "id", flow[0]+"-"+flow[1], "source", flow[0], "target", flow[1], "name", flow[2])
	}
	do(
		"flow",
		"action",
		"update",
		"id",
		"size-approve",
		"condition",
		"return total > 100 && total < 900;",
		"priority",
		1,
		"evaluatesToTypeRef",
		"yesOrNo",
	)
	do("text_annotation", "action", "add", "text", "Uses today's price list", "attachTo", "price")
	f.write("unarranged.bpmn", f.read(file))
	do("auto_layout")
	f.keepPicture(file)
	if again := f.model(file, "auto_layout"); again.Changed {
		t.Errorf("a second layout differs:\n%s", again.Diff)
	}
	do("node", "action", "update", "id", "ship", "name", awkward)
	if listed := f.model(file, "get_process").text; strings.Count(listed, strings.TrimSpace(inJSON(awkward))) != 2 {
		t.Errorf("the texts do not come back:\n%s", listed)
	}

	readings := f.readModels("unarranged.bpmn", file)
	early, got := readings[0], readings[1]
	if len(early.Warnings)+len(got.Warnings)+len(got.Flaws) > 0 || got.Shapes != 11 ||
		got.Backward != 1 ||
		len(slices.DeleteFunc(slices.Clone(got.Texts), func(text string) bool { return text != awkward })) != 2 {
		t.Errorf("bpmn-moddle read %+v", readings)
	}
}

func inJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return out.String()
}

func TestReferenceModelsAreReadRestoredAndLaidOut(t *testing.T) {
	skipUnlessFullRun(t)
	t.Parallel()
	data := os.Getenv("SEXTANT_TESTDATA")
	if data == "" {
		t.Skip("SEXTANT_TESTDATA names no folder with the reference models of the OMG's BPMN Model Interchange Working Group")
	}
	paths, _ := filepath.Glob(filepath.Join(data, "bpmn", "*.bpmn"))
	if len(paths) == 0 {
		t.Fatal("there are no models in " + data)
	}
	for _, path := range paths {
		f, name := newFixture(t, "models"), filepath.Base(path)
		original := f.read(path)
		f.write(name, original)
		var listed struct {
			Nodes                   []bpmn.Node
			Flows, Processes, Lanes []struct{ ID string }
		}
		f.check(json.Unmarshal([]byte(f.model(name, "get_process", "maxResults", 2000).text), &listed))
		want := strings.Count(original, "sequenceFlow ") + strings.Count(original, "messageFlow ")
		if len(listed.Flows) != want ||
			len(listed.Nodes) < 5 {
			t.Errorf("%s has %d flows, and %d are listed with %d nodes", name, want, len(listed.Flows), len(listed.Nodes))
		}

		task := listed.Nodes[slices.IndexFunc(listed.Nodes, func(n bpmn.Node) bool { return strings.HasSuffix(strings.ToLower(n.Type), "task") })]
		containers := []string{task.Container}
		for _, other := range slices.Concat(listed.Processes, listed.Lanes) {
			containers = append(containers, other.ID)
		}
		for i, container := range containers {
			f.model(name, "subflow_call", "id", "added", "name", "é → <x>", "calledElement", "other", "container", container)
			if i == 0 {
				f.model(name, "flow", "action", "add", "source", task.ID, "target", "added", "condition", "return true;", "priority", 1)
				f.write("grown.bpmn", f.read(name))
			}
			f.model(name, "node", "action", "remove", "id", "added")
			if f.read(name) != original {
				t.Fatalf("adding to %s in %s and removing again changed it", container, name)
			}
		}

		f.model(name, "auto_layout")
		f.keepPicture(name)
		readings := f.readModels(path, "grown.bpmn", name)
		before, grown, after := readings[0], readings[1], readings[2]
		if !slices.Equal(grown.Warnings, before.Warnings) || !slices.Contains(grown.Texts, "é → <x>") ||
			grown.Shapes != before.Shapes+1 {
			t.Errorf("%s with a new node has %d shapes and the warnings %q", name, grown.Shapes, grown.Warnings)
		}
		if !slices.Equal(after.Warnings, before.Warnings) || len(after.Flaws) > 0 || after.Shapes < before.Shapes ||
			!slices.Equal(after.Texts, before.Texts) {
			t.Errorf(
				"%s, laid out, has %d of %d shapes, the warnings %q and the flaws %q",
				name,
				after.Shapes,
				before.Shapes,
				after.Warnings,
				after.Flaws,
			)
		}
		// Their own diagrams have slanted lines, which shows that the check can fail.
		if name == "B.2.0.bpmn" && len(before.Flaws) == 0 {
			t.Error("no flaw is found in a diagram that has some")
		}
	}
}

// tangle returns a scope with random flows, boundary events and subprocesses, and the ids of its nodes.
func tangle(random *rand.Rand, prefix string, depth int) (body string, ids []string) {
	var out strings.Builder
	var targets []string
	for n := range 2 + random.IntN(9) {
		id := fmt.Sprint(prefix, n)
		kind, inside := []string{"task", "task", "exclusiveGateway", "intermediateThrowEvent", "subProcess"}[random.IntN(5)], ""
		if kind == "subProcess" && depth > 0 {
			inside, _ = tangle(random, id+"_", depth-1)
		}
		fmt.Fprintf(&out, "<%s id=%q name=%q>%s</%[1]s>\n", kind, id, strings.Repeat("word ", random.IntN(6)), inside)
		ids, targets = append(ids, id), append(targets, id)
		for k := 0; (kind == "task" || kind == "subProcess") && random.IntN(4) == 0; k++ {
			ids = append(ids, fmt.Sprint(id, "b", k))
			fmt.Fprintf(&out, "<boundaryEvent id=%q attachedToRef=%q/>\n", ids[len(ids)-1], id)
		}
	}
	for n := range len(ids) * 3 / 2 {
		fmt.Fprintf(
			&out,
			"<sequenceFlow id=\"%sf%d\" sourceRef=%q targetRef=%q/>\n",
			prefix,
			n,
			ids[random.IntN(len(ids))],
			targets[random.IntN(len(targets))],
		)
	}
	fmt.Fprintf(
		&out,
		`<textAnnotation id="%sa"><text>A note</text></textAnnotation><association id="%[1]sl" sourceRef="%[1]sf0" targetRef="%[1]sa"/>`,
		prefix,
	)
	return out.String(), targets
}

func TestRandomModelsAreLaidOutWithoutAFlaw(t *testing.T) {
	skipUnlessFullRun(t)
	t.Parallel()
	f := newFixture(t, "models")
	var names []string
	for seed := range rounds(20) {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		body, ids := tangle(random, "n", 2)
		var members [3]string
		for _, id := range ids {
			members[random.IntN(3)] += "<flowNodeRef>" + id + "</flowNodeRef>"
		}
		names = append(names, fmt.Sprintf("random%d.bpmn", seed))
		f.write(names[seed], fmt.Sprintf(`<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" id="d">
<collaboration id="c"><participant id="pool" processRef="p"/><participant id="box"/><messageFlow id="m" sourceRef="box" targetRef="n0"/></collaboration>
<process id="p"><laneSet><lane id="l1">%s</lane><lane id="l2"><childLaneSet><lane id="l3">%s</lane><lane id="l4">%s</lane></childLaneSet></lane></laneSet>
%s</process></definitions>`, members[0], members[1], members[2], body))
		f.call("bpmn2_auto_layout", arguments{"file": names[seed]})
	}
	f.keepPicture(names[1])
	for i, got := range f.readModels(names...) {
		if len(got.Warnings)+len(got.Flaws) > 0 || got.Shapes < 8 {
			t.Errorf("%s has %d shapes, the warnings %q and the flaws %q", names[i], got.Shapes, got.Warnings, got.Flaws)
		}
	}
}

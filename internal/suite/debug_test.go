package suite

import (
	"slices"
	"strings"

	"sextant/internal/fault"
)

func named(variables []shown, name string) shown {
	if at := slices.IndexFunc(variables, func(v shown) bool { return v.Name == name }); at >= 0 {
		return variables[at]
	}
	return shown{}
}

func (b *runHarness) wantStop(a runAnswer, reason string, marks ...string) {
	b.t.Helper()
	there := slices.ContainsFunc(marks, func(mark string) bool { return b.isAt(a.Location.Path, a.Location.Line, mark) })
	b.want(a, a.Status == "suspended" && a.Reason == reason && there && a.Complete, "a "+reason+" at "+marks[0])
	if a.Status != "suspended" {
		b.t.FailNow()
	}
}

func (b *runHarness) debug() {
	step := func(action string) runAnswer { return b.do("step", arguments{"action": action}) }
	evaluate := func(expression string) runAnswer {
		return b.do("evaluate_expression", arguments{"expression": expression})
	}
	b.wantFault(fault.NotFound, "step", arguments{"action": "over"})
	b.do("breakpoint", arguments{
		"action": "set", "path": b.marks["first"].Path, "line": b.marks["first"].Line, "condition": "count == 3",
	})

	a := b.do("run_tests", arguments{"tests": b.test("prices"), "mode": "debug"})
	b.wantStop(a, "breakpoint", "first")
	items := named(a.Variables, "items")
	b.want(
		a,
		named(a.Variables, "count").Value == "3" && strings.Contains(named(named(a.Variables, "cart").Fields, "owner").Value, "Ana"),
		"the count, and the cart's owner",
	)
	b.want(
		a,
		items.Length != nil && *items.Length == 3 && len(items.Elements) == 3 && strings.Contains(items.Elements[1].Value, "milk"),
		"the items",
	)
	b.want(
		a,
		named(a.Variables, "grumpy").Name != "" && named(a.Variables, "slow").Name != "",
		"the variables that will not show themselves",
	)
	b.want(a, len(a.Frames) > 1 && a.Frames[1].Path == b.marks["assert"].Path, "the test among the frames")
	b.call("find_definition", arguments{"symbol": a.Location.Symbol})
	b.wantOnlyLoopback()

	a = evaluate(b.size)
	b.want(a, a.Value == "3", "the size")
	b.wantFault(fault.InvalidArgument, "evaluate_expression", arguments{"expression": "nonesuch + 1"})
	a = b.do("get_debug_state", arguments{"frameIndex": 1})
	b.want(
		a,
		a.Suspended && len(a.Threads) > 0 && a.Location.Path == b.marks["assert"].Path && named(a.Variables, "cart").Name != "",
		"the test's frame",
	)

	b.wantStop(step("over"), "step", "second")
	b.wantStop(step("over"), "step", "call")
	a = step("into")
	if a.Location.Line == b.marks["inside"].Line-1 {
		a = step("over") // Some debuggers stop at the function's head first.
	}
	b.wantStop(a, "step", "inside")
	b.wantStop(step("return"), "step", "call", "guard")

	a = b.do("breakpoint", arguments{"action": "set", "path": b.marks["last"].Path, "line": b.marks["last"].Line})
	b.want(a, a.Breakpoints[0].Verified, "a breakpoint that the debuggee has taken")
	b.wantStop(step("resume"), "breakpoint", "last")
	evaluate("total = 24")
	a = step("resume")
	b.want(
		a,
		a.Terminated == true && a.TestResults != nil && a.TestResults.Failed == 1 &&
			strings.Contains(a.TestResults.Failures[0].Message, "24"),
		"a failure with the value that was assigned",
	)
	a = b.do("breakpoint", arguments{"action": "list"})
	b.want(
		a,
		len(a.Breakpoints) == 2 && a.Breakpoints[0].HitCount == 1 && a.Breakpoints[0].Verified && a.Breakpoints[1].HitCount == 1,
		"one hit of each",
	)

	// A function's breakpoint is at its first statement, and a suspended debuggee can be ended.
	b.do("breakpoint", arguments{"action": "clear"})
	b.do("breakpoint", arguments{"action": "set", "symbol": "discount"})
	b.wantStop(b.do("run_tests", arguments{"tests": b.test("prices"), "mode": "debug"}), "breakpoint", "inside")
	a = b.do("terminate", nil)
	b.want(a, a.Terminated == 1.0, "one run ended")
	a = b.do("get_debug_state", nil)
	b.want(a, !a.Active, "no debuggee")
	a = b.do("list_runs", nil)
	b.want(a, a.Runs[0].Mode == "debug" && a.Runs[0].Status == "terminated", "the run that was ended")
}

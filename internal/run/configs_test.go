package run

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sextant/internal/fault"
)

func TestAnEclipseConfigurationGivesItsTargetArgumentsAndEnvironment(t *testing.T) {
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("FLAVOUR", "hot tea")
	r := newRig(
		t,
		"core/.project",
		"",
		"core/data/x",
		"",
		"robot.launch",
		"<launch/>",
		"cut.launch",
		"<launchConfiguration",
		"core/Caf\u00e9 tests.launch",
		"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\r\n"+`
<launchConfiguration type="org.eclipse.jdt.junit.launchconfig">
<mapAttribute key="org.eclipse.debug.core.environmentVariables">`+
			`<mapEntry key="A" value="caf`+"\xE9"+` &amp; ${env_var:FLAVOUR}"/></mapAttribute>
<stringAttribute key="org.eclipse.jdt.launching.MAIN_TYPE" value="shop.CartTest"/>
<stringAttribute key="org.eclipse.jdt.junit.TESTNAME" value="adds(int)"/>
<stringAttribute key="org.eclipse.jdt.launching.VM_ARGUMENTS" value="-ea&#10;-Dname=&quot;a b&quot; -Dhome=${project_loc:core} ;$(x)"/>
<stringAttribute key="org.eclipse.jdt.launching.WORKING_DIRECTORY" value="${workspace_loc:/shop-core/data}"/>
</launchConfiguration>`,
	)
	config, err := configNamed(t.Context(), r.project, "Café tests")
	got := strings.ReplaceAll(
		fmt.Sprintf("%q %q %q %s", config.tests, config.template.RuntimeArgs, config.template.Env, config.template.Dir),
		r.project.Root,
		"",
	)
	want := `["shop.CartTest#adds"] ["-ea" "-Dname=a b" "-Dhome=/core" ";$(x)"] ["A=café & hot tea"] /core/data`
	if got != want || err != nil {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
	_, err = configNamed(t.Context(), r.project, "cut")
	namesFile := fault.Is(err, fault.NotFound) && strings.Contains(err.Error(), "cut.launch")
	if !namesFile || len(fault.From(err).Candidates) != 1 {
		t.Errorf("a malformed one gave %v", err)
	}
}

func TestArgumentsAreSplitWithoutAShell(t *testing.T) {
	for line, want := range map[string][]string{
		``:                                 nil,
		` a  "b c"d '' `:                   {"a", "b cd", ""},
		`C:\a\b -Dq=\"x\" it's`:            {`C:\a\b`, `-Dq="x"`, "it's"},
		`${workspace_loc:/a b}/c "${x} y"`: {"${workspace_loc:/a b}/c", "${x} y"},
	} {
		got := splitArguments(line)
		if !slices.Equal(got, want) {
			t.Errorf("%s became %q", line, got)
		}
	}
}

package java

import "testing"

func TestAmendImports(t *testing.T) {
	for _, test := range []struct {
		name, source string
		changes      []importChange
		want         string
	}{
		{"the first, after a comment on the package line", "package a; // Ours.\n\nclass A {}\n",
			[]importChange{{Next: "b.B"}}, "package a; // Ours.\n\nimport b.B;\n\nclass A {}\n"},
		{"the first in the default package", "class A {}\r\n", []importChange{{Next: "b.B"}}, "import b.B;\r\n\r\nclass A {}\r\n"},
		{"in the group that is most like it", "import java.io.File;\n\nimport com.a.A;\nimport com.a.C;\n",
			[]importChange{{Next: "com.a.B"}}, "import java.io.File;\n\nimport com.a.A;\nimport com.a.B;\nimport com.a.C;\n"},
		{"a static one apart from the rest", "import a.A;\n", []importChange{{Next: "static b.B.c"}}, "import static b.B.c;\n\nimport a.A;\n"},
		{"a sorted group stays sorted", "import a.A;\nimport b.B;\n", []importChange{{"a.A", "c.A"}}, "import b.B;\nimport c.A;\n"},
		{"an unsorted group stays as it is", "import b.B;\nimport a.A;\nimport d.D;\n",
			[]importChange{{"b.B", "e.B"}}, "import e.B;\nimport a.A;\nimport d.D;\n"},
		{"a comment stays with its import", "import a.A;\nimport b.B; // Why.\n",
			[]importChange{{"a.A", "c.A"}}, "import c.A;\nimport b.B; // Why.\n"},
		{"two that become one", "import a.*;\nimport b.*;\n", []importChange{{"a.*", "b.*"}}, "import b.*;\n"},
		{"the last of a group, with its comment", "package a;\n\nimport b.B; // Why.\n\nclass A {}\n",
			[]importChange{{Old: "b.B"}}, "package a;\n\nclass A {}\n"},
		{"none in a comment or a string", "// import b.B;\nclass A { String s = \"import b.B;\"; }\n",
			[]importChange{{Old: "b.B"}}, "// import b.B;\nclass A { String s = \"import b.B;\"; }\n"},
	} {
		if got := amendImports(test.source, test.changes); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

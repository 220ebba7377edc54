package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sextant/internal/fault"
)

// A crowd is a package whose first file declares a function, and whose others each call it.
type crowd struct {
	subject *testLanguage
	// Each has the file's number in place of its %d.
	path, declaration, user string
}

var crowds = []crowd{
	{goSubject, "crowd/f%d.go", "package crowd\n\nfunc Work0() int { return 0 }\n", "package crowd\n\nvar Done%d = Work0()\n"},
	{
		javaSubject, "app/src/main/java/crowd/F%d.java", "package crowd;\n\nclass F0 {\n  static int Work0() { return 0; }\n}\n",
		"package crowd;\n\nclass F%d {\n  int done = F0.Work0();\n}\n",
	},
	{pythonSubject, "crowd/f%d.py", "def Work0() -> int:\n    return 0\n", "from crowd.f0 import Work0\n\ndone%d = Work0()\n"},
	{
		typescriptSubject, "src/crowd/f%d.ts", "export function Work0(): number {\n  return 0;\n}\n",
		"import { Work0 } from './f0';\n\nexport const done%d = Work0();\n",
	},
}

// BenchmarkWideRename applies a rename in one package of 50 files and in one of 400, in turn.
func BenchmarkWideRename(b *testing.B) {
	for _, c := range crowds {
		b.Run(c.subject.name, func(b *testing.B) {
			renames := []func() time.Duration{c.renamer(b, 50), c.renamer(b, 400)}
			times := make([][]time.Duration, len(renames))
			for _, rename := range renames {
				rename()
			}
			for b.Loop() {
				for i, rename := range renames {
					times[i] = append(times[i], rename())
				}
			}
			median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[b.N/2].Seconds() * 1000 }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(0), "50-files-ms")
			b.ReportMetric(median(1), "400-files-ms")
			b.ReportMetric(median(1)/median(0), "ratio")
		})
	}
}

func (c crowd) project(t testing.TB, files int) *fixture {
	f := c.subject.sample(t, "shop")
	f.write(fmt.Sprintf(c.path, 0), c.declaration)
	for n := 1; n < files; n++ {
		f.write(fmt.Sprintf(c.path, n), fmt.Sprintf(c.user, n))
	}
	return f
}

func (c crowd) wantNamed(f *fixture, files int, name, other string) {
	f.t.Helper()
	for n := range files {
		if content := f.read(fmt.Sprintf(c.path, n)); strings.Contains(content, other) || !strings.Contains(content, name) {
			f.t.Fatalf("file %d is %s", n, content)
		}
	}
}

// renamer returns a function that gives the function a name that it has never had, and checks every file.
func (c crowd) renamer(b *testing.B, files int) func() time.Duration {
	f, name := c.project(b, files), "Work0"
	return func() time.Duration {
		old := name
		name = fmt.Sprint("Work", time.Now().UnixNano())
		f.wantErrors()
		start := time.Now()
		f.call("rename", arguments{"path": fmt.Sprintf(c.path, 0), "symbol": old, "newName": name})
		took := time.Since(start)
		c.wantNamed(f, files, name, old)
		return took
	}
}

func TestAWideRenameThatIsCheckedOnDiskIsRolledBackIfItBreaksTheBuild(t *testing.T) {
	t.Parallel()
	c := crowds[0]
	f := c.project(t, 110)
	f.write("crowd/shadow.go", "package crowd\n\nfunc shadowed(Toil string) int { return Work0() + len(Toil) }\n")
	f.wantFault(fault.Conflict, "rename", arguments{"symbol": "Work0", "newName": "Toil"})
	c.wantNamed(f, 110, "Work0", "Toil")
	f.call("rename", arguments{"symbol": "Work0", "newName": "Labour"})
	c.wantNamed(f, 110, "Labour", "Work0")
	f.wantErrors()
}

package suite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/watch"
)

var watchMethods = []watch.Method{watch.Scan, watch.Watchman, watch.Native}

// A detection says how a fixture finds changes.
type detection struct {
	method    watch.Method
	headStart time.Duration
}

// The freshness tests run for Go under each method. The usual subject has the system's own.
func init() {
	for _, method := range watchMethods {
		if method != watch.Auto.Expected(os.Environ()) {
			subjects = append(subjects, goSubject.watchedBy(method))
		}
	}
	// As in a large project, each query is first asked ahead of the scan.
	ahead := goSubject.watchedBy(watch.Scan)
	ahead.variant += "-ahead"
	ahead.detection.headStart = patience
	subjects = append(subjects, ahead)
}

func (s *testLanguage) watchedBy(method watch.Method) *testLanguage {
	variant := *s
	variant.variant = "-" + string(method)
	variant.detection.method = method
	variant.setUp = nil
	variant.caches = nil
	variant.runFixture = nil
	variant.only = []string{
		"TestAnErrorInAnUnopenedCallerComesAndGoesWithEachEdit",
		"TestCallsInNewPackagesCountAtOnce",
		"TestRandomBatchesOfEditsGiveTheRightAnswers",
		"TestAnEditThatKeepsSizeAndTimeIsSeen",
		"TestAnswersAfterABranchSwitchEqualThoseOfAColdStart",
		"TestEditsWhileTheEngineIsStoppedAreSeen",
		"TestLinksThatLeadOutOfTheProjectAreGapsAndAreNotRead",
	}
	return &variant
}

func skipUnlessAvailable(t testing.TB, method watch.Method) {
	t.Helper()
	_, err := watch.ParseMethod(string(method))
	if method == watch.Watchman {
		_, err = proc.LookPath("watchman", os.Environ())
	}
	if err != nil {
		t.Skip(err)
	}
}

// inEachMethod serves a Go module in which a/x.go calls lib.Foo.
func inEachMethod(t *testing.T, test func(*fixture)) {
	goSubject.skipUnlessSelected(t)
	for _, method := range watchMethods {
		t.Run(string(method), func(t *testing.T) {
			skipUnlessAvailable(t, method)
			f := newWatchedFixture(t, detection{method: method}, "m")
			f.write("go.mod", "module m\n\ngo 1.22\n")
			f.write("lib/l.go", "package lib\n\nfunc Foo() {}\n")
			f.write("a/x.go", fooCaller)
			test(f)
			if got := f.workspace.Status()[0].Watch; got != method {
				t.Errorf("the method is %q", got)
			}
		})
	}
}

const fooCaller = "package a\n\nimport \"m/lib\"\n\nfunc F() { lib.Foo() }\n"

func (f *fixture) wantFooCallers(paths ...string) {
	f.t.Helper()
	a := f.call("find_references", arguments{"symbol": "lib.Foo"})
	got := slices.Sorted(slices.Values(f.column(a, "matches", "path")))
	if !slices.Equal(got, paths) || !strings.Contains(a.text, `"complete": true`) {
		f.t.Errorf("want references in %q; got %s", paths, a.text)
	}
}

func TestAFolderThatALinkReplacesLeavesNoReferences(t *testing.T) {
	inEachMethod(t, func(f *fixture) {
		f.wantFooCallers("a/x.go")
		f.check(os.Rename(f.path("a"), f.path("c")))
		f.check(os.Symlink("c", f.path("a")))
		f.wantFooCallers("c/x.go")
		f.write("main.go", "package main\n\nimport _ \"m/a\"\n\nfunc main() {}\n")
		f.wantFooCallers("a/x.go", "c/x.go")
		f.check(os.Remove(f.path("main.go")))
		f.wantFooCallers("c/x.go")
		f.replace("c/x.go", "Foo", "Zzz")
		f.wantFooCallers()
	})
}

func TestGoPackagesInSkippedFoldersAreFollowed(t *testing.T) {
	inEachMethod(t, func(f *fixture) {
		f.write("e/pyvenv.cfg", "")
		f.write("e/z.go", fooCaller)
		f.wantFooCallers("a/x.go", "e/z.go")
		f.check(os.Remove(f.path("e/pyvenv.cfg")))
		f.wantFooCallers("a/x.go", "e/z.go")
		f.write("e/pyvenv.cfg", "")
		f.wantFooCallers("a/x.go", "e/z.go")

		f.write("node_modules/g/g.go", fooCaller+"\nvar V int\n")
		f.write("main.go", "package main\n\nimport g \"m/node_modules/g\"\n\nfunc main() { _ = g.V }\n")
		f.wantFooCallers("a/x.go", "e/z.go", "node_modules/g/g.go")
		f.wantErrors()
		f.replace("node_modules/g/g.go", "var V", "var W")
		f.wantErrors("main.go")
		f.replace("node_modules/g/g.go", "var W", "var V")
		f.call("rename", arguments{"symbol": "lib.Foo", "newName": "Bar"})
		f.run("go", "vet", "./...")
		f.check(os.RemoveAll(f.path("e")))
		f.wantErrors()
	})
}

func TestARenameSeesAWriteThroughANewHardLink(t *testing.T) {
	inEachMethod(t, func(f *fixture) {
		f.write("b/y.go", "package a\n")
		f.wantFooCallers("a/x.go")
		outside := filepath.Join(f.work, "y.go")
		f.check(os.Link(f.path("b/y.go"), outside))
		f.check(os.WriteFile(outside, []byte(fooCaller), 0o600))
		f.check(os.Remove(outside))
		f.call("rename", arguments{"symbol": "lib.Foo", "newName": "Bar"})
		f.run("go", "vet", "./...")
	})
}

func TestAProjectNamesTheMethodThatFindsItsChanges(t *testing.T) {
	for _, method := range watchMethods {
		t.Run(string(method), func(t *testing.T) {
			skipUnlessAvailable(t, method)
			f := newWatchedFixture(t, detection{method: method}, "shop")
			f.write("a.rb", "")
			f.call("list_projects", nil)
			if got := f.workspace.Status()[0].Watch; got != method {
				t.Errorf("the method is %q", got)
			}
			f.workspace.StopEngines()
			if got := f.workspace.Status()[0].Watch; got != "" {
				t.Errorf("the closed project has the method %q", got)
			}
		})
	}
}

func TestAForcedMethodThatCannotBeUsedFailsTheCall(t *testing.T) {
	skipUnlessAvailable(t, watch.Watchman)
	settings := filepath.Join(t.TempDir(), "watchman.json")
	t.Setenv("WATCHMAN_CONFIG_FILE", settings)
	f := newWatchedFixture(t, detection{method: watch.Watchman}, "shop")
	f.write(settings, `{"enforce_root_files": true, "root_files": [".watchmanconfig"]}`)
	a := f.callAs(f.client, "get_problems", nil)
	if a.Error == nil || a.Error.Code != fault.Unsupported || !strings.Contains(a.text, "SEXTANT_WATCH is watchman") ||
		!strings.Contains(a.text, "root_files") {
		t.Errorf("the call gave %s", a.text)
	}
	f.write(".watchmanconfig", "{}")
	f.write("a.rb", "")
	f.call("list_projects", nil)
	if status := f.workspace.Status()[0]; status.Watch != watch.Watchman || status.Error != "" {
		t.Errorf("once the cause is gone, the status is %+v", status)
	}
}

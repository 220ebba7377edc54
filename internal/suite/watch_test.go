package suite

import (
	"os"
	"path/filepath"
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

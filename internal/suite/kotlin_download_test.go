package suite

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sextant/internal/backend/java"
	"sextant/internal/engines"
	"sextant/internal/lang"
)

// linkAllBut makes a folder with a link to each entry of another, except one.
func (f *fixture) linkAllBut(from, to, omitted string) {
	f.t.Helper()
	entries, err := os.ReadDir(from)
	f.check(err)
	f.check(os.MkdirAll(to, 0o750))
	for _, entry := range entries {
		if entry.Name() != omitted {
			f.check(os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
	}
}

func TestJavaGoesOnWithoutKotlinsCompilerUntilThatCanBeFetched(t *testing.T) {
	if rounds(1) == 1 {
		t.Skip("it waits a minute for the second attempt, so only `make test-long` runs it")
	}
	t.Parallel()
	s := kotlinSubject
	s.sample(t, "warm").wantErrors() // The mirror serves what this has fetched.
	repository := filepath.Join(os.Getenv("HOME"), ".m2", "repository")
	var isUp atomic.Bool
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isUp.Load() {
			http.FileServer(http.Dir(repository)).ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(mirror.Close)

	home := t.TempDir()
	language := java.Language()
	start := language.Start
	language.Start = func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
		env := append(sharedEngines.Environ(ctx), "HOME="+home, "MAVEN_OPTS=-Duser.home="+home)
		launch.Programs = engines.NewManager(engines.Options{Dir: filepath.Join(home, "engines"), Env: env})
		return start(ctx, launch)
	}
	f := s.sample(t, "shop", language)
	f.linkAllBut(sharedEngines.Dir(), filepath.Join(home, "engines"), "java-cache")
	f.linkAllBut(repository, filepath.Join(home, ".m2", "repository"), "dev") // That has the Analysis API.
	const settings = "<settings><mirrors><mirror><id>central</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors></settings>"
	f.write(filepath.Join(home, ".m2", "settings.xml"), fmt.Sprintf(settings, mirror.URL))
	f.write("src/main/java/shop/Plain.java", "package shop;\n\nclass Plain {\n  int one() { return one(); }\n}\n")

	if a := f.call("find_references", arguments{"symbol": "Plain#one"}); a.Total != 1 {
		t.Errorf("Java's references are %s", a.text)
	}
	a := f.call("get_problems", nil)
	isNamed := slices.ContainsFunc(a.Gaps, func(gap item) bool { return gap.Path == s.declaration })
	if a.Complete || !isNamed || !strings.Contains(a.text, "could not be installed") {
		t.Errorf("Kotlin's file is no gap in %s", a.text)
	}

	isUp.Store(true)
	poll := time.NewTicker(5 * time.Second) // Nothing announces that the next attempt is due.
	defer poll.Stop()
	for deadline := time.Now().Add(patience / 2); !a.Complete && time.Now().Before(deadline); <-poll.C {
		a = f.call("get_problems", nil)
	}
	f.wantErrors()
	s.wantUses(f, s.uses)
}

package suite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sextant/internal/backend/java"
	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/lang"
)

var javaSubject = &testLanguage{
	name:   "java",
	caches: []string{".m2", ".gradle"},
	symbol: "Store#lookup", declaration: "store/src/main/java/shop/store/Store.java", uses: 3,
	valid: "String key", broken: "Double key", caller: "app/src/main/java/shop/app/App.java",
	runFixture: &runFixture{size: "cart.size()", branches: true, own: []string{"mvn", "-o", "-q", "test", "-Dtest=CartTest#sizes"}},
	newCaller: func(n int) (string, string) {
		const content = "package extra%d;\n\nclass Extra {\n  Object found = shop.store.Store.lookup(\"extra\");\n}\n"
		return fmt.Sprintf("app/src/main/java/extra%d/Extra.java", n), fmt.Sprintf(content, n)
	},
}

func init() {
	javaSubject.setUp = func(string) error {
		jdk, err := sharedEngines.Find(context.Background(), java.JDK)
		javaSubject.places = map[string]string{"JDK": jdk.Path}
		importer := build.Importer{Kit: helpers.Kit{JDK: jdk.Path, Env: sharedEngines.Environ(context.Background())}}
		if own := importer.UserJDK(); build.Version(own) == 17 {
			javaSubject.places["JDK17"] = own
		}
		return err
	}
	subjects = append(subjects, javaSubject)
}

func TestAJavaBuildThatMissesAFileIsAGapForItsWholeModule(t *testing.T) {
	t.Parallel()
	s, language, data := javaSubject, java.Language(), make(chan string, 1)
	start := language.Start
	language.Start = func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
		data <- launch.DataDir
		return start(ctx, launch)
	}
	f := s.sample(t, "shop", language)
	f.replace(s.declaration, s.valid, s.broken)
	f.call("get_outline", arguments{"path": s.caller})
	copies, err := filepath.Glob(filepath.Join(<-data, "workspace", "*", "src*", "shop", "app", "App.java"))
	if err != nil || len(copies) != 1 {
		t.Fatalf("the copies are %q: %v", copies, err)
	}
	f.check(os.Remove(copies[0]))
	a := f.call("get_problems", nil)
	if a.Complete || !slices.ContainsFunc(a.Gaps, func(gap item) bool { return gap.Path == "app/pom.xml" }) {
		t.Errorf("the module is no gap in %s", a.text)
	}
	f.write(s.caller, f.read(s.caller)+"\n")
	f.wantErrors(s.caller)
}

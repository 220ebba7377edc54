package suite

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sextant/internal/backend/golang"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

var goSubject = &testLanguage{
	name:   "go",
	caches: []string{".cache/go-build", ".cache/gopls"},
	symbol: "store.Lookup", declaration: "store/store.go", uses: 3, member: "store.Item#Price",
	addMemberUse: func(f *fixture) {
		f.write("store/promoted.go", "package store\n\ntype wrapped struct{ Item }\n\nvar _ = wrapped{}.Price\n")
	},
	valid: "key string", broken: "key uint64", caller: "app/app.go",
	runFixture: &runFixture{size: "cart.Size()", own: []string{"go", "test", "-run=^TestSizes$", "./cart"}},
	newCaller: func(n int) (string, string) {
		const content = "package extra%d\n\nimport \"example.com/shop/store\"\n\nvar Found = store.Lookup(\"extra\")\n"
		return fmt.Sprintf("extra%d/extra.go", n), fmt.Sprintf(content, n)
	},
}

func init() {
	goSubject.setUp = setUpGo
	subjects = append(subjects, goSubject)
}

// setUpGo has the go command take its modules from a folder that holds those of
// testdata/go/libraries.txt, and from nowhere else.
func setUpGo(home string) error {
	if os.Getenv("SEXTANT_TRIAL_REPO") != "" {
		return setVariables("GOFLAGS=-modcacherw") // A real repository needs its own modules.
	}
	if err := offerNewerGo(home); err != nil {
		return err
	}
	proxy, modules := filepath.Join(home, "proxy"), filepath.Join(home, "modules")
	err := setVariables(
		"GOPROXY="+text.URI(proxy), "GOMODCACHE="+modules, "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "GOWORK=",
		"GOTOOLCHAIN=path", "GOFLAGS=-modcacherw -buildvcs=false", "GOCACHE="+filepath.Join(home, ".cache", "go-build"),
	)
	if err != nil {
		return err
	}
	found, err := sharedEngines.Find(context.Background(), golang.Go)
	if err != nil {
		return err
	}
	root, err := proc.Output(context.Background(), proc.Spec{
		Path: found.Path, Args: []string{"env", "GOROOT"}, Env: sharedEngines.Environ(context.Background()),
	})
	goSubject.places = map[string]string{
		"GOROOT":     strings.TrimSpace(string(root)),
		"GOMODCACHE": modules,
		"PLATFORM":   runtime.GOOS + "/" + runtime.GOARCH,
	}
	return errors.Join(err, publishLibraries(proxy))
}

// newerGo is a release after the one that Sextant is built with. The Makefile installs its gopls.
const newerGo = "go1.27.3"

// offerNewerGo puts that release on PATH, where the go command finds it for a module that asks for it.
func offerNewerGo(home string) error {
	found, err := sharedEngines.Find(context.Background(), golang.Go)
	if err != nil {
		return err
	}
	// The install has downloaded it to the module cache, which go/build has located before the home was moved.
	env := append(sharedEngines.Environ(context.Background()), "GOTOOLCHAIN="+newerGo, "GOPATH="+build.Default.GOPATH)
	root, err := proc.Output(context.Background(), proc.Spec{Path: found.Path, Args: []string{"env", "GOROOT"}, Env: env})
	if err != nil {
		return err
	}
	bin := filepath.Join(home, "toolchains")
	return errors.Join(
		os.Mkdir(bin, 0o700),
		os.Symlink(filepath.Join(strings.TrimSpace(string(root)), "bin", "go"), filepath.Join(bin, newerGo)),
		os.Setenv("PATH", os.Getenv("PATH")+string(filepath.ListSeparator)+bin),
	)
}

func TestGoplsStartsNoTelemetryUploader(t *testing.T) {
	f := goSubject.sample(t, "shop")
	f.wantErrors()
	config, err := os.UserConfigDir()
	f.check(err)
	// The uploader takes this token before anything else.
	if _, err := os.Stat(filepath.Join(config, "go", "telemetry", "local", "upload.token")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the uploader's token exists: %v", err)
	}
}

// halfWriter is a go command that, once, lists a package for gopls while its file is being written anew.
const halfWriter = `#!/bin/sh
here=$(dirname "$0")
case "$*" in list*-compiled=true*) armed=$(cat "$here/armed" 2>/dev/null) ;; esac
[ -n "$armed" ] || exec "$here/real" "$@"
rm "$here/armed"
cp "$armed" "$here/whole"
head -n 1 "$here/whole" > "$armed"
"$here/real" "$@"
cat "$here/whole" > "$armed"
`

func TestAFileThatTheGoCommandSawHalfWrittenIsListedAgain(t *testing.T) {
	dir, language := t.TempDir(), golang.Language()
	start := language.Start
	language.Start = func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
		found, err := launch.Programs.Find(ctx, golang.Go)
		err = errors.Join(
			err,
			os.Symlink(found.Path, filepath.Join(dir, "real")),
			os.WriteFile(filepath.Join(dir, "go"), []byte(halfWriter), 0o700),
		)
		if err != nil {
			return nil, err
		}
		launch.Programs = engines.NewManager(engines.Options{Dir: launch.Programs.Dir()})
		launch.Programs.Configure(engines.Config{Paths: map[string]string{golang.Go.Name: filepath.Join(dir, "go")}})
		return start(ctx, launch)
	}
	f := goSubject.sample(t, "shop", language)
	f.wantErrors()
	path, content := goSubject.newCaller(1)
	f.write(path, content)
	f.check(os.WriteFile(filepath.Join(dir, "armed"), []byte(f.path(path)), 0o600))
	f.wantErrors()
	if _, err := os.Stat(filepath.Join(dir, "whole")); err != nil {
		t.Errorf("gopls never ran the go command: %v", err)
	}
}

func publishLibraries(proxy string) error {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "go", "libraries.txt"))
	if err != nil {
		return err
	}
	for _, definition := range archive.Files {
		release, isDefinition := strings.CutSuffix(definition.Name, "/go.mod")
		if !isDefinition {
			continue
		}
		var packed bytes.Buffer
		packer := zip.NewWriter(&packed)
		for _, file := range archive.Files {
			if strings.HasPrefix(file.Name, release+"/") {
				entry, err := packer.Create(file.Name)
				if err != nil {
					return err
				}
				if _, err := entry.Write(file.Data); err != nil {
					return err
				}
			}
		}
		module, version, _ := strings.Cut(release, "@")
		base := filepath.Join(proxy, module, "@v", version)
		err := errors.Join(
			packer.Close(), os.MkdirAll(filepath.Dir(base), 0o700),
			os.WriteFile(base+".zip", packed.Bytes(), 0o600), os.WriteFile(base+".mod", definition.Data, 0o600),
			os.WriteFile(base+".info", fmt.Appendf(nil, `{"Version":%q}`, version), 0o600),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

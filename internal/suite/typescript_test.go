package suite

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"sextant/internal/backend/typescript"
	"sextant/internal/engines"
	"sextant/internal/proc"
)

var typescriptSubject = &testLanguage{
	name:   "typescript",
	symbol: "store#lookup", declaration: "store/store.ts", uses: 3,
	valid: "key: string", broken: "key: number", caller: "app/app.ts",
	// The callers are in a project of their own, which nothing refers to.
	newCaller: func(n int) (string, string) {
		return fmt.Sprintf(
			"app/extra%d/extra.ts", n,
		), "import * as store from \"../../store/store\";\n\nexport const found = store.lookup(\"extra\");\n"
	},
	runFixture: &runFixture{size: "cart.size()", branches: true},
}

// installPackages returns a node_modules folder with some packages, which is kept between runs.
func installPackages(packages ...string) (string, error) {
	digest := sha256.Sum256([]byte(strings.Join(packages, " ")))
	dir := filepath.Join(sharedEngines.Dir(), "test-home", fmt.Sprintf("npm-%.6x", digest))
	modules := filepath.Join(dir, "node_modules")
	ctx := context.Background()
	// Two installs at once would leave the folder incomplete.
	lock := flock.New(dir + ".lock")
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o755), lock.Lock()); err != nil {
		return "", err
	}
	defer lock.Close() //nolint:errcheck // The process ends soon, which also releases it.
	if _, err := os.Stat(filepath.Join(dir, "package-lock.json")); err == nil {
		return modules, nil // npm writes that last.
	}
	node, err := sharedEngines.Find(ctx, engines.Node("typescript"))
	if err == nil {
		_, err = proc.Output(ctx, proc.Spec{
			Path: "npm",
			Args: append(
				[]string{"install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"},
				packages...),
			Env: engines.PrependPath(userEnvironment, filepath.Dir(node.Path)),
		})
	}
	return modules, err
}

// userEnvironment still has the home folder, where npm's settings may name the registry.
var userEnvironment = os.Environ()

func init() {
	s := typescriptSubject
	s.setUp = func(string) error {
		modules, err := installPackages("vitest@4.1.12", "vite@7.3.8", "@vitest/coverage-v8@4.1.12", "jest@30.5.2")
		older, other := installPackages("vitest@3.2.7", "vite@6.4.6")
		tools, third := installPackages(
			"typescript@5.9.3", "vue@3.5.48", "eslint@9.39.5", "@biomejs/biome@2.6.12", "dprint@0.65.0", "@dprint/typescript@0.101.0",
		)
		plugins, fourth := sharedEngines.Find(context.Background(), typescript.Components)
		s.places = map[string]string{"RUNNERS": modules, "OLDER": older, "TOOLS": tools, "PLUGINS": filepath.Join(plugins.Path, "..", "..")}
		mocha, fifth := installPackages("mocha@11.7.5")
		s.places["MOCHA"] = mocha
		tsx, sixth := installPackages("tsx@4.23.18")
		s.places["TSX"] = tsx
		s.runFixture.prepare = func(f *fixture) { f.check(os.Symlink(modules, f.path("node_modules"))) }
		return errors.Join(err, other, third, fourth, fifth, sixth)
	}
	// The same sample, served by the project's own TypeScript 5.
	own := testLanguage{
		name: s.name, variant: "5",
		symbol: s.symbol, declaration: s.declaration, uses: s.uses,
		valid: s.valid, broken: s.broken, caller: s.caller, newCaller: s.newCaller,
		only: []string{
			"TestCallsInNewPackagesCountAtOnce", "TestRandomBatchesOfEditsGiveTheRightAnswers", "TestAnEditThatKeepsSizeAndTimeIsSeen",
		},
		prepare: func(f *fixture) {
			f.check(os.Symlink(s.places["TOOLS"], f.path("node_modules")))
			for _, config := range []string{"store/tsconfig.json", "app/tsconfig.json"} {
				f.write(config, `{"compilerOptions": {"lib": ["es5"], "types": []}}`) // The default libraries take seconds to load.
			}
		},
	}
	subjects = append(subjects, s, &own)
}

package helpers

import (
	"context"
	"path/filepath"
)

// JUnit returns the classes of sextant.junit.Runner. libraries gives a JUnit Platform to compile them against.
func (k Kit) JUnit(ctx context.Context, libraries func() ([]string, error)) (string, error) {
	return k.classes(ctx, "junit", libraries, "--release", "8")
}

// JaCoCo returns the classes of sextant.jacoco.Lines.
func (k Kit) JaCoCo(ctx context.Context, libraries []string) (string, error) {
	return k.classes(ctx, "jacoco", func() ([]string, error) { return libraries, nil })
}

func (k Kit) classes(ctx context.Context, name string, libraries func() ([]string, error), options ...string) (string, error) {
	dir, err := k.Cached(name, func(dir string) error {
		classpath, err := libraries()
		if err != nil {
			return err
		}
		return k.compile(ctx, dir, filepath.Join(dir, "classes"), classpath, options...)
	})
	return filepath.Join(dir, "classes"), err
}

// GradleTestScript returns the init script that narrows the test tasks and reports on them.
func (k Kit) GradleTestScript() (string, error) {
	model, err := k.GradleScript()
	return filepath.Join(filepath.Dir(model), "tests.gradle"), err
}

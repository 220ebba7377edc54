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

// Processors returns the class path of sextant.processors.Host.
func (k Kit) Processors(ctx context.Context) ([]string, error) {
	gson := k.Jars("com.google.gson")
	classes, err := k.classes(ctx, "processors", func() ([]string, error) { return gson, nil }, "--release", "8")
	return append(gson, classes), err
}

// Kotlin returns the class path of sextant.kotlin.Main, given the jars of the Kotlin compiler.
func (k Kit) Kotlin(ctx context.Context, compiler []string) ([]string, error) {
	jars := append(k.Jars("com.google.gson"), compiler...)
	classes, err := k.classes(ctx, "kotlin", func() ([]string, error) { return jars, nil })
	return append(jars, classes), err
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

package testrun

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/proc"
)

func TestRealEnginesJavaReadsTheClassPathAsEachSystemGetsIt(t *testing.T) {
	javac, err := proc.LookPath("javac", os.Environ())
	if err != nil {
		t.Skip("there is no javac on PATH")
	}
	classes := filepath.Join(t.TempDir(), "José 日本 #1 100%", strings.Repeat("long", 30))
	source := filepath.Join(t.TempDir(), "Hello.java")
	const program = `class Hello { public static void main(String[] a) { System.out.print("found"); } }`
	if err := os.WriteFile(source, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	env := append(os.Environ(), "LC_ALL=C.UTF-8")
	if _, err := proc.Output(t.Context(), proc.Spec{Path: javac, Args: []string{"-d", classes, source}, Env: env}); err != nil {
		t.Fatal(err)
	}
	for system, option := range map[string]string{"windows": "-cp", "linux": "@"} {
		args, err := classpathArgs(system, 21, t.TempDir(), []string{filepath.Join(classes, "missing.jar"), classes})
		if err != nil || !strings.HasPrefix(args[0], option) || strings.Contains(strings.Join(args, " "), "José") {
			t.Fatalf("%s has %q, %v", system, args, err)
		}
		java := proc.Spec{Path: filepath.Join(filepath.Dir(javac), "java"), Args: append(args, "Hello"), Env: env}
		if output, err := proc.Output(t.Context(), java); string(output) != "found" {
			t.Errorf("%s gave %q, %v", system, output, err)
		}
	}
}

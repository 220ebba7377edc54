//go:build unix

package engines

import (
	"os"
	"path/filepath"
	"testing"

	"sextant/internal/proc"
)

func TestPipInstallsThePinnedWheelAloneAndBuildsNothing(t *testing.T) {
	path := os.Getenv("PATH")
	home, m := scratchUser(t)
	wheels := t.TempDir()
	for _, version := range []string{"2.1.0", "2.2.0"} {
		name := "widget-" + version
		write(t, filepath.Join(wheels, name+"-py3-none-any.whl"), string(zipped(
			t,
			entry{name: name + ".data/scripts/widget", content: widgetScript(version)},
			entry{
				name:    name + ".dist-info/METADATA",
				content: "Metadata-Version: 2.1\nName: widget\nVersion: " + version + "\nRequires-Dist: absent\n",
			},
			entry{name: name + ".dist-info/WHEEL", content: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"},
			entry{name: name + ".dist-info/RECORD"},
		)))
	}
	write(
		t,
		filepath.Join(wheels, "source-2.1.0.tar.gz"),
		string(tarball(t, entry{name: "source-2.1.0/setup.py", content: "raise SystemExit('it was built')\n"})),
	)

	t.Setenv("PATH", filepath.Join(home, "bin"))
	write(t, filepath.Join(home, ".profile"), "PATH=$HOME/bin\n")
	_, err := m.Install(t.Context(), widget(Pip{Package: "widget"}))
	wantMissing(t, err, "there is no Python with pip")

	// A Python is enough, even one that has only the pip that ensurepip carries.
	bare := filepath.Join(home, "bare")
	_, err = proc.Output(t.Context(), proc.Spec{
		Path: "python3", Args: []string{"-m", "venv", "--without-pip", bare}, Env: append(os.Environ(), "PATH="+path),
	})
	if err != nil {
		t.Fatal(err)
	}

	// The user's own settings apply, but for those that would keep it out of Sextant's folder.
	for name, value := range map[string]string{
		"PATH": filepath.Join(bare, "bin"), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels, "PIP_USER": "1", "PIP_REQUIRE_VIRTUALENV": "1",
	} {
		t.Setenv(name, value)
	}
	m = NewManager(Options{Dir: m.Dir()})
	_, err = m.Install(t.Context(), widget(Pip{Package: "source"}))
	wantMissing(t, err, "No matching distribution")
	wantNothingLeft(t, m)

	p := widget(Pip{Package: "widget"})
	if _, err := m.Install(t.Context(), p); err != nil {
		t.Fatal(err)
	}
	wantFound(t, m, p, Found{
		Path: filepath.Join(m.Dir(), "widget-2.1.0", "pip", "bin", "widget"), Version: "2.1.0", Source: FromInstall,
	})
}

//go:build unix

package engines

import (
	"bytes"
	"compress/gzip"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
)

// condaThatInstalls is a client that puts a widget in a folder of its prefix, and exits with a status.
func condaThatInstalls(folder, status string) string {
	return "#!/bin/sh\nmkdir -p \"$4/" + folder + "\"\nfile=\"$4/" + folder + "/widget\"\n" +
		"printf '" + widgetScript("2.1.0") + "' >\"$file\"\nchmod +x \"$file\"\nexit " + status + "\n"
}

func TestAnInstallIsJudgedByWhatArrived(t *testing.T) {
	home, m := scratchUser(t)
	write(t, home+"/bin/micromamba", condaThatInstalls("bin", "1"))
	if found, err := m.Install(t.Context(), widget(Conda{Package: "widget"})); err != nil || found.Version != "2.1.0" {
		t.Errorf("after a good install and a bad status, got %+v, %v", found, err)
	}

	m = NewManager(Options{Dir: home + "/other"})
	write(t, home+"/bin/micromamba", "#!/bin/sh\n")
	_, err := m.Install(t.Context(), widget(Conda{Package: "widget"}))
	wantMissing(t, err, "is not usable")
}

func TestCondasLayoutOnWindowsIsKnown(t *testing.T) {
	home, m := scratchUser(t)
	write(t, home+"/bin/micromamba", condaThatInstalls("Library/bin", "0"))
	found, err := m.Install(t.Context(), widget(Conda{Package: "widget"}))
	if err != nil || !strings.HasSuffix(found.Path, "conda/Library/bin/widget") {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestTheUsersClientsComeBeforeADownloadAndStandInForEachOther(t *testing.T) {
	home, m := scratchUser(t)
	toolchain := home + "/toolchain"
	write(t, toolchain+"/lib/rustlib/multirust-channel-manifest.toml", "")
	write(t, home+"/bin/rustup", "#!/bin/sh\necho \"$*\" >>\"$0.log\"\n[ \"$2\" = list ] && echo widget\n")
	write(t, home+"/bin/micromamba", condaThatInstalls("bin", "0"))
	source := newMirror(t, "w.tar.gz", widgetTarball(t))
	p := widget(source.recipe(), Rustup{Components: []string{"widget"}}, Conda{Package: "widget"})
	p.Toolchain = toolchain
	found, err := m.Install(t.Context(), p)
	if err != nil || !strings.Contains(found.Path, "/conda/") || source.requests.Load() != 0 {
		t.Errorf("got %+v, %v, with %d downloads", found, err, source.requests.Load())
	}
	if glob(home, "bin/rustup.log") == nil {
		t.Error("rustup was not tried first")
	}
}

func TestAClientThatLacksTheProgramIsNoRefusal(t *testing.T) {
	home, m := scratchUser(t)
	write(t, home+"/toolchain/lib/rustlib/multirust-channel-manifest.toml", "")
	write(t, home+"/bin/rustup", "#!/bin/sh\necho cargo\n")
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, _ = compressor.Write([]byte(widgetScript("2.1.0")))
	_ = compressor.Close()
	p := widget(Rustup{Components: []string{"widget"}}, newMirror(t, "widget-any.gz", packed.Bytes()).recipe())
	p.Toolchain = home + "/toolchain"
	if found, err := m.Install(t.Context(), p); err != nil || found.Path != filepath.Join(m.folder(p), "archive", "widget") {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestWhereNoInstallCanWorkTheSearchSaysWhatToDo(t *testing.T) {
	home, m := scratchUser(t)
	p := widget(Archive{"plan9/mips": {}})
	p.Advice = "Run `apt install widget`."
	wantMissing(t, m.Status(t.Context(), p).Err, "Sextant cannot install it here", "no official download", p.Advice)

	path := write(t, home+"/bin/widget", widgetScript("2.0"))
	if found, err := m.Install(t.Context(), p); err != nil || found.Path != path {
		t.Errorf("with the user's own copy, got %+v, %v", found, err)
	}
}

func TestANodeWithoutNPMIsNotEnoughToInstall(t *testing.T) {
	home, _ := scratchUser(t)
	const node = "#!/bin/sh\necho v22.0.0\n"
	write(t, home+"/bin/node", node)
	npm := "#!/bin/sh\nPATH=/usr/bin:/bin\nshift 2\nset -- 1 2 3 \"$1\"\n" + condaThatInstalls("node_modules", "0")
	provider := Node("gadget")
	provider.Recipes = []Recipe{
		newMirror(t, "n.tar.gz", tarball(t, entry{name: "n/bin/node", content: node}, entry{name: "n/bin/npm", content: npm})).recipe(),
	}
	m := NewManager(Options{Dir: home + "/engines", Env: []string{"PATH=" + home + "/bin"}})
	if found, err := m.Install(t.Context(), widget(NPM{Node: provider, Package: "widget"})); err != nil || found.Version != "2.1.0" {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestADownloadUsesTheLoginShellsProxy(t *testing.T) {
	home, m := scratchUser(t)
	for _, name := range []string{"HTTP_PROXY", "ALL_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
	proxy := newMirror(t, "w.tar.gz", widgetTarball(t))
	address, err := url.Parse(proxy.URL)
	if err != nil {
		t.Fatal(err)
	}
	write(t, home+"/.profile", "export http_proxy=http://"+address.Host+"\n")
	// No host has this name, so only the proxy can answer.
	download := Download{URL: "http://downloads.invalid/w.tar.gz", SHA256: proxy.SHA256}
	if _, err := m.Install(t.Context(), widget(Archive{AnyPlatform: download})); err != nil {
		t.Error(err)
	}
}

package custom

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"sextant/internal/config"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
)

const serverVariable = "SEXTANT_TEST_FAKE_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(serverVariable) != "" {
		serveFake()
		return
	}
	m.Run()
}

// serveFake is a language server that finds one function in each file, named after the server's program and arguments.
func serveFake() {
	program := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	name := strings.ReplaceAll(program+strings.Join(os.Args[1:], ""), "--", "_")
	start := lsp.Object{"line": 0, "character": 0}
	place := lsp.Object{"start": start, "end": start}
	results := map[string]any{
		"initialize":                  lsp.Object{"capabilities": lsp.Object{"documentSymbolProvider": true}},
		"textDocument/documentSymbol": []lsp.Object{{"name": name, "kind": 12, "range": place, "selectionRange": place}},
	}
	input := bufio.NewReader(os.Stdin)
	for {
		header, err := textproto.NewReader(input).ReadMIMEHeader()
		if err != nil {
			return
		}
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body, _ := io.ReadAll(io.LimitReader(input, int64(length)))
		var request struct {
			ID     any
			Method string
		}
		if json.Unmarshal(body, &request) != nil || request.Method == "exit" {
			return
		}
		if request.ID != nil {
			reply, _ := json.Marshal(lsp.Object{"id": request.ID, "result": results[request.Method]})
			fmt.Printf("Content-Length: %d\r\n\r\n%s", len(reply), reply)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// installFake puts the fake server in a folder, under a program's name.
func installFake(t *testing.T, dir, name string) {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	content, err := os.ReadFile(self)
	check(t, err)
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	check(t, os.WriteFile(filepath.Join(dir, name), content, 0o700))
}

// outlinePHP starts the entry for PHP with only bin on PATH, and returns the name of the function that its server finds.
func outlinePHP(t *testing.T, bin string, command ...string) (string, error) {
	t.Helper()
	root := text.Canonical(t.TempDir())
	path := filepath.Join(root, "a.php")
	check(t, os.WriteFile(path, []byte("<?php\n"), 0o600))
	language, err := Language(config.ServerConfig{Name: "php", Command: command})
	check(t, err)
	env := []string{"PATH=" + bin, serverVariable + "=1", "GORACE=atexit_sleep_ms=0"}
	engine, err := language.Start(t.Context(), lang.StartOptions{
		Root:      root,
		DataDir:   t.TempDir(),
		Files:     []watch.Change{{Path: path, Kind: watch.Created}},
		Programs:  engines.NewManager(engines.Options{Dir: t.TempDir(), Env: env}),
		OnProcess: func(*proc.Process, string) {},
	})
	if err != nil {
		return "", err
	}
	defer engine.Close()
	symbols, _, err := engine.Outline(t.Context(), path)
	check(t, err)
	if len(symbols) != 1 {
		t.Fatalf("want one symbol; got %v", symbols)
	}
	return symbols[0].Name, nil
}

func TestPHPUsesTheServerThatTheUserHasAndSuggestsNone(t *testing.T) {
	bin := t.TempDir()
	wantMissing := func(want string, command ...string) {
		t.Helper()
		_, err := outlinePHP(t, bin, command...)
		missing, ok := errors.AsType[*fault.Error](err)
		if !ok || missing.Code != fault.EngineMissing {
			t.Fatalf("with the command %q, want a missing engine; got %v", command, err)
		}
		shown := missing.Message + " " + missing.Hint
		if !strings.Contains(shown, want) || strings.Contains(shown, "intelephense") {
			t.Errorf("with the command %q, want %q and no other server's name; got %s", command, want, shown)
		}
	}
	wantServer := func(want string, command ...string) {
		t.Helper()
		if got, err := outlinePHP(t, bin, command...); err != nil || got != want {
			t.Errorf("with the command %q, want the answer of %s; got %q, %v", command, want, got, err)
		}
	}

	wantMissing(`languageServers a "command"`)
	installFake(t, bin, "intelephense")
	wantServer("intelephense_stdio")
	wantMissing("mine was not found", "mine")
	installFake(t, bin, "mine")
	wantServer("mine_lsp", "mine", "--lsp")
}

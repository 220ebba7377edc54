package lsp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"sextant/internal/fault"
	"sextant/internal/proc"
)

const serverVariable = "SEXTANT_TEST_FAKE_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(serverVariable) != "" {
		serveFaults()
		return
	}
	goleak.VerifyTestMain(m)
}

// serveFaults is a language server that misbehaves as each request's method says.
func serveFaults() {
	send := func(message Object) {
		body, _ := json.Marshal(message)
		fmt.Printf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	var held any
	pings := 0
	for input := bufio.NewReader(os.Stdin); ; {
		body, err := readFrame(input)
		var message struct {
			ID, Params, Result, Error any
			Method                    string
		}
		if err != nil || json.Unmarshal(body, &message) != nil {
			return
		}
		switch message.Method {
		case "noisy":
			fmt.Print("Picked up JAVA_TOOL_OPTIONS\n\n", strings.Repeat("x", 10_000), "\nno line end")
			fallthrough
		case "echo", "initialize":
			send(Object{"id": message.ID, "result": message.Params})
		case "publish":
			for n := range 100 {
				send(Object{"method": "note", "params": []int{n}})
			}
			send(Object{"id": message.ID, "result": nil})
		case "configure":
			held = message.ID
			send(Object{
				"id":     "ours",
				"method": "workspace/configuration",
				"params": Object{"items": []Object{{"section": "a"}, {"scopeUri": "file:///shop"}}},
			})
		case "ask":
			held = message.ID
			send(Object{"id": "ours", "method": message.Params.([]any)[0]})
		case "":
			send(Object{"id": held, "result": cmp.Or(message.Error, message.Result)})
		case "drop":
			send(Object{"id": message.ID, "error": Object{"code": message.Params.([]any)[0], "message": "dropped"}})
		case "slow":
			held = message.ID
			send(Object{"method": "holding"})
		case "$/sextant/ping":
			send(Object{"id": message.ID, "error": Object{"code": -32601, "message": "unknown"}})
			pings++
			if pings == 2*checksPerTimeout {
				send(Object{"id": held, "result": "at last"})
			}
		case "$/cancelRequest":
			send(Object{"method": "cancelled", "params": []bool{message.Params.(Object)["id"] == held}})
		case "refuse":
			send(Object{"id": message.ID, "error": Object{"code": 1, "message": "not here"}})
		case "crash":
			fmt.Fprintln(os.Stderr, "out of luck")
			os.Exit(3)
		case "garble":
			fmt.Print("Content-Length: 5\r\n\r\n{oops")
		case "boast":
			fmt.Print("Content-Length: 99999999999\r\n\r\n")
		case "hang":
			<-time.After(time.Hour)
		case "exit":
			return
		}
	}
}

// start returns a client, and the server's notifications.
func start(t *testing.T, hangTimeout time.Duration) (*Client, chan string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	notes := make(chan string, 100)
	client, err := Start(Options{
		Name: "fake", Settings: "the settings", HangTimeout: hangTimeout,
		FolderSettings: func(dir string) any { return filepath.Base(dir) },
		Process:        proc.Spec{Path: self, Env: append(os.Environ(), serverVariable+"=1", "GORACE=atexit_sleep_ms=0")},
		OnNotification: func(method string, params json.RawMessage) { notes <- method + string(params) },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client, notes
}

func wantEcho(t *testing.T, client *Client, method string) {
	t.Helper()
	var got []string
	if err := client.Call(t.Context(), method, []string{"é😀"}, &got); err != nil || !slices.Equal(got, []string{"é😀"}) {
		t.Errorf("%s gave %q, %v", method, got, err)
	}
}

func TestStrayOutputIsSkipped(t *testing.T) {
	client, _ := start(t, time.Hour)
	wantEcho(t, client, "noisy")
	wantEcho(t, client, "echo")
}

func TestNotificationsComeInOrderAndBeforeALaterReply(t *testing.T) {
	client, notes := start(t, time.Hour)
	if err := client.Call(t.Context(), "publish", nil, nil); err != nil || len(notes) != 100 {
		t.Fatalf("got %d notifications, %v", len(notes), err)
	}
	for n := range 100 {
		if got := <-notes; got != fmt.Sprintf("note[%d]", n) {
			t.Fatalf("notification %d is %s", n, got)
		}
	}
}

func TestEachItemOfAConfigurationRequestGetsItsSettings(t *testing.T) {
	client, _ := start(t, time.Hour)
	var got []string
	if err := client.Call(t.Context(), "configure", nil, &got); err != nil || !slices.Equal(got, []string{"the settings", "shop"}) {
		t.Errorf("the server got %q, %v", got, err)
	}
}

func TestARefusalOrAnUnreadableReplyFailsOnlyThatCall(t *testing.T) {
	client, _ := start(t, time.Hour)
	for _, method := range []string{"refuse", "echo"} {
		if err, refused := client.Call(t.Context(), method, []int{1}, new(string)), new(ResponseError); !errors.As(err, &refused) {
			t.Errorf("%s gave %v", method, err)
		}
	}
	wantEcho(t, client, "echo")
}

func TestCancellationReachesTheServer(t *testing.T) {
	client, notes := start(t, time.Hour)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-notes
		cancel()
	}()
	if err := client.Call(ctx, "slow", nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("the call gave %v", err)
	}
	if got := <-notes; got != "cancelled[true]" {
		t.Errorf("the server said %s", got)
	}
	wantEcho(t, client, "echo")
}

func TestASlowServerThatShowsSignsOfLifeIsLeftAlone(t *testing.T) {
	client, _ := start(t, 2*time.Second)
	var got string
	if err := client.Call(t.Context(), "slow", nil, &got); err != nil || got != "at last" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestABrokenServerIsKilledAndEveryCallSaysWhy(t *testing.T) {
	for method, words := range map[string]string{
		"crash": "fake crashed (exit status 3); its last output:\nout of luck", "exit": "fake exited",
		"garble": "malformed", "boast": "claims to hold", "hang": "fake hung",
	} {
		t.Run(method, func(t *testing.T) {
			hangTimeout := time.Hour
			if method == "hang" {
				hangTimeout = 200 * time.Millisecond
			}
			client, _ := start(t, hangTimeout)
			for _, err := range []error{
				client.Call(t.Context(), method, nil, nil), client.Call(t.Context(), "echo", nil, nil), client.Notify("echo", nil), client.Err(),
			} {
				if !fault.Is(err, fault.EngineFailed) || !strings.Contains(err.Error(), words) {
					t.Errorf("got %v; want engine_failed with %q", err, words)
				}
			}
			if proc.Alive(client.Process().PID()) {
				t.Error("the server still runs")
			}
		})
	}
}

func TestAServerThatStopsReadingBlocksNobodyAndIsKilled(t *testing.T) {
	client, _ := start(t, time.Hour)
	if err := errors.Join(client.Notify("hang", nil), client.Notify("echo", []string{strings.Repeat("x", 1<<20)})); err != nil {
		t.Fatal(err)
	}
	client.Close()
	if proc.Alive(client.Process().PID()) {
		t.Error("the server was not killed")
	}
}

func TestAMissingProgramIsAnEngineFailure(t *testing.T) {
	if _, err := Start(Options{Name: "fake", Process: proc.Spec{Path: t.TempDir() + "/missing"}}); !fault.Is(err, fault.EngineFailed) {
		t.Errorf("got %v", err)
	}
}

func TestAServersRequestsAreAnsweredAsTheProtocolSays(t *testing.T) {
	client, _ := start(t, time.Hour)
	if err := client.Initialize(t.Context(), []string{filepath.Join(t.TempDir(), "shop")}, Object{}, nil); err != nil {
		t.Fatal(err)
	}
	for method, want := range map[string]string{
		"workspace/workspaceFolders": `"name":"shop"`,
		"$/unknown":                  `"code":-32601`,
		"client/registerCapability":  "null",
	} {
		got := json.RawMessage("null")
		if err := client.Call(t.Context(), "ask", []string{method}, &got); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s got %s, %v", method, got, err)
		}
	}
}

func TestADroppedRequestIsToldFromARefusal(t *testing.T) {
	client, _ := start(t, time.Hour)
	for code, want := range map[int]bool{-32800: true, -32801: true, -32802: true, -32803: false} {
		refused, ok := errors.AsType[*ResponseError](client.Call(t.Context(), "drop", []int{code}, nil))
		if !ok || refused.ContentModified != want {
			t.Errorf("%d gave %+v", code, refused)
		}
	}
}

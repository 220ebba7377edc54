package server

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"sextant/tools"
)

func TestABadLineOnStdioIsRefusedAndTheSessionGoesOn(t *testing.T) {
	input, keyboard := io.Pipe()
	screen, output := io.Pipe()
	ended := make(chan error)
	go func() { ended <- New(Options{}).ServePipes(t.Context(), Pipes{Input: input, Output: output}) }()
	answers := bufio.NewReader(screen)
	ping := func(size int) string {
		const head, tail = `{"jsonrpc":"2.0","id":7,"method":"ping","params":{"_meta":{"a":"`, `"}}}`
		return head + strings.Repeat("x", size-len(head+tail)) + tail
	}
	for _, c := range [][2]string{
		{"not json", "not a single JSON-RPC message"}, {"{}", "not a single JSON-RPC message"},
		{ping(maxBody + 1), `8 MiB"},"id":7`}, {ping(maxBody), `"result"`}, {"\r\n" + ping(100) + "\r", `"result"`},
	} {
		_, _ = io.WriteString(keyboard, c[0]+"\n")
		if answer, err := answers.ReadString('\n'); !strings.Contains(answer, c[1]) {
			t.Errorf("%.40q gave %q, %v", c[0], answer, err)
		}
	}
	_ = keyboard.Close()
	if <-ended != nil {
		t.Error("the end of the input is a failure")
	}
}

func TestACancelledCallGetsNoResponseOnStdio(t *testing.T) {
	wait, started, ended := waiter()
	s := New(Options{})
	s.Configure(Config{Tools: []tools.Tool{wait, echo}})
	input, keyboard := io.Pipe()
	screen, output := io.Pipe()
	served := make(chan error)
	go func() { served <- s.ServePipes(t.Context(), Pipes{Input: input, Output: output}) }()
	answers := bufio.NewReader(screen)
	say := func(message string) { _, _ = io.WriteString(keyboard, message+"\n") }

	say(initializeMessage)
	_, _ = answers.ReadString('\n')
	say(`{"jsonrpc":"2.0","id":"slow","method":"tools/call","params":{"name":"wait"}}`)
	receive(t, started)
	say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"slow"}}`)
	_ = receive(t, ended)
	// One that comes too late must not cost another call its response.
	say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	say(strings.Replace(echoMessage, `"id":2`, `"id":1`, 1))
	next, _ := answers.ReadString('\n')
	_ = keyboard.Close()
	rest, _ := io.ReadAll(answers)
	if err := receive(t, served); err != nil || !strings.Contains(next, "served") || len(rest) > 0 {
		t.Errorf("after the cancellation came %s%s, and %v", next, rest, err)
	}
}

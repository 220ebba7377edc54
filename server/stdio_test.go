package server

import (
	"bufio"
	"io"
	"strings"
	"testing"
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

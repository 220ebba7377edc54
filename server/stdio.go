package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"sextant/internal/safe"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Pipes are how a client that started us is reached.
type Pipes struct {
	Input  io.Reader
	Output io.WriteCloser
	// Folder is our working folder, which is the client's root unless it has its own.
	Folder string
}

// ServePipes returns when the client leaves, or ctx ends.
func (s *Server) ServePipes(ctx context.Context, pipes Pipes) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	serving := withClient(ctx, "", "")
	clientOf(serving).folder = pipes.Folder
	messages, checked := io.Pipe()
	output := &cancellingPipe{WriteCloser: shortErrorPipe{pipes.Output}, cancelled: map[jsonrpc.ID]bool{}}
	safe.Go(func() {
		// The SDK waits for the calls in flight, which must not go on for a client that has left.
		defer cancel()
		_ = checked.CloseWithError(filterMessages(pipes.Input, checked, pipes.Output, output.admit))
	})
	transport := &mcp.IOTransport{Reader: messages, Writer: output, MaxLineLength: 2 * maxBody}
	err := s.mcp.Run(serving, transport)
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// filterMessages passes on the lines that are messages, and answers the others itself: the SDK would end the session.
// Each answer is one write, as the SDK's are, so the two do not mix.
func filterMessages(input io.Reader, passed, client io.Writer, admit func(jsonrpc.Message) bool) error {
	reader := bufio.NewReader(input)
	for {
		var line []byte
		for more := true; more; {
			part, isPrefix, err := reader.ReadLine()
			if err != nil {
				return err
			}
			more = isPrefix
			if len(line) <= maxBody {
				line = append(line, part...)
			}
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		receiver := passed
		if message, refusal := decodeLine(line); refusal != nil {
			var id json.RawMessage
			if found := leadingID.FindSubmatch(line[:min(len(line), 200)]); found != nil {
				id = found[1]
			}
			receiver, line = client, errorMessage(id, refusal)
		} else if !admit(message) {
			continue
		}
		if _, err := receiver.Write(append(line, '\n')); err != nil {
			return err
		}
	}
}

// leadingID finds the id of a message that cannot be parsed, if it comes before the parameters.
var leadingID = regexp.MustCompile(`^\{[^{]*"id"\s*:\s*(\d+|"[\w-]*")`)

func decodeLine(line []byte) (jsonrpc.Message, *jsonrpc.Error) {
	if len(line) > maxBody {
		return nil, &jsonrpc.Error{
			Code:    jsonrpc.CodeInvalidRequest,
			Message: fmt.Sprintf("the message is over the limit of %d MiB", maxBody>>20),
		}
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not a single JSON-RPC message: " + err.Error()}
	}
	return message, nil
}

package server

import (
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Pipes are how a client that started us is reached.
type Pipes struct {
	Input  io.ReadCloser
	Output io.WriteCloser
	// Folder is our working folder, which is the client's root unless it has its own.
	Folder string
}

// ServePipes returns when the client leaves, or ctx ends.
func (s *Server) ServePipes(ctx context.Context, pipes Pipes) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	serving := withClient(ctx, "")
	clientOf(serving).folder = pipes.Folder
	// The SDK waits for the calls in flight, which must not go on for a client that has left.
	input := endNoticing{pipes.Input, cancel}
	err := s.mcp.Run(serving, &mcp.IOTransport{Reader: input, Writer: pipes.Output, MaxLineLength: maxBody})
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type endNoticing struct {
	io.ReadCloser
	ended func()
}

func (r endNoticing) Read(data []byte) (int, error) {
	n, err := r.ReadCloser.Read(data)
	if err != nil {
		r.ended()
	}
	return n, err
}

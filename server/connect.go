package server

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/safe"
	"sextant/internal/text"
)

// commandClient is the name of `sextant call`, whose one call starts just the engines that it needs.
const commandClient = "sextant call"

// rootsRetries are the pauses before each question about roots. Over HTTP none can be sent until the client has opened
// its stream, which it does a moment after the handshake, or never.
var rootsRetries = []time.Duration{0, 50 * time.Millisecond, 250 * time.Millisecond, 2 * time.Second}

// announce tells OnConnect of a client's folders when it connects, and when they change.
func (s *Server) announce(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		session, _ := request.GetSession().(*mcp.ServerSession)
		if err != nil || session == nil || s.options.OnConnect == nil {
			return result, err
		}
		switch method {
		case "notifications/initialized", "notifications/roots/list_changed":
			s.announceFolders(clientOf(ctx), session, session.InitializeParams())
		case "server/discover":
			s.announceFolders(clientOf(ctx), session, nil) // Without a session, only a call can be asked for roots.
		}
		return result, nil
	}
}

func (s *Server) announceFolders(c *client, session *mcp.ServerSession, greeting *mcp.InitializeParams) {
	if greeting != nil && greeting.ClientInfo != nil && greeting.ClientInfo.Name == commandClient {
		return
	}
	hasRoots := greeting != nil && greeting.Capabilities != nil && greeting.Capabilities.RootsV2 != nil
	safe.Go(func() {
		var roots []string
		if hasRoots {
			roots = rootsUnprompted(c.lifetime, session)
		}
		if roots == nil && c.folder != "" {
			roots = []string{text.URI(c.folder)}
		}
		if roots != nil && c.lifetime.Err() == nil {
			s.options.OnConnect(c.lifetime, roots)
		}
	})
}

// rootsUnprompted asks outside any call. It leaves sessionRoots alone, so a failure here costs no call its roots.
func rootsUnprompted(ctx context.Context, session *mcp.ServerSession) []string {
	for _, pause := range rootsRetries {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
		limited, cancel := context.WithTimeout(ctx, rootsTimeout)
		listed, err := session.ListRoots(limited, nil)
		cancel()
		if err == nil {
			return rootURIs(listed)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return nil
		}
	}
	return nil
}

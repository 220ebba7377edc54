package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
	"sextant/internal/progress"
	"sextant/internal/text"
	"sextant/tools"
)

// CallRemote makes one call to a running server. The roots are absolute folders.
// Progress goes to the context's listener. A tool that fails, or that the server
// does not have, gives a Result with IsError; an error means that no answer came.
func CallRemote(ctx context.Context, url, token, tool string, arguments json.RawMessage, roots []string) (tools.Result, error) {
	return RemoteCall{URL: url, Token: token, Tool: tool, Arguments: arguments, Roots: roots}.Do(ctx)
}

// commandKeyInMeta is where our own commands name a format, or "", and get the call's outcome back.
const commandKeyInMeta = "sextant/command"

// RemoteCall is what [CallRemote] takes.
type RemoteCall struct {
	URL, Token, Tool string
	Arguments        json.RawMessage
	Roots            []string
	// Format replaces that of the settings, unless it is empty.
	Format string
}

// Do is [CallRemote].
func (c RemoteCall) Do(ctx context.Context) (tools.Result, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: commandClient}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			progress.Report(ctx, "%s", request.Params.Message)
		},
	})
	for _, root := range c.Roots {
		client.AddRoots(&mcp.Root{URI: text.URI(root)})
	}
	transport, credentials := transportTo(c.URL, c.Token)
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return tools.Result{}, credentials.explain(ctx, c.URL, err)
	}
	defer func() { _ = session.Close() }()

	call := &mcp.CallToolParams{Name: c.Tool, Meta: mcp.Meta{commandKeyInMeta: c.Format}}
	if len(c.Arguments) > 0 {
		call.Arguments = c.Arguments
	}
	call.SetProgressToken("call")
	answer, err := session.CallTool(ctx, call)
	if err != nil {
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeInvalidParams {
			if names := toolNames(ctx, session); !slices.Contains(names, c.Tool) {
				return tools.Failure(fault.New(fault.NotFound, "no tool named %q is switched on", c.Tool).
					WithHint("Call one of the candidates, or switch the tool on in the settings.").WithCandidates(names)), nil
			}
		}
		return tools.Result{}, credentials.explain(ctx, c.URL, err)
	}
	result := tools.Result{IsError: answer.IsError}
	outcome, _ := json.Marshal(answer.Meta[commandKeyInMeta]) // It came as JSON.
	_ = json.Unmarshal(outcome, &result.Outcome)              // An older server sends none.
	for _, content := range answer.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			result.Text += block.Text
		}
	}
	return result, nil
}

func transportTo(url, token string) (mcp.Transport, *bearer) {
	// The transport is our own so that no proxy sees the token.
	credentials := &bearer{token: token, next: &http.Transport{DisableKeepAlives: true}}
	web := &http.Client{
		Transport:     credentials,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: web, MaxRetries: -1}, credentials
}

func toolNames(ctx context.Context, session *mcp.ClientSession) []string {
	var names []string
	for tool, err := range session.Tools(ctx, nil) {
		if err == nil {
			names = append(names, tool.Name)
		}
	}
	return names
}

// bearer adds the token to requests, and notes whether it was refused.
type bearer struct {
	token   string
	next    http.RoundTripper
	refused atomic.Bool
}

func (b *bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	response, err := b.next.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		b.refused.Store(true)
	}
	return response, err
}

func (b *bearer) explain(ctx context.Context, url string, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case b.refused.Load():
		return fmt.Errorf("the server at %s refused the token; if it has just been regenerated, call again", url)
	default:
		return fmt.Errorf("the server at %s did not answer (`sextant status` shows whether it is running): %w", url, err)
	}
}

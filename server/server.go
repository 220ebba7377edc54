// Package server serves the tool catalogue over MCP. It is the only importer of
// the MCP SDK.
package server

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/workspace"
	"sextant/tools"
)

const defaultCallTimeout = 30 * time.Second

// instructions is what a client tells its model about us. Clients cut it at 2 KB.
const instructions = "" +
	"Sextant answers questions about code from the compiler's own model, as the files are on disk at the moment of " +
	"the call. Nothing has to be opened, saved or refreshed first. It costs fewer tokens than grep and reading " +
	"files, and skips unrelated symbols with the same name.\n\n" +
	"Work in this loop:\n" +
	"1. Map: get_outline with no path maps the project, and with a path a folder or a file. search_symbols finds a " +
	"name.\n" +
	"2. Read: get_source reads declarations, several at once with symbols, also in libraries. find_definition adds " +
	"the inferred type. find_references, find_implementations and get_call_hierarchy show who uses what.\n" +
	"3. Edit: prefer rename, move_file and safe_delete to editing by hand. They change every use, refuse what would" +
	" break the build, and undo reverts them. Check the mentions that they return. After an edit of your own, " +
	"get_problems is quicker than a build.\n" +
	"4. Review: before you say done, call review_changes. It lists changed signatures, their users in files that " +
	"you did not touch, new problems and what you left unused.\n" +
	"5. Test: run_tests with affected=true. In debug mode it stops at each breakpoint.\n\n" +
	"Name a target by symbol, which is a qualified name or any suffix (Cache.get, com.example.Cache#get(int); no " +
	"parameter list means all overloads), or by path and line with column or symbol. They count from 1. Any symbol " +
	"in a result can be passed back. project is inferred; pass its name or an absolute path when several are open " +
	"or you work in a git worktree.\n\n" +
	"detail=summary gives counts by file. In text, rows stand under their folder, file and enclosing element, and " +
	"(n) is a count.\n\n" +
	"When complete is true, an empty list means that there are none. When it is false, possibleUses and gaps name " +
	"what was not ruled out: check those places yourself. not_ready means that a project is still loading: call " +
	"again. Every error has a hint that says what to do next."

const eclipseInstructions = `These tools answer questions about Java from the compiler's own model, as the files are on disk at the moment of the call. Prefer them to grep for what a name means, and to a build for compile errors. Each module is a project, and a path is /<project>/<path in it>. eclipse_search_types turns a simple name into the qualified one that the other tools take. When complete is false, gaps names what was not covered. not_ready means that a project is still loading: call again.`

// Options are what a Server is made with.
type Options struct {
	// Version is Sextant's, as told to clients.
	Version   string
	Workspace *workspace.Workspace
	Log       *slog.Logger
	// OnActivity is told how many calls are in flight, each time that changes
	// and in order. It must be quick, and must not call the server.
	OnActivity func(calls int)
	// OnHistory is called when a call is added to the history, or ends. It must be quick too.
	OnHistory func()
	// OnCall is told of each call of a tool that is on, just before its answer is sent.
	OnCall func(Call)
	// OnConnect, if set, gets the folders of a client that has connected or changed them, as file URIs.
	// It has a goroutine of its own, and its context ends when the client has gone.
	OnConnect func(ctx context.Context, roots []string)
}

// Config is the part of the user's settings that concerns the server.
type Config struct {
	// Tools are those that are on. No other is listed or callable.
	Tools []tools.Tool
	// CallTimeout is the time in which a call is answered; zero means 30 s.
	CallTimeout time.Duration
	// Profile is that of the tools. It chooses the instructions.
	Profile string
	// Format is the response format.
	Format string
	// HistorySize is how many calls are remembered.
	HistorySize int
	// ReadOnly refuses the tools that write or run code. They stay listed, so that an agent hears why.
	ReadOnly bool
}

// Server answers MCP requests. It has no goroutines of its own, and outlives
// its listeners. It is safe for concurrent use.
type Server struct {
	options Options
	mcp     *mcp.Server
	limiter *callLimiter
	ended   endedSessions
	history history

	mu     sync.Mutex // guards the fields below, and keeps the SDK's tool list in step with them
	config Config
	listed listing
}

// New returns a server that has no tools until it is configured.
func New(options Options) *Server {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	if options.OnActivity == nil {
		options.OnActivity = func(int) {}
	}
	if options.OnHistory == nil {
		options.OnHistory = func() {}
	}
	if options.OnCall == nil {
		options.OnCall = func(Call) {}
	}
	s := &Server{options: options, limiter: newCallLimiter(options.OnActivity), listed: listing{instructions: instructions}}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "sextant", Title: "Sextant", Version: options.Version}, &mcp.ServerOptions{
		Capabilities:            &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
		RootsListChangedHandler: forgetRoots,
	})
	s.mcp.AddReceivingMiddleware(toolsOnly, s.instruct, s.announce, s.recordUnknown)
	return s
}

// Configure applies the settings to later calls. Clients are notified if the
// list of tools has changed, and only then.
func (s *Server) Configure(config Config) {
	config.Tools = slices.Clone(config.Tools)
	if config.CallTimeout <= 0 {
		config.CallTimeout = defaultCallTimeout
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config = config
	s.history.resize(config.HistorySize)
	s.offer(config.listing(), s.callTool)
}

// A listing is what a client is told of the server.
type listing struct {
	tools        []*mcp.Tool
	instructions string
}

func (c Config) listing() listing {
	l := listing{instructions: instructions}
	if c.Profile == tools.Eclipse {
		l.instructions = eclipseInstructions
	}
	for _, tool := range c.Tools {
		l.tools = append(l.tools, describe(tool))
	}
	return l
}

// offer touches only the tools that differ, since each touch notifies the clients. The caller holds mu.
func (s *Server) offer(next listing, handler mcp.ToolHandler) {
	for _, old := range s.listed.tools {
		if !slices.ContainsFunc(next.tools, func(tool *mcp.Tool) bool { return tool.Name == old.Name }) {
			s.mcp.RemoveTools(old.Name)
		}
	}
	for _, tool := range next.tools {
		if !slices.ContainsFunc(s.listed.tools, func(old *mcp.Tool) bool {
			return old.Name == tool.Name && reflect.DeepEqual(old, tool)
		}) {
			s.mcp.AddTool(tool, handler)
		}
	}
	s.listed = next
}

func (s *Server) settings() Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config
}

func (c Config) tool(name string) (tools.Tool, bool) {
	for _, tool := range c.Tools {
		if tool.Name == name {
			return tool, true
		}
	}
	return tools.Tool{}, false
}

func describe(tool tools.Tool) *mcp.Tool {
	return &mcp.Tool{
		Name:        tool.Name,
		Title:       tool.Title,
		Description: tool.Description,
		InputSchema: tool.InputSchema(),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    tool.Annotations.ReadOnly,
			DestructiveHint: new(tool.Annotations.Destructive),
			IdempotentHint:  tool.Annotations.Idempotent,
			OpenWorldHint:   new(tool.Annotations.OpenWorld),
		},
	}
}

// servedMethods are all that a client may send. The SDK would answer more, such
// as resources/list with an empty list.
var servedMethods = []string{
	"initialize", "server/discover", "ping", "subscriptions/listen", "tools/list", "tools/call",
	"notifications/initialized", "notifications/cancelled", "notifications/progress", "notifications/roots/list_changed",
}

func methodNotFound(method string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "method not found: " + method + " (Sextant serves only tools)"}
}

// instruct adds the instructions of the moment, which the SDK takes only once.
func (s *Server) instruct(next mcp.MethodHandler) mcp.MethodHandler {
	current := func() string {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.listed.instructions
	}
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil {
			return result, err
		}
		switch greeting := result.(type) {
		case *mcp.InitializeResult:
			greeting.Instructions = current()
		case *mcp.DiscoverResult:
			greeting.Instructions = current()
		}
		return result, nil
	}
}

func toolsOnly(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if !slices.Contains(servedMethods, method) {
			return nil, methodNotFound(method)
		}
		return next(ctx, method, request)
	}
}

package app

import (
	"context"

	"sextant/app/logs"
	"sextant/server"
)

// Relay serves a client on pipes through the running server, and through the next one after that.
func Relay(ctx context.Context, options Options, pipes server.Pipes) error {
	// Invalid settings fall back to the defaults, and the server reports the error.
	settings, _, _ := options.Folders.Settings().Load()
	return server.Relay(ctx, pipes, server.RelayOptions{
		Version: Version, Offline: options.serverConfig(settings), Format: options.Overrides.Format,
		Find: func() server.Address {
			endpoint, _ := options.Folders.Current().Endpoint().Read() // It is zero unless a server is up.
			return server.Address{URL: endpoint.URL, Token: endpoint.Token, PID: endpoint.PID}
		},
	})
}

// ServePipes serves a client on pipes with engines of this process. It takes no lock, opens no port and needs no token.
func ServePipes(ctx context.Context, options Options, pipes server.Pipes) error {
	c := newController(options, "", logs.Commands)
	defer c.Close()
	c.server = server.New(server.Options{
		Version: Version, Workspace: c.workspace, Log: c.log.Logger, OnActivity: c.noteActivity, OnConnect: c.workspace.Anticipate,
	})
	defer options.Folders.Settings().Watch(c.reloadEdited)()
	c.Reload()
	if _, err := c.usableSettings(); err != nil {
		return err
	}
	for _, root := range options.Overrides.Projects {
		c.Warm(root)
	}
	return c.server.ServePipes(ctx, pipes)
}

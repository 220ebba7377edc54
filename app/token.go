package app

import (
	"cmp"
	"context"
	"time"

	"sextant/discovery/clients"
	"sextant/server/token"
	"sextant/tools"
)

// keyringPatience is how long a command or a click waits for the keyring.
const keyringPatience = 10 * time.Second

// Token returns the bearer token, making it on first use.
func (c *Controller) Token(ctx context.Context) (string, error) {
	if known := c.knownToken(); known != "" {
		return known, nil
	}
	ctx, cancel := context.WithTimeout(ctx, keyringPatience)
	defer cancel()
	loaded, err := c.tokens.Load(ctx, nil)
	if err != nil {
		return "", err
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	// A token that arrived meanwhile may be a newer one.
	if c.knownToken() == "" {
		c.adopt(loaded)
	}
	return c.knownToken(), nil
}

func (c *Controller) knownToken() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.token
}

// Regenerate replaces the token; the old one is refused from then on. The new
// one is kept in place, or with [token.Nowhere] where the old one was.
func (c *Controller) Regenerate(ctx context.Context, place token.Place) error {
	ctx, cancel := context.WithTimeout(ctx, keyringPatience)
	defer cancel()
	c.regenerating.Lock()
	defer c.regenerating.Unlock()
	fresh, err := c.tokens.Regenerate(ctx, place)
	if err != nil {
		return err
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	c.log.Info("the token was regenerated", "place", c.tokens.Place())
	c.adopt(fresh)
	return nil
}

// serverName returns what agents are to call the server. Permission lists that were written for the Eclipse MCP Server spell it eclipse.
func (c *Controller) serverName(chosen string) (string, error) {
	settings, err := c.usableSettings()
	if c.profile(settings) == tools.Eclipse {
		chosen = cmp.Or(chosen, tools.Eclipse)
	}
	chosen = cmp.Or(chosen, clients.DefaultName)
	return chosen, cmp.Or(clients.CheckName(chosen), err)
}

// ClaudeCommand returns the line that registers the server with Claude Code
// under a name, or with none under the profile's. It holds the token.
func (c *Controller) ClaudeCommand(ctx context.Context, name string) (string, error) {
	name, err := c.serverName(name)
	if err != nil {
		return "", err
	}
	token, err := c.Token(ctx)
	if err != nil {
		return "", err
	}
	return clients.ClaudeCommand(clients.Connection{Name: name, URL: c.State().Server.URL, Token: token})
}

package app

import (
	"context"
	"time"

	"sextant/internal/fault"
	"sextant/server/token"
)

// keyringTimeout is how long a command or a click waits for the keyring.
const keyringTimeout = 10 * time.Second

// Token returns the bearer token, making it on first use.
func (c *Controller) Token(ctx context.Context) (string, error) {
	if known := c.knownToken(); known != "" {
		return known, nil
	}
	ctx, cancel := context.WithTimeout(ctx, keyringTimeout)
	defer cancel()
	c.tokens.PromptAgain()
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
	storing, cancel := context.WithTimeout(ctx, keyringTimeout)
	defer cancel()
	c.regenerating.Lock()
	defer c.regenerating.Unlock()
	fresh, err := c.tokens.Regenerate(storing, place)
	if err != nil {
		return err
	}
	c.changing.Lock()
	c.log.Info("the token was regenerated", "place", c.tokens.Place())
	c.adopt(fresh)
	c.changing.Unlock()
	if err := c.updateAgents(ctx); err != nil {
		problem := fault.From(err)
		return fault.New(problem.Code, "the token is new, but %s", problem.Message).WithHint("%s", problem.Hint)
	}
	return nil
}

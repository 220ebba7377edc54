package app

import (
	"context"
	"os"

	"sextant/discovery"
	"sextant/internal/fault"
)

// reconcile brings the server in line with the settings and the token. Every
// change ends here. The caller holds changing.
func (c *Controller) reconcile() {
	if c.instance == nil || c.life.Err() != nil {
		return
	}
	settings, err := c.usableSettings()
	c.mu.Lock()
	wanted, token := c.wanted(), c.token
	c.mu.Unlock()
	port := settings.Port
	if c.options.Overrides.Port != nil {
		port = *c.options.Overrides.Port
	}
	var portProblem *fault.Error
	defer func() { c.setPortProblem(portProblem) }()
	switch {
	case err != nil:
		c.fail(err)
	case !wanted:
		c.turnOff()
	case token == "":
		c.fetchToken()
	case c.listener == nil:
		c.stopListening()
		c.listen(port, token)
	case port != c.askedPort:
		if err := checkPort(port); err != nil {
			portProblem = fault.From(err)
			return
		}
		c.stopListening()
		c.listen(port, token)
	}
}

func (c *Controller) setPortProblem(problem *fault.Error) {
	defer c.publish()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.PortProblem = problem
}

// Unlock has the desktop ask for the keyring's password again, and tries the keyring at once.
func (c *Controller) Unlock() {
	c.tokens.PromptAgain()
	c.changing.Lock()
	defer c.changing.Unlock()
	if c.listener == nil {
		c.stopListening()
		c.reconcile()
	}
}

// wanted reports whether the server should be up. The caller holds mu.
func (c *Controller) wanted() bool {
	return c.mode == Serve || c.settings.Enabled && !c.disabledUnsaved
}

func (c *Controller) turnOff() {
	c.stopListening()
	if c.setPhase(Off, 0, nil) {
		c.log.Info("the server is off")
		c.workspace.StopEngines()
	}
}

func (c *Controller) listen(port int, token string) {
	listener, err := c.server.Listen(port, token)
	if fault.Is(err, fault.Busy) {
		if held := heldPort(port); held != nil {
			err = held.WithHint("%s", fault.From(err).Hint)
		}
	}
	if err != nil {
		c.fail(err)
		return
	}
	c.listener, c.askedPort = listener, port
	if c.publishEndpoint(token) {
		c.log.Info("listening", "url", listener.URL())
		c.setPhase(Listening, listener.Port(), nil)
		c.background.Go(func() {
			c.regenerating.Lock()
			defer c.regenerating.Unlock()
			_ = c.updateAgents(c.life) // It shows in the state.
		})
	}
}

// publishEndpoint takes the server down if it fails: readers of the file would
// otherwise be left with no token, or with one that is refused.
func (c *Controller) publishEndpoint(token string) bool {
	file := c.options.Folders.Endpoint()
	err := file.Publish(discovery.Endpoint{URL: c.listener.URL(), Token: token, PID: os.Getpid(), Version: Version})
	if err != nil {
		c.stopListening()
		c.fail(fault.New(fault.Internal, "the discovery file cannot be written: %v", err).
			WithHint("Check that you can write %s and that its disk has free space.", file))
	}
	return err == nil
}

// stopListening also ends a wait for the token. The caller holds changing.
func (c *Controller) stopListening() {
	if c.stopFetching != nil {
		c.stopFetching()
		c.stopFetching = nil
	}
	if c.listener != nil {
		c.withdrawEndpoint()
		_ = c.listener.Close() // The port is free whatever it says.
		c.listener = nil
	}
}

func (c *Controller) withdrawEndpoint() {
	if err := c.options.Folders.Endpoint().Withdraw(); err != nil {
		c.log.Warn("the discovery file was not removed", "error", err)
	}
}

// fetchToken gets the token in the background, and then goes on to listen. The
// tray waits for the keyring for as long as it takes, as it must at login.
func (c *Controller) fetchToken() {
	if c.stopFetching != nil {
		return
	}
	fetching, stop := context.WithCancel(c.life)
	c.stopFetching = stop
	c.setPhase(Starting, 0, nil)
	// report applies only while this wait has not been cancelled.
	report := func(act func()) {
		c.changing.Lock()
		defer c.changing.Unlock()
		if fetching.Err() == nil {
			act()
		}
	}
	c.background.Go(func() {
		ctx := fetching
		if c.mode != Tray {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, keyringTimeout)
			defer cancel()
		}
		token, err := c.tokens.Load(ctx, func(reason error) {
			report(func() {
				if c.setPhase(Waiting, 0, fault.From(reason)) {
					c.log.Warn("waiting for the keyring", "reason", reason)
				}
			})
		})
		report(func() {
			c.stopListening()
			if err != nil {
				c.fail(err)
				return
			}
			c.adopt(token)
		})
	})
}

// adopt makes token the one that is served. The caller holds changing.
func (c *Controller) adopt(token string) {
	c.log.Hide(token)
	c.mu.Lock()
	c.token = token
	c.mu.Unlock()
	if c.listener == nil {
		c.reconcile()
	} else {
		c.listener.SetToken(token)
		c.publishEndpoint(token)
	}
	c.publish()
}

func (c *Controller) fail(err error) {
	if c.setPhase(Failed, 0, fault.From(err)) {
		c.log.Error("the server is down", "error", err)
	}
}

// setPhase reports whether anything changed.
func (c *Controller) setPhase(phase Phase, port int, problem *fault.Error) bool {
	defer c.publish()
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.status
	c.status.Phase = phase
	c.status.Port = port
	c.status.Problem = problem
	return before.Phase != phase || before.Summary() != c.status.Summary()
}

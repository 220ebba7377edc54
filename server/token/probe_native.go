//go:build darwin || windows

package token

import "context"

// probe has nothing to find out: the keyring is part of these systems.
func probe(context.Context) error { return nil }

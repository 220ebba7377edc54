//go:build !linux

package watch

import "errors"

// A notifier exists on Linux only: other systems need a descriptor for
// each file, or do not order events across folders.
type notifier struct{}

func newNotifier([]string) (*notifier, error) { return nil, errors.ErrUnsupported }

func (*notifier) addFile(string) bool            { return false }
func (*notifier) addFolder(string) error         { return errors.ErrUnsupported }
func (*notifier) remove(string)                  {}
func (*notifier) drain() (map[string]bool, bool) { return nil, false }
func (*notifier) close()                         {}

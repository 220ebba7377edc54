package golang

import (
	"errors"
	"testing"
)

func TestAFailedListingIsTriedAgainAndAGoodOneKept(t *testing.T) {
	tries := 0
	listing := onceOnSuccess(func() (int, error) {
		tries++
		if tries == 1 {
			return 0, errors.New("killed")
		}
		return tries, nil
	})
	if _, err := listing(); err == nil {
		t.Error("the failure was not passed on")
	}
	for range 2 {
		if got, err := listing(); got != 2 || err != nil {
			t.Errorf("got try %d and %v, want the second try", got, err)
		}
	}
}

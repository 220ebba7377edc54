package reporter

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
)

// gather sends each text on its own connection, with $ replaced by the secret, just before the listener closes.
func gather(t *testing.T, texts ...string) (tests []string, err error) {
	r, err := Open(func(e Event) { tests = append(tests, e.Test) })
	if err != nil {
		t.Fatal(err)
	}
	port, secret, _ := strings.Cut(strings.TrimPrefix(r.Variable(), "SEXTANT_RELAY="), ":")
	for _, sent := range texts {
		connection, err := net.Dial("tcp4", "127.0.0.1:"+port)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(connection, strings.ReplaceAll(sent, "$", secret))
		_ = connection.Close()
	}
	err = r.Close()
	slices.Sort(tests)
	return tests, err
}

func TestEveryWholeEventOfThoseWhoKnowTheSecretArrives(t *testing.T) {
	for range 50 {
		got, err := gather(
			t,
			"$\n{\"test\":\"a\"}\n{\"test\":\"é\"}\n{\"test\":\"cut",
			"guess\n{\"test\":\"stranger\"}\n",
			"$\r\n{\"test\":\"b\"}\r\n",
		)
		if !slices.Equal(got, []string{"a", "b", "é"}) || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	}
}

func TestAnEventThatIsTooLongIsNotLostInSilence(t *testing.T) {
	if _, err := gather(t, "$\n"+strings.Repeat("x", MaxEvent+1)); err == nil {
		t.Error("there was no error")
	}
}

package toon

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzAnyJSONIsEncoded(f *testing.F) {
	seeds := []string{
		`{"a":[{"b":1,"c":"x,\n"},{"b":2e3,"c":null}]}`, `[[],[{}],"- a"]`, `{"":{"":""}}`, `-0.0`, `[1e400]`, `{`,
	}
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		encoded, err := Encode(source, Options{})
		if json.Valid(source) && (err != nil || strings.ContainsAny(encoded, "\r\x00") || strings.Contains(encoded+"\n", " \n")) {
			t.Errorf("%q gave %q, %v", source, encoded, err)
		}
	})
}

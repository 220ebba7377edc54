package autostart

import (
	"encoding/xml"
	"slices"
	"testing"
)

var awkwardWords = []string{"--home", "My Projects/café #1", `a"b'c\d`, "$HOME `id` 100% %f", "<a> & b; ~"}

func TestLaunchAgentKeepsEachWord(t *testing.T) {
	var list struct {
		Strings   []string `xml:"dict>string"`
		Arguments []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal([]byte(launchAgent("dev.sextant.x", awkwardWords)), &list); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(list.Arguments, awkwardWords) || list.Strings[0] != "dev.sextant.x" {
		t.Errorf("got %q", list)
	}
}

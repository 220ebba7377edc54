package watchman

import (
	"encoding/json"
	"testing"
)

func TestAReplyIsIncompleteAfterARestartOrARecrawl(t *testing.T) {
	const recrawled = "Recrawled this watch 1 time, most recently because:\n/p: kFSEventStreamEventFlagUserDropped"
	for _, c := range []struct {
		reply    queryReply
		since    Mark
		complete bool
	}{
		{queryReply{Files: []string{"a.go"}}, Mark{}, true},
		{queryReply{Fresh: true}, Mark{}, false},
		{queryReply{Warning: recrawled}, Mark{}, false},
		{queryReply{Warning: recrawled}, Mark{warning: recrawled}, true}, // A warning stays until the watch ends.
		{queryReply{Files: []string{"caf\ufffd.go"}}, Mark{}, false},
	} {
		if got := c.reply.changes("/p", c.since); got.Complete != c.complete || got.Mark.warning != c.reply.Warning {
			t.Errorf("%+v since %+v gave %+v", c.reply, c.since, got)
		}
	}
}

func TestAQueryIsSynchronisedAndWaitsForQuietOnFSEvents(t *testing.T) {
	for watcher, settles := range map[string]bool{"inotify": false, "win32": false, "fsevents": true, "kqueue+fsevents": true} {
		spec := query(watcher, noClock, syncTimeout)
		if spec["sync_timeout"] != int64(5000) || (spec["settle_period"] != nil) != settles ||
			(spec["settle_timeout"] != nil) != settles {
			sent, _ := json.Marshal(spec)
			t.Errorf("the query of %s is %s", watcher, sent)
		}
	}
}

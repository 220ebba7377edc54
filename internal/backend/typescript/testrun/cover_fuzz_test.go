package testrun

import (
	"encoding/json"
	"testing"
)

func FuzzIstanbulReport(f *testing.F) {
	f.Add(`{"statementMap":{"0":{"start":{"line":2}}},"s":{"0":1},` +
		`"branchMap":{"0":{"loc":{"start":{"line":3}}}},"b":{"0":[0,2,-1]}}`)
	f.Fuzz(func(t *testing.T, report string) {
		var file istanbulFile
		_ = json.Unmarshal([]byte(report), &file) // What it has read must still be safe.
		for number, line := range file.lines() {
			if line.Taken > line.Branches || !line.Hit && (!line.Missed || line.Taken > 0) {
				t.Errorf("line %d is %+v", number, line)
			}
		}
	})
}

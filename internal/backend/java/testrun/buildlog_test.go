package testrun

import (
	"path/filepath"
	"testing"
)

func TestMavensPathsAreNative(t *testing.T) {
	for line, want := range map[string]string{
		"[ERROR] /C:/Users/Jane Doe/app/src/A.java:[48,17] cannot find symbol": "C:/Users/Jane Doe/app/src/A.java",
		"[WARNING] /d:/app/A.java:[48,17] deprecated":                          "D:/app/A.java",
		"[ERROR] /home/jane/A.java:[48,17] cannot find symbol":                 "/home/jane/A.java",
	} {
		var log buildLog
		log.parseLine(line)
		if len(log.problems) != 1 || filepath.ToSlash(log.problems[0].Path) != want || log.problems[0].At.Line != 48 {
			t.Errorf("%s gave %+v", line, log.problems)
		}
	}
}

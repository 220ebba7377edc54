package proc

import (
	"strings"
	"testing"
)

const npm = `C:\Program Files\nodejs\npm.cmd`

func TestABatchFilesArgumentsStayText(t *testing.T) {
	for arg, want := range map[string]string{
		`install`:               `install`,
		`C:\x\pyright@1.1`:      `C:\x\pyright@1.1`,
		``:                      `""`,
		`C:\Users\Jane Doe\app`: `"C:\Users\Jane Doe\app"`,
		`C:\R&D\`:               `"C:\R&D\\"`,
		`C:\x\`:                 `"C:\x\\"`,
		`a|b^c<d>e(f)!g!`:       `"a|b^c<d>e(f)!g!"`,
		`-Dtest=A,B`:            `"-Dtest=A,B"`,
		`%PATH%`:                `"%%cd:~,%PATH%%cd:~,%"`,
		`say "a & b"`:           `"say ""a & b"""`,
		`a\"b`:                  `"a\\""b"`,
		`José`:                  `"José"`,
	} {
		got, err := batchCommandLine(npm, []string{arg, "last"})
		if want := `cmd.exe /d /e:on /v:off /s /c ""` + npm + `" ` + want + ` last"`; got != want || err != nil {
			t.Errorf("%s gave %s, %v; want %s", arg, got, err, want)
		}
	}
}

func TestWhatABatchFileCannotBeGivenIsRefused(t *testing.T) {
	for _, c := range []struct{ script, arg, reason string }{
		{npm, "secret\nb", "argument 1 has a line break"},
		{npm, "secret\r", "argument 1 has a line break"},
		{npm, strings.Repeat("secret", 1400), "cmd.exe takes 8191"},
		{`C:\100%\mvnw.cmd`, "test", "whose path has %"},
	} {
		_, err := batchCommandLine(c.script, []string{c.arg})
		if err == nil || !strings.Contains(err.Error(), c.reason) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s %.20q gave %v", c.script, c.arg, err)
		}
	}
}

func TestBatchFilesAreKnownByName(t *testing.T) {
	for path, want := range map[string]bool{npm: true, `C:\a\MVN.BAT`: true, `a.cmd .`: true, `C:\a.cmd\node.exe`: false} {
		if batchName.MatchString(path) != want {
			t.Errorf("%s is not %v", path, want)
		}
	}
}

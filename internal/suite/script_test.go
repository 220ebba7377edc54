package suite

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"sextant/internal/workspace"
)

func TestScripts(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		files, err := filepath.Glob(filepath.Join("testdata", s.name, "*.txtar"))
		if len(files) == 0 {
			t.Fatalf("there are no scripts: %v", err)
		}
		for _, file := range files {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
				if strings.HasSuffix(file, "-long.txtar") && rounds(1) == 1 {
					t.Skip("only `make test-long` runs it")
				}
				t.Parallel()
				runScript(t, s, file)
			})
		}
	})
}

// A script is one archive being run. The package's comment gives its language.
type script struct {
	*fixture
	archive *txtar.Archive
	config  workspace.Config
	// places are masked in outputs. They and the values are expanded in steps.
	places, values map[string]string
	kept           tree
	textClient     *mcp.ClientSession
}

func runScript(t *testing.T, language *testLanguage, file string) {
	s := &script{fixture: newFixture(t, "project", language.languages...), values: map[string]string{}}
	s.config.Projects = []string{s.root}
	s.places = map[string]string{"WORK": s.work, "HOME": os.Getenv("HOME"), "ENGINES": sharedEngines.Dir()}
	maps.Copy(s.places, language.places)
	var err error
	s.archive, err = txtar.ParseFile(file)
	s.check(err)
	s.extract(s.archive)

	lines := strings.Split(string(s.archive.Comment), "\n")
	var rewritten []string
	for next := 0; next < len(lines); {
		number, line := next+1, lines[next]
		rewritten, next = append(rewritten, line), next+1
		if isRemark(line) {
			continue
		}
		if !strings.HasPrefix(line, "$ ") {
			t.Fatalf("%s:%d: neither a step nor a remark: %s", file, number, line)
		}
		for next < len(lines) && !isRemark(lines[next]) && !strings.HasPrefix(lines[next], "$ ") {
			next++
		}
		want := lines[number:next]
		got := s.mask(s.step(s.split(line[2:])))
		if !slices.EqualFunc(want, got, fits) && !*update {
			t.Errorf("%s:%d: %s\ngot:\n%s\nwant:\n%s", file, number, line, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		for _, actual := range got {
			// A line with wildcards is kept for as long as it fits.
			if at := slices.IndexFunc(want, func(pattern string) bool { return fits(pattern, actual) }); at >= 0 {
				actual = want[at]
			}
			rewritten = append(rewritten, actual)
		}
	}
	if *update {
		s.archive.Comment = []byte(strings.Join(rewritten, "\n"))
		s.check(os.WriteFile(file, txtar.Format(s.archive), 0o600))
	}
}

func isRemark(line string) bool { return line == "" || strings.HasPrefix(line, "#") }

func fits(pattern, line string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\[\.\.\]`, ".*") + "$").MatchString(line)
}

var (
	quoted   = regexp.MustCompile(`'[^']*'|"(?:[^"\\]|\\.)*"`)
	word     = regexp.MustCompile(`\{.*\}|(?:` + quoted.String() + `|\S)+`)
	variable = regexp.MustCompile(`\$\w+`)
)

func (s *script) split(line string) []string {
	words := word.FindAllString(line, -1)
	for i, written := range words {
		if !strings.HasPrefix(written, "{") {
			written = quoted.ReplaceAllStringFunc(written, s.unquote)
		}
		words[i] = variable.ReplaceAllStringFunc(written, func(name string) string {
			for _, known := range []map[string]string{s.places, s.values} {
				if value, found := known[name[1:]]; found {
					return value
				}
			}
			return name // Such as the name of a nested class.
		})
	}
	return words
}

func (s *script) unquote(written string) string {
	if written[0] == '\'' {
		return written[1 : len(written)-1]
	}
	plain, err := strconv.Unquote(written)
	s.check(err)
	return plain
}

// mask returns the lines of an output with this machine's folders named, the
// innermost first.
func (s *script) mask(output string) []string {
	for _, name := range slices.SortedFunc(maps.Keys(s.places), func(a, b string) int { return len(s.places[b]) - len(s.places[a]) }) {
		output = strings.ReplaceAll(output, s.places[name], "$"+name)
	}
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
}

// step carries out one step and returns its output.
func (s *script) step(words []string) string {
	switch name, args := words[0], words[1:]; name {
	case "write":
		at := slices.IndexFunc(s.archive.Files, func(file txtar.File) bool { return file.Name == args[1] })
		if at < 0 {
			s.t.Fatalf("the archive has no text %s", args[1])
		}
		s.write(args[0], string(s.archive.Files[at].Data))
	case "replace":
		s.replace(args[0], args[1], args[2])
	case "sneak":
		s.sneak(args[0], args[1], args[2])
	case "encode":
		s.encode(args[0], args[1:])
	case "remove":
		_, err := os.Lstat(s.path(args[0]))
		s.check(err)
		s.check(os.RemoveAll(s.path(args[0])))
	case "rename":
		if strings.ContainsAny(args[0], "={") { // The tool of that name is meant.
			return s.callTool(name, args)
		}
		s.check(os.MkdirAll(filepath.Dir(s.path(args[1])), 0o750))
		s.check(os.Rename(s.path(args[0]), s.path(args[1])))
	case "cat":
		return s.cat(args)
	case "chmod":
		mode, err := strconv.ParseUint(args[1], 8, 32)
		s.check(err)
		s.check(os.Chmod(s.path(args[0]), os.FileMode(mode)))
	case "keep":
		s.kept = s.tree()
	case "unchanged":
		s.expectTree(s.kept, "since the step keep")
	case "link":
		s.check(os.Symlink(args[1], s.path(args[0])))
	case "run":
		return s.run(args[0], args[1:]...)
	case "git":
		return s.run(name, args...)
	case "commit":
		s.commit()
	case "projects":
		s.config.Projects = s.paths(args)
		s.workspace.Configure(s.config)
	case "trust":
		s.config.TrustedFolders = s.paths(args)
		s.workspace.Configure(s.config)
	case "roots":
		s.client = s.connect(args...)
	case "needs":
		if s.places[args[0]] == "" {
			s.t.Skipf("the rest needs %s, which this machine lacks", args[0])
		}
	case "stop":
		s.workspace.StopEngines()
	default:
		return s.callTool(name, args)
	}
	return ""
}

func (s *script) paths(names []string) []string {
	for i, name := range names {
		names[i] = s.path(name)
	}
	return names
}

func (s *script) encode(name string, forms []string) {
	content := s.read(name)
	for _, form := range forms {
		switch form {
		case "crlf":
			content = strings.ReplaceAll(content, "\n", "\r\n")
		case "bom":
			content = "\uFEFF" + content
		case "utf16":
			var err error
			content, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
			s.check(err)
		case "latin1":
			var err error
			content, err = charmap.ISO8859_1.NewEncoder().String(content)
			s.check(err)
		default:
			s.t.Fatalf("there is no form %q", form)
		}
	}
	s.write(name, content)
}

var (
	firstPath = regexp.MustCompile(`"path": ?"([^"]*)"`)
	runID     = regexp.MustCompile(`"runId": ?"(\w+)"`)
	masks     = []struct {
		pattern *regexp.Regexp
		with    string
	}{
		{runID, `"runId":"$$runId"`},
		{regexp.MustCompile(`"(elapsedSeconds|threadId)": ?[\d.]+`), `"$1":0`},
		{regexp.MustCompile(`"base": ?"\w{12}"`), `"base":"$$base"`},
		{regexp.MustCompile(`0x[0-9a-f]{5,}`), "0x…"},
	}
)

func (s *script) callTool(tool string, args []string) string {
	var shown []string
	if at := slices.Index(args, "|"); at >= 0 {
		args, shown = args[:at], args[at+1:]
	}
	given := arguments{}
	for _, pair := range args {
		if strings.HasPrefix(pair, "{") {
			s.check(json.Unmarshal([]byte(pair), &given))
		} else {
			key, value, _ := strings.Cut(pair, "=")
			given[key] = value
		}
	}
	if slices.Equal(shown, []string{"text"}) {
		return s.callInText(tool, given)
	}
	a := s.callChecked(tool, given)
	if path := firstPath.FindStringSubmatch(a.text); path != nil {
		s.values["path"] = path[1]
	}
	// These differ from run to run.
	for name, value := range map[string]string{"mark": a.Mark, "nextCursor": a.NextCursor, "undoId": a.UndoID} {
		if value != "" {
			s.values[name], a.text = value, strings.ReplaceAll(a.text, value, "$"+name)
		}
	}
	if id := runID.FindStringSubmatch(a.text); id != nil {
		s.values["runId"] = id[1]
	}
	for _, mask := range masks {
		a.text = mask.pattern.ReplaceAllString(a.text, mask.with)
	}
	if id := s.values["runId"]; id != "" {
		a.text = strings.ReplaceAll(a.text, id, "$runId")
	}
	if a.Error != nil {
		shown = nil
	}
	return s.show(a.text, shown)
}

var varyingFact = regexp.MustCompile(`\b(mark|nextCursor|undoId|runId|base|elapsedSeconds)=(\S+)`)

// callInText asks for the format in the URL, as a client whose root is the project's.
func (s *script) callInText(tool string, given arguments) string {
	if s.textClient == nil {
		s.textClient = s.connectTo(s.url+"?format=text", ".")
	}
	return barred(varyingFact.ReplaceAllStringFunc(s.textOf(s.textClient, tool, given), func(fact string) string {
		name, value, _ := strings.Cut(fact, "=")
		s.values[name] = value
		return name + "=$" + name
	}))
}

package testrun

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sextant/internal/lang"
	"sextant/internal/text"
)

var (
	importsNodeTest = regexp.MustCompile(`(?m)^[^/*\n]*(?:from\s*|require\(|import\()["']node:test["']`)
	// valuedNodeOption matches the options of node whose value may be the next word.
	valuedNodeOption = regexp.MustCompile(
		`^(?:-[rC]|--(?:import|require|(?:experimental-)?loader|env-file|conditions|` +
			`test-(?:reporter.*|concurrency|timeout|shard|\w+-pattern|coverage-.*)))$`,
	)
	// replacedNodeOption matches those that would take the reporting or the process from us.
	replacedNodeOption = regexp.MustCompile(`^--(?:test$|watch|inspect|test-reporter|test-coverage|experimental-test-coverage)`)
)

func isForNodeTest(file string) bool {
	document, err := text.ReadFile(file, "")
	return err == nil && importsNodeTest.MatchString(document.Text)
}

// takeNodeWords sorts the words that follow node in a script into its options and the files that it names.
func (r *runner) takeNodeWords(words []string) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if valuedNodeOption.MatchString(word) && i+1 < len(words) {
			i++
			word = strings.NewReplacer("-r=", "--require=", "-C=", "--conditions=").Replace(word+"=") + words[i]
		}
		if !strings.HasPrefix(word, "-") {
			r.specs = append(r.specs, word)
		} else if !replacedNodeOption.MatchString(word) {
			r.args = append(r.args, word)
		}
	}
}

func (r *testRun) nodeTestArgs(i invocation, scratch string) []string {
	options := []string{"--test", "--test-reporter=" + text.URI(filepath.Join(scratch, "node.cjs"))}
	if i.pattern != "" {
		// Node.js 20 matches no group's title with a test's. The reporter leaves out those of the same title elsewhere.
		options = append(options, "--test-name-pattern=^(?:"+strings.Join(i.titles, "|")+")$")
	}
	if r.Mode == lang.DebugMode {
		options = append(options, "--test-concurrency=1")
	}
	return slices.Concat(i.args, r.Template.Args, r.Args, options, i.nodeTestFiles())
}

// nodeTestFiles expands the script's patterns as its shell would, since Node.js 20 does not. Later ones take every
// name for a pattern, so the folder's own name, which may have brackets, is left out.
func (i invocation) nodeTestFiles() (files []string) {
	if !i.discover {
		for _, file := range i.files {
			files = append(files, "./"+filepath.ToSlash(text.Relative(i.dir, file)))
		}
		return files
	}
	for _, spec := range i.specs {
		matches, _ := doublestar.Glob(os.DirFS(i.dir), path.Clean(spec)) // Node.js gets one that is malformed.
		if matches == nil {
			matches = []string{spec}
		}
		files = append(files, matches...)
	}
	return files
}

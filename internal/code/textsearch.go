package code

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

const (
	// maxTextMatches bounds the memory of a search that matches nearly every line.
	maxTextMatches = 20_000
	// maxRegexBytes bounds the time to compile a regular expression, which cannot be cancelled.
	maxRegexBytes = 32 << 10
)

// The parts of a source to which a search can be confined.
const (
	InCode     = "code"
	InComments = "comments"
	InStrings  = "strings"
)

// TextSearch is a search of the files' text.
type TextSearch struct {
	FileFilter
	Query                string
	Regex, CaseSensitive bool
	// Context is where a match must begin: InCode, InComments or InStrings. Anything else means anywhere.
	Context      string
	ContextLines int
	// lenient searches the whole of a file whose comment and string syntax is unknown.
	lenient bool
}

// TextMatch is the first match on a line.
type TextMatch struct {
	Path string
	At   text.Position
	// Matched is the match itself, Text its line, and Context the lines around that.
	Matched, Text, Context string
}

// TextMatches is the answer of a search of text.
type TextMatches struct {
	FileCompleteness
	List []TextMatch
}

// Todos returns the comments that contain one of the tags. In a file whose comment syntax is unknown, a tag
// matches anywhere.
func Todos(ctx context.Context, project *workspace.Project, tags []string, filter FileFilter) (TextMatches, error) {
	var choices []string
	for _, tag := range tags {
		tag = strings.TrimSpace(tag)
		if tag == "" {
			return TextMatches{}, fault.New(fault.InvalidArgument, "a tag is empty").
				WithHint("Pass words such as TODO, or omit `tags`.")
		}
		choice := regexp.QuoteMeta(tag)
		if wordEdge.MatchString(tag[:1]) {
			choice = `\b` + choice
		}
		if wordEdge.MatchString(tag[len(tag)-1:]) {
			choice += `\b`
		}
		choices = append(choices, choice)
	}
	search := TextSearch{
		FileFilter:    filter,
		Query:         strings.Join(choices, "|"),
		Regex:         true,
		CaseSensitive: true,
		Context:       InComments,
		lenient:       true,
	}
	return searchFiles(ctx, project, search)
}

var wordEdge = regexp.MustCompile(`\w`)

// SearchText returns the lines that match, in the order of the files.
func SearchText(ctx context.Context, project *workspace.Project, search TextSearch) (TextMatches, error) {
	size := len(search.Query)
	if search.Regex && size > maxRegexBytes {
		return TextMatches{}, fault.New(fault.InvalidArgument,
			"query has %d bytes, and the limit for a regular expression is %d", size, maxRegexBytes).
			WithHint("Split it over several calls, or omit `regex` to search for literal text.")
	}
	return searchFiles(ctx, project, search)
}

func searchFiles(ctx context.Context, project *workspace.Project, search TextSearch) (answer TextMatches, err error) {
	matcher, err := newTextMatcher(project, search)
	if err != nil {
		return answer, err
	}
	files, err := listFiles(ctx, project, search.FileFilter, &answer.FileCompleteness)
	if err != nil {
		return answer, err
	}
	limited, cancel := reserveThirdOfDeadline(ctx)
	defer cancel()
	for batch := range slices.Chunk(files, 8*runtime.GOMAXPROCS(0)) {
		scans := make([]textScan, len(batch))
		var group safe.WaitGroup
		for i, f := range batch {
			group.Go(func() { scans[i] = matcher.scan(limited, f) })
		}
		group.Wait()
		for i, scan := range scans {
			if scan.stopped {
				answer.add(cutAt(batch[i].path, "ran out of time"))
				return answer, ctx.Err()
			}
			if scan.skipped != "" {
				answer.skip(scan.skipped, batch[i].path)
			}
			if scan.gapReason != "" {
				answer.add(lang.Gap{Path: batch[i].path, Reason: scan.gapReason, Local: true})
			}
			answer.List = append(answer.List, scan.matches...)
			if len(answer.List) > maxTextMatches {
				answer.List = answer.List[:maxTextMatches]
				answer.add(cutAt(batch[i].path, fmt.Sprintf("reached %d matches", maxTextMatches)))
				return answer, nil
			}
		}
	}
	return answer, nil
}

func cutAt(path, cause string) lang.Gap {
	return lang.Gap{Path: path, Reason: "the search " + cause + " at this file and stopped; narrow it with `paths`"}
}

type textMatcher struct {
	TextSearch
	project *workspace.Project
	pattern *cancellableRegexp
	// folded is the lower-case query, if a file must contain it to match.
	folded string
}

func newTextMatcher(project *workspace.Project, search TextSearch) (*textMatcher, error) {
	m := &textMatcher{TextSearch: search, project: project}
	expression := search.Query
	flags := "(?m)"
	if !search.Regex {
		expression = literalPattern(strings.ReplaceAll(expression, "\r\n", "\n"))
	}
	if !search.CaseSensitive {
		flags = "(?mi)"
		// A regular expression that ignores case is many times slower than this check.
		if !search.Regex && !strings.ContainsFunc(search.Query, func(r rune) bool { return r < ' ' || r > '~' }) {
			m.folded = strings.ToLower(search.Query)
		}
	}
	var err error
	m.pattern, err = compileCancellable(flags + expression)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%s", strings.Replace(err.Error(), flags, "", 1)).
			WithHint("The syntax is RE2, with no look-around or back-references. Omit `regex` to search for literal text.")
	}
	return m, nil
}

// literalPattern matches text in both composed (NFC) and decomposed (NFD) form.
func literalPattern(literal string) string {
	var pattern strings.Builder
	for _, r := range norm.NFC.String(literal) {
		composed := string(r)
		apart := norm.NFD.String(string(r))
		if composed != apart {
			pattern.WriteString("(?:" + composed + "|" + regexp.QuoteMeta(apart) + ")")
		} else {
			pattern.WriteString(regexp.QuoteMeta(composed))
		}
	}
	if !norm.NFC.IsNormalString(literal) {
		return pattern.String() + "|" + regexp.QuoteMeta(literal)
	}
	return pattern.String()
}

// A textScan is the result of searching one file.
type textScan struct {
	matches            []TextMatch
	skipped, gapReason string
	// stopped is set if the context ended before the whole file was searched.
	stopped bool
}

func (m *textMatcher) scan(ctx context.Context, f treeFile) textScan {
	if ctx.Err() != nil {
		return textScan{stopped: true}
	}
	if f.link {
		return textScan{skipped: skippedLink}
	}
	if text.BeginsAsBinary(f.path) {
		return textScan{skipped: skippedBinary}
	}
	document, err := text.ReadFile(f.path, "")
	if fault.Is(err, fault.NotFound) {
		return textScan{} // It has just been deleted.
	} else if err != nil {
		return textScan{gapReason: strings.ReplaceAll(fault.From(err).Message, f.path, "it")}
	}
	if m.folded != "" && !strings.Contains(strings.ToLower(document.Text), m.folded) {
		return textScan{}
	}
	document = withNewlines(document)
	found, err := m.pattern.findAll(ctx, document.Text)
	if err != nil {
		return textScan{stopped: true}
	}
	if found == nil {
		return textScan{}
	}
	scanGap := ""
	if slices.Contains([]string{InCode, InComments, InStrings}, m.Context) {
		language := m.project.LanguageOf(f.path)
		if language != nil && language.Grammar != nil {
			scanned := language.GrammarOf(f.path).Scan(document.Text)
			if scanned.Err != nil {
				scanGap = scanned.Err.Error()
			}
			found = slices.DeleteFunc(found, func(match []int) bool { return contextAt(scanned, match[0]) != m.Context })
		} else if !m.lenient {
			return textScan{gapReason: "it has matches, but Sextant cannot tell comments and strings from code in this kind of file"}
		}
	}
	return textScan{matches: m.lines(f.path, document, found), gapReason: scanGap}
}

// lines keeps the first match of each line.
func (m *textMatcher) lines(path string, document *text.Document, found [][]int) []TextMatch {
	var matches []TextMatch
	nextLine := 0
	for _, span := range found {
		if span[0] < nextLine || span[0] == len(document.Text) && (span[0] == 0 || document.Text[span[0]-1] == '\n') {
			continue
		}
		rest, _, _ := strings.Cut(document.Text[span[0]:], "\n")
		nextLine = span[0] + len(rest) + 1
		at := document.AtByte(span[0])
		// Copy the strings so that the file's text can be freed.
		match := TextMatch{
			Path:    path,
			At:      at,
			Matched: strings.Clone(text.Cut(document.Text[span[0]:span[1]], maxContextWidth)),
			Text:    document.Excerpt(at),
		}
		if m.ContextLines > 0 {
			match.Context = strings.Clone(linesAround(document, at.Line, m.ContextLines))
		}
		matches = append(matches, match)
		if len(matches) > maxTextMatches {
			break
		}
	}
	return matches
}

// withNewlines converts a document to LF line endings, which patterns expect. Positions are unchanged.
func withNewlines(document *text.Document) *text.Document {
	switch {
	case !strings.Contains(document.Text, "\r"):
		return document
	case strings.Contains(document.Text, "\n"):
		return text.NewDocument(strings.ReplaceAll(document.Text, "\r\n", "\n"))
	default:
		return text.NewDocument(strings.ReplaceAll(document.Text, "\r", "\n"))
	}
}

// contextAt counts JSX text as a string.
func contextAt(scanned *syntax.File, offset int) string {
	switch scanned.KindAt(offset) {
	case syntax.Code:
		return InCode
	case syntax.Comment:
		return InComments
	default:
		return InStrings
	}
}

package typescript

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// move takes the server's edits, and fixes the relative paths that it passes over: those
// of assets, of mocks, and of require in TypeScript.
func move(ctx context.Context, e *generic.Engine, plan *edit.Plan, from, to string) ([]lang.Gap, error) {
	files := []lsp.FileRename{{OldURI: text.URI(from), NewURI: text.URI(to)}}
	given, err := lsp.WillRenameFiles.Send(ctx, e, lsp.RenameFilesParams{Files: files})
	if err != nil {
		return nil, err
	}
	spans, err := e.SpansOf(plan, given)
	if err != nil {
		return nil, err
	}
	m := relocation{from, to}
	for _, path := range e.Sources() {
		code, err := e.ReadMasked(path)
		if err != nil {
			return nil, err
		}
		for _, span := range assetsOf(path, code) {
			if span.Text = m.respell(path, code.Text[span.Start:span.End]); span.Text != code.Text[span.Start:span.End] {
				spans[path] = append(spans[path], span)
			}
		}
		for _, found := range relativePath.FindAllStringSubmatchIndex(code.Text, -1) {
			span := edit.Span{Start: found[2], End: found[3]}
			isReference := strings.HasPrefix(code.Text[found[0]:], "///")
			if !isReference && (code.Masked[found[0]] != code.Text[found[0]] || code.Masked[span.Start] != '"') {
				continue // It is in a comment or a string.
			}
			old := code.Text[span.Start:span.End]
			span.Text = m.respell(path, old)
			at := slices.IndexFunc(spans[path], func(other edit.Span) bool { return other.Start <= span.End && span.Start <= other.End })
			if at < 0 && span.Text != old {
				spans[path] = append(spans[path], span)
			} else if at >= 0 && filepath.Ext(from) == filepath.Ext(to) && bare(spans[path][at].Text) == bare(span.Text) {
				spans[path][at].Text = span.Text // The server would give all of a file's imports the ending of its first.
			}
		}
	}
	return nil, plan.EditAll(spans)
}

// relativePath matches where a path is relative to its own file. The group is the path.
var relativePath = regexp.MustCompile(`(?:\b(?:from|import)\s*|\b(?:import|require|(?:require|import\.meta)\.resolve|new URL|` +
	`(?:jest|vi)\.(?:mock|unmock|doMock|doUnmock|requireActual|requireMock|importActual|importMock))\(\s*|` +
	`///\s*<reference\s+path=)["'](\.\.?/[^"'?#\\\n]*)`)

func bare(spelled string) string {
	return strings.TrimSuffix(extension.ReplaceAllString(spelled, ""), "/index")
}

type relocation struct{ from, to string }

func (m relocation) of(path string) string {
	if text.Within(m.from, path) {
		return m.to + path[len(m.from):]
	}
	return path
}

// respell returns the path by which a file reaches the same target after the move, in the same manner.
func (m relocation) respell(importer, spelled string) string {
	written := filepath.Join(filepath.Dir(importer), spelled)
	target := fileFor(written)
	if target == "" || m.of(target) == target && m.of(importer) == importer {
		return spelled
	}
	next := m.of(written)
	if target == m.from && target != written {
		next = extension.ReplaceAllString(m.to, "") + extension.FindString(written)
		if filepath.Dir(target) == written && filepath.Base(next) == "index" {
			next = filepath.Dir(next)
		}
	}
	relative, err := filepath.Rel(filepath.Dir(m.of(importer)), next)
	if err != nil || filepath.Join(filepath.Dir(m.of(importer)), spelled) == next {
		return spelled
	}
	relative = filepath.ToSlash(relative)
	if relative != "." && relative != ".." && !strings.HasPrefix(relative, "../") {
		relative = "./" + relative
	}
	if strings.HasSuffix(spelled, "/") && next == m.of(written) {
		relative += "/"
	}
	return relative
}

// fileFor returns the file, or else the folder, that an import of a path leads to, or "".
func fileFor(written string) string {
	candidates := []string{written}
	for _, stem := range []string{extension.ReplaceAllString(written, ""), filepath.Join(written, "index")} {
		for _, suffix := range []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json"} {
			candidates = append(candidates, stem+suffix)
		}
	}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() {
			return candidate
		}
	}
	if text.Exists(written) {
		return written
	}
	return ""
}

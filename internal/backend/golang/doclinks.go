package golang

import (
	"context"
	"go/ast"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

var docLink = regexp.MustCompile(`(?:^|[\s(])\[\*?(?:([\w./]+)\.)?([\pL_][\pL\d_]*)\]`)

// A link is [qualifier.name] in a comment. at is the place of the name.
type link struct {
	qualifier, name string
	at              text.Position
}

func (s *parsedFile) linksIn(comment *ast.Comment) (links []link) {
	if !strings.Contains(comment.Text, "[") {
		return nil
	}
	for _, match := range docLink.FindAllStringSubmatchIndex(comment.Text, -1) {
		found := link{name: strings.Clone(comment.Text[match[4]:match[5]]), at: s.document.AtByte(int(comment.Pos()-s.base) + match[4])}
		if match[2] >= 0 {
			found.qualifier = strings.Clone(comment.Text[match[2]:match[3]])
		}
		links = append(links, found)
	}
	return links
}

// links returns the doc links to the symbol, which gopls resolves but does not list.
func (r *reader) links(ctx context.Context, symbol lang.Symbol) ([]lang.Reference, error) {
	var places []place
	holders := r.engine.index.Load().FilesContaining(symbol.Name)
	for _, f := range holders {
		for _, link := range f.links {
			if symbol.ID == "" || f.excludedReason != "" || link.name != symbol.Name || link.leadsElsewhere(f, symbol, holders) {
				continue
			}
			parsed, err := r.parse(f.path)
			if err != nil {
				return nil, err
			}
			places = append(places, place{parsed, link.at})
		}
	}
	places, err := r.engine.referringTo(ctx, symbol, places)
	references := make([]lang.Reference, len(places))
	for i, link := range places {
		references[i] = r.reference(link.file, link.at, symbol)
		references[i].Access = lang.Doc
	}
	return references, err
}

// leadsElsewhere rules out what it can of the links from other packages, since gopls checks a whole package
// for each that it is asked about.
func (l link) leadsElsewhere(from *file, symbol lang.Symbol, holders []*file) bool {
	dir := filepath.Dir(from.path)
	if dir == filepath.Dir(symbol.Path) {
		return false
	}
	if l.qualifier == "" {
		return symbol.Kind.IsMember()
	}
	return slices.ContainsFunc(holders, func(f *file) bool {
		return filepath.Dir(f.path) == dir && f.packageName == from.packageName && f.excludedReason == "" &&
			slices.ContainsFunc(f.declarations, func(own lang.Symbol) bool { return own.Handle == l.qualifier+"#"+l.name })
	})
}

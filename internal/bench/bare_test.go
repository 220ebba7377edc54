//go:build peers

package bench

import (
	"encoding/json"
	"fmt"

	"sextant/internal/lsp"
	"sextant/internal/text"
)

// bare asks a language server directly, which is the floor. It opens no file.
func (a *arena) bare(options lsp.Options, initialization any) contender {
	options.Process.Dir, options.Process.Env = a.root, a.env
	client := must(lsp.Start(options))
	a.Cleanup(client.Close)
	must(0, client.Initialize(a.Context(), []string{a.root}, lsp.Object{}, initialization))
	return contender{blind: true, references: func(s *symbol) (answer string, places []string) {
		var raw json.RawMessage
		var locations []lsp.Location
		at := lsp.PositionParams{
			DocumentParams: lsp.InFile(a.path(s.file)),
			Position:       lsp.Position{Line: s.line - 1, Character: s.column - 1},
		}
		if err := client.Call(a.Context(), string(lsp.References), lsp.ReferenceParams{PositionParams: at}, &raw); err != nil {
			return err.Error(), nil
		}
		_ = json.Unmarshal(raw, &locations) // No reply is no place.
		for _, location := range locations {
			path, _ := text.PathOf(location.URI)
			places = append(places, fmt.Sprint(text.Relative(a.root, path), ":", location.Range.Start.Line+1))
		}
		return string(raw), places
	}}
}

package typescript

import (
	"context"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
)

// Rename refuses an anonymous export, which is listed under a keyword.
func (e *engine) Rename(ctx context.Context, plan *edit.Plan, renamings []lang.Renaming) error {
	symbol := renamings[0].Symbols[0]
	if (symbol.Name == "default" || symbol.Name == "exports") && symbol.ID != "" && !symbol.Kind.IsMember() {
		return fault.New(fault.InvalidArgument, "%s is an anonymous export, and each importer chooses its name", symbol.ID).
			WithHint("No files were changed. Use replace_text to change an importer's name for it.")
	}
	return e.Engine.Rename(ctx, plan, renamings)
}

// respell keeps a shorthand whose key and variable are both the symbol. The server renames one and spells out the other.
func respell(reference generic.Use, symbol lang.Symbol, newName, given string) string {
	code := masked(reference)
	k, ok := keyAt(code, reference.Offset)
	isDeclaration := symbol.Path == reference.Path && symbol.At == reference.Code.AtByte(reference.Offset)
	if !ok || !k.isShorthand || symbol.ID == "" || isDeclaration || !isJavaScript(symbol.Path) {
		return given
	}
	if isExportedKey(code, k) {
		return newName
	}
	keepsKey := given == symbol.Name+": "+newName
	if k.kind == objectPattern && (keepsKey || isRequirePattern(code, k) && !symbol.Kind.IsMember()) {
		return newName
	}
	return given
}

package typescript

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// memberOfKey returns the project's member that a key of an object literal supplies, or else the symbol itself.
func (e *engine) memberOfKey(ctx context.Context, code generic.MaskedDocument, symbol lang.Symbol) (lang.Symbol, error) {
	k, ok := keyAt(code.Masked, code.ByteOffset(symbol.At))
	if !ok || k.kind != objectLiteral || !symbol.Kind.HoldsValue() {
		return symbol, nil
	}
	meant, err := e.Resolve(ctx, symbol.Path, symbol.At)
	for _, other := range meant {
		isElsewhere := other.Path != symbol.Path || other.At != symbol.At
		if isElsewhere && other.Kind.IsMember() && !other.Library && other.Name == symbol.Name {
			return other, nil
		}
	}
	return symbol, err
}

// keyGaps returns a gap if code may read a key of an object literal without naming it.
// isNamed is set if the key has a reference besides itself.
func keyGaps(code generic.MaskedDocument, symbol lang.Symbol, isNamed bool) []lang.Gap {
	k, ok := keyAt(code.Masked, code.ByteOffset(symbol.At))
	if !ok || k.kind != objectLiteral || k.isShorthand {
		return nil
	}
	table := variableOf(code.Masked, k.open)
	callee := calleeOf(code.Masked, k.open)
	var reason string
	switch {
	case table != "" && hasComputedIndex(code.Masked, table):
		reason = table + " is indexed by a computed key, which may be " + symbol.Name
	case callee != "" && !isNamed:
		reason = "the object is passed to " + callee + ", which may read " + symbol.Name + " by its name"
	default:
		return nil
	}
	return []lang.Gap{{Path: symbol.Path, Reason: reason, Implicit: true}}
}

var variableHead = regexp.MustCompile(`\b(?:const|let|var)\s+([\pL\w$]+)\s*(?::[^=;]*)?=$`)

// variableOf returns the variable that the literal at an offset initializes, or "".
func variableOf(masked string, open int) string {
	before := codeBefore(masked, open)
	head := variableHead.FindStringSubmatch(before[strings.LastIndexByte(before, '\n')+1:])
	if head == nil {
		return ""
	}
	return head[1]
}

func hasComputedIndex(masked, variable string) bool {
	return slices.ContainsFunc(text.WordOffsets(masked, variable), func(offset int) bool {
		index, isIndexed := strings.CutPrefix(strings.TrimPrefix(codeAfter(masked, offset), "?."), "[")
		return isIndexed && !strings.HasPrefix(strings.TrimLeft(index, `" `), "]")
	})
}

// calleeOf returns the function that gets the literal at an offset as an argument, or as a part of one, or "".
func calleeOf(masked string, open int) string {
	for open = syntax.Enclosing(masked, open); open >= 0; open = syntax.Enclosing(masked, open) {
		if masked[open] == '(' {
			return strings.TrimPrefix(lastPath(codeBefore(masked, open)), ".")
		}
		if masked[open] == '{' && kindOfBraces(masked, open) != objectLiteral {
			break
		}
	}
	return ""
}

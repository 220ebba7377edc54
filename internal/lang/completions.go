package lang

import (
	"cmp"
	"slices"
	"strings"

	"sextant/internal/lsp"
)

// completionKinds converts the protocol's CompletionItemKind.
var completionKinds = map[int]Kind{
	2: Method, 3: Function, 4: Constructor, 5: Field, 6: Variable, 7: Class, 8: Interface, 9: Package, 10: Field, 12: Constant,
	13: Enum, 14: "keyword", 15: "snippet", 17: "file", 19: "folder", 20: Constant, 21: Constant, 22: Struct, 25: Type,
}

// CompletionsOf converts a language server's reply for a file, and puts the likeliest first.
func CompletionsOf(reply lsp.Completions, path string) ([]Completion, []Gap) {
	slices.SortStableFunc(reply.Items, func(a, b lsp.CompletionItem) int {
		return cmp.Or(strings.Compare(cmp.Or(a.SortText, a.Label), cmp.Or(b.SortText, b.Label)), strings.Compare(a.Label, b.Label))
	})
	completions := make([]Completion, len(reply.Items))
	for i, item := range reply.Items {
		completions[i] = Completion{Label: strings.TrimSpace(item.Label), Kind: string(cmp.Or(completionKinds[item.Kind], "text")), Detail: item.Detail}
	}
	if reply.IsIncomplete {
		return completions, []Gap{{Path: path, Reason: "the engine may offer more once more of the name is written", Local: true}}
	}
	return completions, nil
}

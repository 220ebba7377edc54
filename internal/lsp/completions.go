package lsp

import (
	"cmp"
	"slices"
	"strings"

	"sextant/internal/lang"
)

// completionKinds converts the protocol's CompletionItemKind.
var completionKinds = map[int]lang.Kind{
	2:  lang.Method,
	3:  lang.Function,
	4:  lang.Constructor,
	5:  lang.Field,
	6:  lang.Variable,
	7:  lang.Class,
	8:  lang.Interface,
	9:  lang.Package,
	10: lang.Field,
	12: lang.Constant,
	13: lang.Enum,
	14: "keyword",
	15: "snippet",
	17: "file",
	19: "folder",
	20: lang.Constant,
	21: lang.Constant,
	22: lang.Struct,
	25: lang.Type,
}

// CompletionsOf converts a language server's reply for a file, and puts the likeliest first.
func CompletionsOf(reply Completions, path string) ([]lang.Completion, []lang.Gap) {
	slices.SortStableFunc(reply.Items, func(a, b CompletionItem) int {
		return cmp.Or(strings.Compare(cmp.Or(a.SortText, a.Label), cmp.Or(b.SortText, b.Label)), strings.Compare(a.Label, b.Label))
	})
	completions := make([]lang.Completion, len(reply.Items))
	for i, item := range reply.Items {
		completions[i] = lang.Completion{
			Label:  strings.TrimSpace(item.Label),
			Kind:   string(cmp.Or(completionKinds[item.Kind], "text")),
			Detail: item.Detail,
		}
	}
	if reply.IsIncomplete {
		return completions, []lang.Gap{{Path: path, Reason: "the list is incomplete; type more of the name to get more " +
			"completions", Local: true}}
	}
	return completions, nil
}

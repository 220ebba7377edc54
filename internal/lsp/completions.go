package lsp

import (
	"cmp"
	"slices"
	"strings"

	"sextant/internal/lang"
)

var completionKinds = map[CompletionKind]lang.Kind{
	CompletionMethod:        lang.Method,
	CompletionFunction:      lang.Function,
	CompletionConstructor:   lang.Constructor,
	CompletionField:         lang.Field,
	CompletionVariable:      lang.Variable,
	CompletionClass:         lang.Class,
	CompletionInterface:     lang.Interface,
	CompletionModule:        lang.Package,
	CompletionProperty:      lang.Field,
	CompletionValue:         lang.Constant,
	CompletionEnum:          lang.Enum,
	CompletionKeyword:       "keyword",
	CompletionSnippet:       "snippet",
	CompletionFile:          "file",
	CompletionFolder:        "folder",
	CompletionEnumMember:    lang.Constant,
	CompletionConstant:      lang.Constant,
	CompletionStruct:        lang.Struct,
	CompletionTypeParameter: lang.Type,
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
		const reason = "the list is incomplete; type more of the name to get more completions"
		return completions, []lang.Gap{{Path: path, Reason: reason, Local: true}}
	}
	return completions, nil
}

package python

// # Why pyright
//
// basedpyright differs only where a project sets no checking mode, and its strict default then buries an agent's
// own mistake: 102 errors and 982 warnings in Flask's src, against pyright's 7 and 2.
//
// # Workarounds for pyright
//
//   - Its search omits names bound by "import … as", and hidden folders. Package generic resolves the other
//     occurrences.
//   - It has no type hierarchy. Package generic reads class headers.
//   - It only logs a settings file that it cannot parse. We parse those files too.
//   - It knows nothing of fixtures, of keywords that end in **kwargs, or of names in strings. bind resolves those that
//     are certain, and mayLink reports the others as possible uses. Both work on the scopes and expressions that
//     parseSource finds in the masked text.
//   - Without stubs, it takes a Django field's value for the field, and does not know a model's manager.
//   - It plans no moves. We read and rewrite the imports ourselves.
//
// In joined projects, adding or deleting a file in another folder restarts it.

package python

// # Workarounds for both engines
//
//   - They only log a settings file that they cannot parse. We parse those files too.
//   - They know little of fixtures, of keywords that end in **kwargs, or of names in strings. bind resolves those that
//     are certain, and mayLink reports the others as possible uses. Both work on the scopes and expressions that
//     parseSource finds in the masked text.
//   - Without stubs, they take a Django field's value for the field, and do not know a model's manager.
//   - Their searches omit names bound by "import … as". Package generic resolves the other occurrences.
//   - Hierarchies come from class headers, and moves from our own reading of the imports, so both give the same.
//
// In joined projects, adding or deleting a file in another folder restarts the engine.
//
// # Workarounds for ty
//
//   - It may never finish a file, and goes on after a cancellation until some file changes. See RequestBudget. For
//     that reason its search is not used: one such file would hold up every answer.
//   - It silently reports nothing for a file that its settings exclude, or that is outside its workspace.
//   - It caches the listings of folders, and must be told of a new one.
//   - Its definitions depend on where they are asked for, and that of an attribute starts at "self". See normalize.
//   - Its outline repeats names, and lacks the attributes that methods assign. See correctOutline.
//   - It resolves no attribute or keyword in unreachable code, or on the result of an unannotated function.
//     classesOf infers some.
//   - It writes a stub of the standard library to disk only when a reply names it. See extractTypeshed.
//
// # Workarounds for mypy
//
// Its daemon, and its cache too, miss an edit that keeps a file's size within a second. See writeShadowFiles.
// Its columns count bytes. After a character outside ASCII, those of mypy 2.5 are a little too low, and stay so.
//
// # Why not basedpyright
//
// It differs from pyright only where a project sets no checking mode, and its strict default then reports far more:
// 102 errors and 982 warnings in Flask's src, against pyright's 7 and 2.

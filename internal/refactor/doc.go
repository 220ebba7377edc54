// Package refactor inlines, moves and changes signatures in any language that describes its syntax with a [Dialect].
//
// Engines say where a symbol is used. The syntax trees are tree-sitter's, read through ast-grep. A back end gives each
// node a [Role], marks the names that declare, and provides a [Host] for imports and types. The rest is shared: scopes,
// the order of evaluation, parentheses and indentation.
//
// There are three outcomes. An edit that keeps the behaviour is planned. One that may change it is a conflict, which
// force overrides. One that cannot be written is unsupported. Type errors are left to the compile check.
//
// # Assumptions
//
// Reading a property, an operator, and looking up a method have no side effects, though the first two may read
// mutable state or fail. A name in capitals that is selected from a module or a class is a constant. Stack traces and
// reflection are not behaviour, and neither is the failure of a call on a null receiver.
//
// # Why not the engines' refactorings
//
// Go's calls are inlined by gopls. ty, pyright and the native TypeScript server have none of these refactorings. JDT's
// find their uses with a search that misses some, and its inlining of variables moves side effects.
package refactor

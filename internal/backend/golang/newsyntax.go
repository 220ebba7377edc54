package golang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"sextant/internal/lang"
)

// parseSource is parser.ParseFile, which also reads generic methods. Whether the module may have them is for gopls to say.
func parseSource(path, source string, mode parser.Mode) (*ast.File, error) {
	tree, err := parser.ParseFile(token.NewFileSet(), path, source, mode)
	if complaints, _ := errors.AsType[scanner.ErrorList](err); !slices.ContainsFunc(complaints, isAboutGenericMethod) {
		return tree, err
	}
	// Without AllErrors the parser gives up at the eleventh, and keeps one error for each line.
	tree, err = parser.ParseFile(token.NewFileSet(), path, source, mode|parser.AllErrors)
	restoreTypeParameters(tree, source)
	complaints, _ := errors.AsType[scanner.ErrorList](err)
	return tree, slices.DeleteFunc(complaints, isAboutGenericMethod).Err()
}

func isAboutGenericMethod(complaint *scanner.Error) bool {
	return complaint.Msg == "method must have no type parameters"
}

// restoreTypeParameters gives methods the type parameters that Go 1.26's parser drops.
// With its receiver blanked out a method is a function, whose parts have the same positions.
func restoreTypeParameters(tree *ast.File, source string) {
	blanked := []byte(source)
	methods := map[token.Pos]*ast.FuncDecl{}
	for _, declaration := range tree.Decls {
		if method, ok := declaration.(*ast.FuncDecl); ok && method.Recv != nil {
			methods[method.Name.Pos()] = method
			receiver := blanked[method.Recv.Pos()-tree.FileStart : method.Name.Pos()-tree.FileStart]
			copy(receiver, strings.Repeat(" ", len(receiver)))
		}
	}
	functions, _ := parser.ParseFile(token.NewFileSet(), "", blanked, plainly|parser.AllErrors) // Its errors are known.
	for _, declaration := range functions.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && methods[function.Name.Pos()] != nil {
			methods[function.Name.Pos()].Type.TypeParams = function.Type.TypeParams
		}
	}
}

// whyBroken returns the reason for the gap of a file that did not parse. A newer release's gofmt may accept it.
func (e *engine) whyBroken(parsed *parsedFile) string {
	r := e.toolchain.releaseOf(e.layout.moduleOf(parsed.path))
	if r.isAfter(ownRelease.name()) {
		if _, err := e.gofmt(parsed.path, parsed.document.Text); err == nil {
			return "the file uses syntax of " + r.title() + " that this Sextant reads only in part"
		}
	}
	return lang.SyntaxErrors
}

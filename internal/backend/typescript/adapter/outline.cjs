// Lists the declarations of a file in the form that the native server gives them, which the client corrects.
// The service's own navigation tree merges overloads and prototypes, and would need other corrections.
"use strict";
const { isComponent } = require("./components.cjs");
const { onlyScripts, scriptsOf } = require("./scripts.cjs");

/** @typedef {import("typescript").Node} Node */
/** @typedef {keyof typeof import("typescript").SyntaxKind} KindName */
/** @typedef {Node & {name?: Node, body?: Node, initializer?: Node}} Declaration */
/** @typedef {{name: string, kind: number, range: object, selectionRange: object, children: Entry[]}} Entry */

const variable = 13;
const property = 7;

/** The protocol's SymbolKind for each kind of declaration. */
const symbolKinds = Object.entries({
  3: "ModuleDeclaration",
  5: "ClassDeclaration ClassExpression TypeAliasDeclaration JSDocTypedefTag JSDocCallbackTag",
  6: "MethodDeclaration MethodSignature",
  7: "PropertyDeclaration PropertySignature PropertyAssignment ShorthandPropertyAssignment GetAccessor SetAccessor",
  9: "Constructor",
  10: "EnumDeclaration",
  11: "InterfaceDeclaration",
  12: "FunctionDeclaration FunctionExpression ArrowFunction",
  13: "VariableDeclaration BindingElement",
  22: "EnumMember",
}).flatMap(([kind, names]) => names.split(" ").map((name) => /** @type {[KindName, number]} */ ([name, Number(kind)])));

/**
 * @param {import("./workspace.cjs").TypeScript} ts
 * @param {string} path
 * @param {import("./files.cjs").Document} document
 */
function outline(ts, path, document) {
  const hasJSX = isComponent(path) && scriptsOf(document.text).some(({ lang }) => lang.endsWith("x"));
  const file = isComponent(path)
    ? ts.createSourceFile(hasJSX ? "a.tsx" : "a.ts", onlyScripts(document.text), ts.ScriptTarget.Latest, true)
    : ts.createSourceFile(path, document.text, ts.ScriptTarget.Latest, true);
  const kinds = new Map(symbolKinds.map(([name, kind]) => [ts.SyntaxKind[name], kind]));

  /** @type {(node: Node, name: Node | undefined, kind: number, children: Entry[]) => Entry} */
  function entry(node, name, kind, children) {
    const start = node.getStart();
    const range = document.rangeOf({ start, length: node.end - start });
    const selectionRange = document.rangeOf({ start: name?.getStart() ?? start, length: name?.getWidth() ?? 0 });
    const isWord = name && (ts.isIdentifier(name) || ts.isPrivateIdentifier(name));
    return { name: isWord ? name.text : (name?.getText() ?? "<anonymous>"), kind, range, selectionRange, children };
  }

  /** @type {(node: Node | undefined) => Entry[]} */
  function inside(node) {
    /** @type {Entry[]} */
    const entries = [];
    node?.forEachChild((child) => void entries.push(...visit(child)));
    return entries;
  }

  /** @type {(node: Node) => Entry[]} */
  function visit(node) {
    const comments = /** @type {{jsDoc?: import("typescript").JSDoc[]}} */ (node).jsDoc ?? [];
    const tags = comments.flatMap((comment) => comment.tags ?? []).filter((tag) => kinds.has(tag.kind));
    return [...tags.flatMap(declared), ...declared(node)];
  }

  /** @type {(node: Declaration) => Entry[]} */
  function declared(node) {
    const kind = kinds.get(node.kind);
    if (ts.isExportAssignment(node) && node.isExportEquals) {
      return [entry(node, undefined, variable, visit(node.expression))];
    }
    if (ts.isShorthandPropertyAssignment(node) && ts.isPropertyAccessExpression(node.parent.parent)) {
      return []; // It would pass for a second declaration of its variable.
    }
    if (kind === undefined || ts.isObjectBindingPattern(node.name ?? node) || ts.isArrayBindingPattern(node.name ?? node)) {
      return inside(kind === undefined ? node : node.name);
    }
    if (ts.isConstructorDeclaration(node)) {
      const keyword = node.getChildren().find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword);
      const fields = node.parameters.filter((parameter) => ts.isParameterPropertyDeclaration(parameter, node));
      return [entry(node, keyword, kind, inside(node.body)), ...fields.map((field) => entry(field, field.name, property, []))];
    }
    if (ts.isModuleDeclaration(node) || ts.isClassLike(node) || ts.isInterfaceDeclaration(node) || ts.isEnumDeclaration(node)) {
      return [entry(node, node.name, kind, inside(node))];
    }
    return [entry(node, node.name, kind, inside(node.body ?? node.initializer))];
  }

  return inside(file);
}

module.exports = { outline };

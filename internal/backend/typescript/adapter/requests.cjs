// Answers the protocol's requests from a project's language service.
"use strict";
const { isComponent, renameInComponent } = require("./components.cjs");
const { isWithin, pathOf, uriOf } = require("./files.cjs");
const { outline } = require("./outline.cjs");

/** @import * as lsp from "vscode-languageserver-protocol" */
/** @typedef {import("./workspace.cjs").Workspace} Workspace */
/** @typedef {import("./files.cjs").Document} Document */
/** @typedef {import("typescript").DocumentSpan} DocumentSpan */
/** @typedef {import("typescript").FileTextChanges} FileTextChanges */
/** @typedef {import("typescript").LanguageService} LanguageService */

const capabilities = Object.fromEntries(
  "codeAction completion definition diagnostic documentHighlight documentSymbol hover implementation references rename"
    .split(" ")
    .map((name) => [name + "Provider", true]),
);

/** The protocol's severities, by TypeScript's categories: warning, error, suggestion and message. */
const severities = [2, 1, 4, 3];
const generatedName = /^(__VLS_|__sveltets_|\$\$_)/;
const highlightKinds = { read: 2, write: 3 };

/** @type {Record<string, number>} The protocol's CompletionItemKind. The others are properties. */
const completionKinds = {
  method: 2, function: 3, "local function": 3, constructor: 4, property: 5, getter: 5, setter: 5,
  var: 6, let: 6, const: 6, "local var": 6, parameter: 6, alias: 6,
  class: 7, "local class": 7, type: 7, interface: 8, module: 9, "external module name": 9, enum: 13,
  keyword: 14, "primitive type": 14, script: 17, directory: 19, "enum member": 20, string: 21, "type parameter": 25,
};

/** @type {import("typescript").UserPreferences} */
const preferences = { includeCompletionsWithInsertText: true, providePrefixAndSuffixTextForRename: true };

/**
 * @param {Workspace} workspace
 * @param {string} path
 */
function documentAt(workspace, path) {
  const document = workspace.files.get(path);
  if (!document) {
    throw new Error(`${path} cannot be read`);
  }
  return document;
}

/**
 * Returns what a request is about, with its project up to date.
 * @param {Workspace} workspace
 * @param {{textDocument: {uri: string}, position?: import("./files.cjs").Position}} params
 */
function subject(workspace, { textDocument, position }) {
  const path = pathOf(textDocument.uri);
  const document = documentAt(workspace, path);
  const project = workspace.projectOf(path);
  project.program();
  return { path, document, project, service: project.service, offset: position ? document.offsetAt(position) : 0 };
}

/**
 * @param {Workspace} workspace
 * @param {readonly DocumentSpan[] | undefined} spans
 */
function locations(workspace, spans = []) {
  return spans.flatMap(({ fileName, textSpan }) => {
    const range = workspace.files.get(fileName)?.rangeOf(textSpan);
    return range ? [{ uri: uriOf(fileName), range }] : [];
  });
}

/**
 * Volar gives the start of a component for what is only in its generated code.
 * @param {DocumentSpan} span
 */
const isInSource = ({ fileName, textSpan }) => textSpan.length > 0 || !isComponent(fileName);

/**
 * @param {Document} document
 * @param {number} offset
 */
function wordAt({ text }, offset) {
  return /^[#\p{ID_Continue}$]*/u.exec(text.slice(offset, offset + 200))?.[0] ?? "";
}

/**
 * Searches from a name in each project that has a source with that name, in any of its spellings.
 * @template {DocumentSpan} T
 * @param {Workspace} workspace
 * @param {lsp.TextDocumentPositionParams} params
 * @param {(service: LanguageService, path: string, offset: number) => readonly T[] | undefined} find
 */
function search(workspace, params, find) {
  const { path, document, offset } = subject(workspace, params);
  const word = wordAt(document, offset);
  const spellings = [word, word.replace(/\B[A-Z]/g, "-$&").toLowerCase()];
  const mentions = (/** @type {string} */ file) => spellings.some((name) => documentAt(workspace, file).text.includes(name));
  /** @type {Map<string, T>} */
  const found = new Map();
  for (const project of workspace.projectsOf([path, ...(word ? workspace.files.sources().filter(mentions) : [])])) {
    for (const span of (project.has(path) && find(project.service, path, offset)) || []) {
      const key = `${span.fileName} ${span.textSpan.start}`;
      if (isInSource(span) && !found.has(key)) {
        found.set(key, span);
      }
    }
  }
  return [...found.values()];
}

/**
 * @param {Workspace} workspace
 * @param {readonly Pick<FileTextChanges, "fileName" | "textChanges">[]} files
 */
function workspaceEdit(workspace, files) {
  /** @type {Record<string, object[]>} */
  const changes = {};
  for (const { fileName, textChanges } of files) {
    const document = documentAt(workspace, fileName);
    const edits = textChanges.map(({ span, newText }) => ({ range: document.rangeOf(span), newText }));
    (changes[uriOf(fileName)] ??= []).push(...edits);
  }
  return { changes };
}

/**
 * @param {import("./workspace.cjs").TypeScript} ts
 * @param {Document | undefined} document
 * @param {import("typescript").Diagnostic} diagnostic
 */
function toDiagnostic(ts, document, { start = 0, length = 0, category, code, messageText }) {
  const message = ts.flattenDiagnosticMessageText(messageText, "\n");
  return { range: document?.rangeOf({ start, length }), severity: severities[category], code, source: "ts", message };
}

/**
 * @param {import("./workspace.cjs").TypeScript} ts
 * @param {Document} document
 */
const formatting = (ts, { text }) => ts.getDefaultFormatCodeSettings(text.includes("\r\n") ? "\r\n" : "\n");

/**
 * @template Params
 * @typedef {(workspace: Workspace, params: Params) => unknown} Handler
 */

/**
 * @type {Record<string, Handler<never>> & {
 *   "textDocument/documentSymbol": Handler<lsp.DocumentSymbolParams>,
 *   "textDocument/diagnostic": Handler<lsp.DocumentDiagnosticParams>,
 *   "textDocument/definition": Handler<lsp.DefinitionParams>,
 *   "textDocument/references": Handler<lsp.ReferenceParams>,
 *   "textDocument/implementation": Handler<lsp.ImplementationParams>,
 *   "textDocument/rename": Handler<lsp.RenameParams>,
 *   "textDocument/documentHighlight": Handler<lsp.DocumentHighlightParams>,
 *   "textDocument/hover": Handler<lsp.HoverParams>,
 *   "textDocument/completion": Handler<lsp.CompletionParams>,
 *   "textDocument/codeAction": Handler<lsp.CodeActionParams>,
 *   "workspace/willRenameFiles": Handler<lsp.RenameFilesParams>,
 *   "custom/projectInfo": Handler<{textDocument: lsp.TextDocumentIdentifier}>,
 * }}
 */
const requests = {
  "textDocument/documentSymbol"(workspace, { textDocument }) {
    const path = pathOf(textDocument.uri);
    return outline(workspace.compilerFor(path), path, documentAt(workspace, path));
  },

  "textDocument/diagnostic"(workspace, params) {
    const { path, document, project } = subject(workspace, params);
    return { kind: "full", items: project.diagnostics(path).map((found) => toDiagnostic(project.ts, document, found)) };
  },

  "textDocument/definition"(workspace, params) {
    const { path, service, offset } = subject(workspace, params);
    const found = service.getDefinitionAtPosition(path, offset) ?? [];
    return locations(workspace, found.some(isInSource) ? found.filter(isInSource) : found);
  },

  "textDocument/references"(workspace, params) {
    const found = search(workspace, params, (service, ...at) => service.getReferencesAtPosition(...at));
    // The service takes each `module.exports` for a reference to the module.
    const isKeyword = (/** @type {DocumentSpan} */ { fileName, textSpan }) =>
      documentAt(workspace, fileName).text.startsWith("module.exports", textSpan.start);
    return locations(workspace, found.filter((span) => !isKeyword(span)));
  },

  "textDocument/implementation": (workspace, params) =>
    locations(workspace, search(workspace, params, (service, ...at) => service.getImplementationAtPosition(...at))),

  "textDocument/rename"(workspace, params) {
    const { document, offset } = subject(workspace, params);
    const oldName = wordAt(document, offset);
    const found = search(workspace, params, (service, ...at) => service.findRenameLocations(...at, false, false, true));
    const files = found.map((location) => {
      const { fileName, textSpan, prefixText = "", suffixText = "" } = location;
      const { text } = documentAt(workspace, fileName);
      const special = isComponent(fileName) && renameInComponent(fileName, text, location, oldName, params.newName);
      return { fileName, textChanges: [special || { span: textSpan, newText: prefixText + params.newName + suffixText }] };
    });
    return workspaceEdit(workspace, files);
  },

  "textDocument/documentHighlight"(workspace, params) {
    const { path, document, project, service, offset } = subject(workspace, params);
    const { writtenReference } = project.ts.HighlightSpanKind;
    const own = service.getDocumentHighlights(path, offset, [path])?.filter(({ fileName }) => fileName === path) ?? [];
    return own.flatMap(({ highlightSpans }) => highlightSpans).map(({ textSpan, kind }) => ({
      range: document.rangeOf(textSpan),
      kind: kind === writtenReference ? highlightKinds.write : highlightKinds.read,
    }));
  },

  "textDocument/hover"(workspace, params) {
    const { path, project, service, offset } = subject(workspace, params);
    const info = service.getQuickInfoAtPosition(path, offset);
    /** @param {string | import("typescript").SymbolDisplayPart[]} [parts] */
    const plain = (parts) => (typeof parts === "string" ? parts : project.ts.displayPartsToString(parts));
    const tags = info?.tags?.map(({ name, text }) => `*@${name}* ${plain(text)}`.trim()) ?? [];
    return { contents: { kind: "markdown", value: [plain(info?.documentation), ...tags].join("\n\n") } };
  },

  "textDocument/completion"(workspace, params) {
    const { path, service, offset } = subject(workspace, params);
    const list = service.getCompletionsAtPosition(path, offset, preferences);
    const entries = list?.entries.filter(({ name, kind }) => kind !== "warning" && !generatedName.test(name)) ?? [];
    const items = entries.map(({ name, kind, sortText }) => ({ label: name, kind: completionKinds[kind] ?? 10, sortText }));
    return { isIncomplete: Boolean(list?.isIncomplete), items };
  },

  "textDocument/codeAction"(workspace, params) {
    const { path, document, project, service } = subject(workspace, params);
    const format = formatting(project.ts, document);
    if (params.context.only?.includes("source.organizeImports")) {
      const changes = service.organizeImports({ type: "file", fileName: path }, format, preferences);
      return [{ title: "Organize Imports", edit: workspaceEdit(workspace, changes) }];
    }
    const codes = params.context.diagnostics.map(({ code }) => Number(code));
    const [start, end] = [params.range.start, params.range.end].map((position) => document.offsetAt(position));
    const fixes = [...service.getCodeFixesAtPosition(path, start, end, codes, format, preferences)];
    if (fixes.some(({ fixName }) => fixName === "import")) {
      const { changes } = service.getCombinedCodeFix({ type: "file", fileName: path }, "fixMissingImport", format, preferences);
      fixes.push({ fixName: "import", description: "Add all missing imports", changes: [...changes] });
    }
    return fixes
      .filter(({ changes }) => changes.some((file) => file.textChanges.length > 0) && !changes.some((file) => file.isNewFile))
      .map(({ description, changes }) => ({ title: description, edit: workspaceEdit(workspace, changes) }));
  },

  "workspace/willRenameFiles"(workspace, { files: [{ oldUri, newUri }] }) {
    const [from, to] = [oldUri, newUri].map(pathOf);
    const sources = workspace.files.sources();
    /** @type {Map<string, FileTextChanges>} */
    const edited = new Map();
    for (const project of workspace.projectsOf(sources)) {
      if (!sources.some((path) => isWithin(from, path) && project.has(path))) {
        continue;
      }
      for (const changes of project.service.getEditsForFileRename(from, to, {}, preferences)) {
        // Only a file's own project knows how its imports are written.
        const { fileName } = changes;
        if (fileName === project.configPath || (sources.includes(fileName) && workspace.projectOf(fileName) === project)) {
          edited.set(fileName, changes);
        }
      }
    }
    return workspaceEdit(workspace, [...edited.values()]);
  },

  "custom/projectInfo": (workspace, { textDocument }) => ({
    configFilePath: workspace.configOf(pathOf(textDocument.uri))?.path ?? "",
  }),

  /** Reads again the files that the client does not track, and reports whether any has changed. */
  "sextant/refresh"(workspace) {
    const changed = workspace.files.refresh();
    if (changed) {
      workspace.reload();
    }
    return changed;
  },

  /** Returns the errors of the configurations, each with the file that it is in. */
  "sextant/configDiagnostics": (workspace) =>
    workspace.allConfigs().flatMap((config) => {
      const project = workspace.configured(config);
      const options = config.roots.size > 0 ? (project.program()?.getOptionsDiagnostics() ?? []) : [];
      return [...config.parsed.errors, ...options].map((found) => {
        const path = found.file?.fileName ?? config.path;
        return { uri: uriOf(path), ...toDiagnostic(config.ts, workspace.files.get(path), found) };
      });
    }),
};

module.exports = { capabilities, requests };

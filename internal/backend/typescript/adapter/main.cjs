// A language server over the language service of a project's own TypeScript. It handles one message at a time and
// watches nothing, so each answer reflects all that the client has sent before.
"use strict";
const { Workspace } = require("./workspace.cjs");
const { capabilities, requests } = require("./requests.cjs");
const { pathOf } = require("./files.cjs");

/** @import * as lsp from "vscode-languageserver-protocol" */

const methodNotFound = -32601;
const internalError = -32603;
const fileChanged = 2;

// A compiler plugin that prints would garble the protocol.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

/** @type {Workspace} */
let workspace;

/** @type {Record<string, (params: never) => void>} */
const notifications = {
  /** @param {lsp.DidOpenTextDocumentParams} params */
  "textDocument/didOpen": ({ textDocument }) => workspace.files.open(pathOf(textDocument.uri), textDocument.text),
  /** @param {lsp.DidChangeTextDocumentParams} params */
  "textDocument/didChange": ({ textDocument, contentChanges }) =>
    workspace.files.open(pathOf(textDocument.uri), contentChanges[0].text),
  /** @param {lsp.DidCloseTextDocumentParams} params */
  "textDocument/didClose": ({ textDocument }) => workspace.files.close(pathOf(textDocument.uri)),
  /** @param {lsp.DidChangeWatchedFilesParams} params */
  "workspace/didChangeWatchedFiles": ({ changes }) => {
    for (const { uri, type } of changes) {
      workspace.files.forget(pathOf(uri));
      if (type !== fileChanged) {
        workspace.reload();
      }
    }
  },
};

/**
 * Each handler declares the type of its own parameters. They are `never` here, which fits them all.
 * @param {{id?: number, method: string, params: never}} message
 */
function handle({ id, method, params }) {
  if (id === undefined) {
    notifications[method]?.(params); // A failure ends the process, since later answers could be wrong.
  } else if (method === "initialize") {
    send({ id, result: initialize(params) });
  } else if (requests[method]) {
    send({ id, ...answer(method, params) });
  } else {
    send({ id, error: { code: methodNotFound, message: `${method} is not supported` } });
  }
}

/** @param {{rootUri: string, initializationOptions: import("./workspace.cjs").Options}} params */
function initialize({ rootUri, initializationOptions }) {
  workspace = new Workspace(pathOf(rootUri), initializationOptions);
  return { capabilities };
}

/**
 * @param {string} method
 * @param {never} params
 */
function answer(method, params) {
  try {
    return { result: requests[method](workspace, params) ?? null };
  } catch (error) {
    workspace.discardPrograms(); // An interrupted checker gives wrong answers.
    return { error: { code: internalError, message: String(error) } };
  }
}

/** @param {object} message */
function send(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

let pending = Buffer.alloc(0);
process.stdin.on("data", (/** @type {Buffer} */ data) => {
  pending = Buffer.concat([pending, data]);
  for (let end; (end = pending.indexOf("\r\n\r\n")) >= 0; ) {
    const start = end + 4;
    const length = Number(/\d+/.exec(pending.toString("latin1", 0, end)));
    if (pending.length < start + length) {
      return;
    }
    handle(JSON.parse(pending.toString("utf8", start, start + length)));
    pending = pending.subarray(start + length);
  }
});

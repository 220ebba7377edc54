// The answers to Sextant's requests.
const vscode = require('vscode');

const maxSize = 8 * 1024 * 1024;

/**
 * @typedef {{line: number, character: number}} Position
 * @typedef {object} Request
 * @property {number} deadline
 * @property {string} path
 * @property {number} version
 * @property {{range: {start: Position, end: Position}, newText: string}[]} edits
 * @property {Position} [at]
 * @property {string} command
 * @property {string[]} [arguments]
 */

class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {string} [hint]
   */
  constructor(code, message, hint) {
    super(message);
    this.refusal = { code, message, hint };
  }
}

/** @param {vscode.Tab | undefined} tab */
function fileOf(tab) {
  const input = tab?.input;
  const uri = input instanceof vscode.TabInputText ? input.uri : input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
  return uri?.scheme === 'file' ? uri.fsPath : undefined;
}

/** @type {vscode.TextEditor | undefined} */
let latest;

// The latest editor stays the active one while the user talks to an agent in a tab beside it.
function activeEditor() {
  const files = vscode.window.visibleTextEditors.filter((editor) => editor.document.uri.scheme === 'file');
  latest = files.find((editor) => editor === vscode.window.activeTextEditor) ?? files.find((editor) => editor === latest) ?? files[0];
  return latest;
}

/** @returns {{path: string, dirty: boolean, active: boolean, visible: boolean}[]} */
exports.state = () => {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const dirty = [
    ...tabs
      .filter((tab) => tab.isDirty && !vscode.workspace.textDocuments.some((document) => document.uri.fsPath === fileOf(tab)))
      .map(fileOf),
    ...vscode.workspace.textDocuments
      .filter((document) => document.isDirty && document.uri.scheme === 'file')
      .map((document) => document.uri.fsPath),
  ];
  const active = activeEditor()?.document.uri.fsPath;
  const visible = tabs.filter((tab) => tab.isActive).map(fileOf);
  return [...new Set([...tabs.map(fileOf), ...dirty, active])].flatMap((path) =>
    path ? [{ path, dirty: dirty.includes(path), active: path === active, visible: path === active || visible.includes(path) }] : [],
  );
};

/** @param {vscode.TextDocument} document */
function content(document) {
  const text = document.getText();
  if (text.length > maxSize) {
    throw new Refusal('unsupported', 'the buffer is over the limit of 8 MiB', 'Read the file with another tool.');
  }
  const editor = activeEditor();
  const selection = editor?.document === document ? editor.selection : undefined;
  return {
    text,
    version: document.version,
    dirty: document.isDirty,
    cursor: selection && { line: selection.active.line, character: selection.active.character },
    selection: selection && document.getText(selection),
  };
}

/** @param {Position} at */
const positionOf = (at) => new vscode.Position(at.line, at.character);

/** @param {string} argument */
function valueOf(argument) {
  if (argument.startsWith('file:/')) {
    return vscode.Uri.parse(argument);
  }
  try {
    return JSON.parse(argument);
  } catch {
    return argument;
  }
}

/** @param {Request} request */
function checkDeadline(request) {
  if (Date.now() > request.deadline) {
    throw new Refusal('timeout', 'the editor received the request after its deadline');
  }
}

/** @param {Request} request */
async function documentOf(request) {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(request.path));
  checkDeadline(request);
  return document;
}

/** @type {Record<string, (request: Request) => Promise<object>>} */
const handlers = {
  'sextant/state': async () => ({}),

  'sextant/read': async (request) => content(await documentOf(request)),

  'sextant/edit': async (request) => {
    const document = await documentOf(request);
    const edit = new vscode.WorkspaceEdit();
    for (const { range, newText } of request.edits) {
      edit.replace(document.uri, new vscode.Range(positionOf(range.start), positionOf(range.end)), newText);
    }
    if (document.version !== request.version || !(await vscode.workspace.applyEdit(edit))) {
      throw new Refusal('conflict', 'the buffer changed while the edit was being applied, or is read-only',
        'Nothing was changed. Call again.');
    }
    return content(document);
  },

  'sextant/save': async (request) => {
    const document = await documentOf(request);
    if (document.isDirty && !(await document.save())) {
      throw new Refusal('conflict', `${vscode.env.appName} could not save ${request.path}`,
        'Ask the user for the error that the editor shows.');
    }
    return content(document);
  },

  'sextant/open': async (request) => {
    const at = request.at && positionOf(request.at);
    await vscode.window.showTextDocument(await documentOf(request), { preview: false, selection: at && new vscode.Range(at, at) });
    return {};
  },

  'sextant/commands': async () => {
    const declared = vscode.extensions.all.flatMap((extension) => extension.packageJSON.contributes?.commands ?? []);
    const titles = new Map(declared.map(({ command, title }) => [command, title?.value ?? title]));
    return { commands: (await vscode.commands.getCommands(true)).map((command) => ({ command, title: titles.get(command) })) };
  },

  'sextant/execute': async (request) => {
    if (!(await vscode.commands.getCommands()).includes(request.command)) {
      throw new Refusal('not_found', `${vscode.env.appName} has no command ${request.command}`, 'Call list_commands for the names.');
    }
    checkDeadline(request);
    const result = await vscode.commands.executeCommand(request.command, ...(request.arguments ?? []).map(valueOf));
    try {
      return { output: typeof result === 'string' ? result : JSON.stringify(result ?? undefined) };
    } catch {
      return { output: String(result) };
    }
  },
};

/**
 * @param {string} method
 * @param {Request} request
 * @returns {Promise<object>}
 */
exports.answer = async (method, request) => {
  try {
    // The window is another process, which may be frozen or have changes on their way here. This waits for it.
    await vscode.commands.executeCommand('setContext', 'sextant.attached', true);
    if (!handlers[method]) {
      throw new Refusal('unsupported', 'the extension is older than Sextant', 'Ask the user to run `sextant editor install vscode`.');
    }
    return await handlers[method](request);
  } catch (failure) {
    return { refusal: failure instanceof Refusal ? failure.refusal : { code: 'conflict', message: String(failure) } };
  }
};

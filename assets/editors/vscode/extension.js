// Attaches the editor to Sextant, and shows whether it is connected.
const vscode = require('vscode');
const { Relay } = require('./relay');
const { answer, state } = require('./requests');

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const indicator = vscode.window.createStatusBarItem('link', vscode.StatusBarAlignment.Right);
  indicator.name = 'Sextant';
  indicator.text = '$(compass) Sextant';
  indicator.tooltip = 'Agents that are connected to Sextant can see this editor.';

  let focusedAt = 0;
  let told = '';
  /** @param {boolean} always */
  const tell = (always) => {
    const tabs = state();
    if (always || JSON.stringify(tabs) !== told) {
      told = JSON.stringify(tabs);
      relay.notify('sextant/state', { focusedAt, tabs });
    }
  };
  const focus = () => {
    if (vscode.window.state.focused) {
      focusedAt = Date.now();
    }
  };

  // `sextant editor install` writes this file.
  const link = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(context.extensionUri, 'link.json'));
  const relay = new Relay(JSON.parse(Buffer.from(link).toString()).command, vscode.env.appName, {
    onLink: (connected) => (connected ? indicator.show() : indicator.hide()),
    onRequest: async (method, request) => {
      const result = await answer(method, request);
      tell(true);
      return result;
    },
  });
  context.subscriptions.push(
    indicator,
    relay,
    vscode.window.onDidChangeWindowState(() => {
      focus();
      tell(true);
    }),
    vscode.window.onDidChangeTextEditorSelection((event) => {
      if (event.kind === vscode.TextEditorSelectionChangeKind.Keyboard || event.kind === vscode.TextEditorSelectionChangeKind.Mouse) {
        focusedAt = Date.now();
      }
    }),
    vscode.window.tabGroups.onDidChangeTabs(() => tell(false)),
    vscode.window.onDidChangeActiveTextEditor(() => tell(false)),
  );
  focus();
  tell(true);
  relay.notify('initialized', {});
};

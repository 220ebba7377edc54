// The connection to `sextant editor`. It frames its own messages, so that the extension has no dependencies.
const { spawn } = require('node:child_process');

/**
 * @typedef {object} Handlers
 * @property {(connected: boolean) => void} onLink
 * @property {(method: string, request: any) => Promise<object>} onRequest
 */

exports.Relay = class {
  /**
   * @param {string[]} command
   * @param {string} name What the editor calls itself.
   * @param {Handlers} handlers
   */
  constructor(command, name, handlers) {
    this.handlers = handlers;
    this.unread = Buffer.alloc(0);
    this.child = spawn(command[0], command.slice(1), { stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
    // With Sextant removed, the extension does nothing.
    const end = () => handlers.onLink(false);
    this.child.on('error', end).on('exit', end).stdin.on('error', end);
    this.child.stdout.on('data', (data) => this.receive(data));
    this.send({ id: 0, method: 'initialize', params: { clientInfo: { name }, initializationOptions: { sextantPlugin: true } } });
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  notify(method, params) {
    this.send({ method, params });
  }

  /** @param {object} message */
  send(message) {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    this.child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  /** @param {Buffer} data */
  receive(data) {
    this.unread = Buffer.concat([this.unread, data]);
    for (;;) {
      const header = /^Content-Length: (\d+)\r\n\r\n/.exec(this.unread.toString('latin1', 0, 40));
      const end = header ? header[0].length + Number(header[1]) : Infinity;
      if (!header || this.unread.length < end) {
        return;
      }
      const { id, method, params } = JSON.parse(this.unread.toString('utf8', header[0].length, end));
      this.unread = this.unread.subarray(end);
      if (method === 'sextant/link') {
        this.handlers.onLink(params.connected);
      } else if (method) {
        this.handlers.onRequest(method, params).then((result) => this.send({ id, result }));
      }
    }
  }

  dispose() {
    this.child.stdin.end();
  }
};

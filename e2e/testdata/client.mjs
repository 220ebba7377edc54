// Calls a tool with the official TypeScript SDK: client.mjs http|sse URL TOKEN, or client.mjs stdio COMMAND...
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const [kind, first, ...rest] = process.argv.slice(2);
const options = { requestInit: { headers: { Authorization: `Bearer ${rest[0]}` } } };
const transports = {
  http: () => new StreamableHTTPClientTransport(new URL(first), options),
  sse: () => new SSEClientTransport(new URL(first), options),
  stdio: () => new StdioClientTransport({ command: first, args: rest, env: process.env }),
};
const client = new Client({ name: `sdk-${kind}`, version: '1' });
await client.connect(transports[kind]());
console.log((await client.listTools()).tools.length, 'tools');
console.log((await client.callTool({ name: 'find_references', arguments: { symbol: 'Total' } })).content[0].text);
await client.close();

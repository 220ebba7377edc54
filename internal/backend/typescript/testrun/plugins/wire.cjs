// The thread that carries the debug adapter's messages to Sextant and back.
"use strict";
const net = require("node:net");
const { workerData } = require("node:worker_threads");

/** @type {{address: string, port: import("node:worker_threads").MessagePort, arrivals: Int32Array}} */
const { address, port, arrivals } = workerData;
const [number, secret] = address.split(":");
const socket = net.connect({ host: "127.0.0.1", port: Number(number), noDelay: true });
socket.write(secret);

/** @param {object} request */
function pass(request) {
  port.postMessage(request);
  Atomics.add(arrivals, 0, 1);
  Atomics.notify(arrivals, 0);
}

let pending = Buffer.alloc(0);
socket.on("data", (data) => {
  pending = Buffer.concat([pending, data]);
  for (let end; (end = pending.indexOf("\r\n\r\n")) >= 0; ) {
    const start = end + 4;
    const length = Number(/\d+/.exec(pending.toString("latin1", 0, end)));
    if (pending.length < start + length) {
      return;
    }
    pass(JSON.parse(pending.toString("utf8", start, start + length)));
    pending = pending.subarray(start + length);
  }
});

// With nobody to let it run on, a debuggee would wait for ever.
socket.on("error", () => socket.destroy()).on("close", () => process.kill(process.pid, "SIGKILL"));

let seq = 0;
port.on("message", (message) => {
  const body = JSON.stringify({ seq: ++seq, ...message });
  socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
});

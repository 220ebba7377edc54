// What the reporters share: the job that Sextant has planned, and the way back to it.
"use strict";
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const { inspect, stripVTControlCharacters } = require("node:util");

/** @typedef {"passed" | "failed" | "error" | "ignored"} Outcome */
/** @typedef {{message?: string, trace?: string, output?: string}} Detail */

/** Three texts of this length fit in one event, however they are escaped. */
const MAX_TEXT = 40_000;

/** @type {{root: string, files: string[] | null, pattern: string, runner: string, listed: string[] | null}} */
const job = JSON.parse(fs.readFileSync(path.join(__dirname, "job.json"), "utf8"));
const chosen = new RegExp(job.pattern);

/** @param {string} text */
function clip(text) {
  return text.length <= MAX_TEXT ? text : `${text.slice(0, MAX_TEXT / 2)}\n…\n${text.slice(-MAX_TEXT / 2)}`;
}

/** @param {string} file @param {string[]} titles */
function idOf(file, titles) {
  return [path.relative(job.root, file).split(path.sep).join("/"), ...titles].join(" > ");
}

/** @param {any} error Whatever was thrown. @returns {Detail} */
function detailOf(error) {
  const message = String(error?.message ?? error);
  const isUntold = error?.showDiff && !message.includes(inspect(error.expected));
  const values = isUntold ? `\nexpected: ${inspect(error.expected)}\nactual: ${inspect(error.actual)}` : "";
  return { message: message + values, trace: String(error?.stack ?? message) };
}

class Relay {
  /** @type {net.Socket | undefined} */
  #socket;

  /** Once it is connected a write leaves at once, even if a test then blocks the thread. */
  async open() {
    const [port, secret] = String(process.env.SEXTANT_RELAY).split(":");
    const socket = (this.#socket = net.connect({ host: "127.0.0.1", port: Number(port), noDelay: true }));
    await new Promise((resolve, reject) => socket.once("connect", resolve).on("error", reject));
    socket.write(`${secret}\n`);
  }

  /** Lets the process end, though the runner never says that it is done. */
  unref() {
    this.#socket?.unref();
  }

  /** @param {string} event @param {object} fields */
  send(event, fields) {
    /** @type {(key: string, value: unknown) => unknown} */
    const plain = (_, value) => (typeof value === "string" ? stripVTControlCharacters(clip(value)) : value);
    this.#socket?.write(`${JSON.stringify({ event, ...fields }, plain)}\n`);
  }

  /** @param {string} file @param {string[]} titles */
  started(file, titles) {
    this.send("started", { path: file, test: idOf(file, titles) });
  }

  /**
   * A runner calls the tests that were not chosen skipped, and those are left out.
   * @param {string} file @param {string[]} titles @param {Outcome} outcome @param {Detail} detail
   */
  finished(file, titles, outcome, detail) {
    if (outcome !== "ignored" || chosen.test(titles.join(" > "))) {
      this.send("finished", { path: file, test: idOf(file, titles), outcome, ...detail });
    }
  }

  /** @returns {Promise<void>} */
  close() {
    this.send("ended", {});
    return new Promise((resolve) => (this.#socket ? this.#socket.ref().end(resolve) : resolve()));
  }
}

module.exports = { Relay, chosen, clip, detailOf, idOf, job };

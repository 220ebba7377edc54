// A reporter for `node --test`. What it yields goes to the console.
"use strict";
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { Relay, chosen, clip, detailOf, idOf, job } = require("./relay.cjs");

/** @typedef {{name: string, nesting: number, file?: string, skip?: unknown, todo?: unknown, details?: any}} TestEvent */

const relay = new Relay();
/** Before Node.js 22.15 a start does not say whether it is a suite's, so only that of a listed test is passed on. */
const listed = new Set(job.listed);

/** A subtest is chosen with its parent. @param {string[]} titles */
const isChosen = (titles) => titles.some((_, at) => chosen.test(titles.slice(0, at + 1).join(" > ")));

class TestFile {
  /** @type {string[]} The titles around the last test that has begun. */
  begun = [];
  /** @type {string[]} The same for results, which come in the order of the source. */
  reported = [];
  /** @type {Map<string, string[]>} */
  running = new Map();
  stderr = "";

  /** @param {string} path */
  constructor(path) {
    this.path = path;
    relay.send("entered", { path });
  }

  /** @param {TestEvent} test */
  isItself(test) {
    return test.nesting === 0 && resolve(test.name) === this.path;
  }

  /** @param {TestEvent} test */
  begin(test) {
    this.begun.splice(test.nesting, Infinity, test.name);
    const id = idOf(this.path, this.begun);
    if (listed.has(id) && isChosen(this.begun)) {
      this.running.set(id, [...this.begun]);
      relay.started(this.path, this.begun);
    }
  }

  /** @param {TestEvent} test */
  finish(test) {
    const error = test.details?.error;
    const titles = [...this.reported.slice(0, test.nesting), test.name];
    const isSuite = test.details?.type === "suite";
    if (isSuite ? !error || error.failureType === "subtestsFailed" : !isChosen(titles)) {
      return;
    }
    this.running.delete(idOf(this.path, titles));
    if (test.skip !== undefined || test.todo !== undefined) {
      relay.finished(this.path, titles, "ignored", {});
    } else if (error) {
      const isOwn = !isSuite && ["testCodeFailure", "subtestsFailed"].includes(error.failureType);
      relay.finished(this.path, titles, isOwn ? "failed" : "error", detailOf(error.cause ?? error));
    } else {
      relay.finished(this.path, titles, "passed", {});
    }
  }

  /** Node.js reports a file itself if its process fails, or if it has no tests. @param {TestEvent} test */
  end(test) {
    const error = test.details?.error;
    if (error) {
      const message = `its process ended with ${error.signal ?? `exit code ${error.exitCode}`}\n${this.stderr}`.trim();
      for (const titles of this.running.size > 0 ? this.running.values() : [[]]) {
        relay.finished(this.path, titles, "error", { message, trace: this.stderr });
      }
    } else if (!job.pattern) {
      relay.finished(this.path, [], "passed", {});
    }
  }
}

/** @param {AsyncIterable<{type: string, data: TestEvent & {message: string}}>} events */
module.exports = async function* report(events) {
  await relay.open();
  /** @type {Map<string, TestFile>} */
  const files = new Map();
  for await (const { type, data } of events) {
    if (!data.file || type === "test:enqueue") {
      continue;
    }
    const path = resolve(data.file.startsWith("file:") ? fileURLToPath(data.file) : data.file);
    const file = files.get(path) ?? new TestFile(path);
    files.set(path, file);
    if (type === "test:stdout" || type === "test:stderr") {
      file.stderr = type === "test:stderr" ? clip(file.stderr + data.message) : file.stderr;
      yield data.message;
    } else if (type === "test:dequeue") {
      file.begin(data);
    } else if (type === "test:start") {
      file.reported.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:complete" && file.isItself(data)) {
      relay.send("left", { path });
    } else if (type === "test:pass" || type === "test:fail") {
      file.isItself(data) ? file.end(data) : file.finish(data);
    }
  }
  files.forEach(({ path }) => relay.send("left", { path }));
  await relay.close();
};

// A reporter for Jest. Before 29.6 it hears of no test's start.
"use strict";
const fs = require("node:fs");
const { Relay } = require("./relay.cjs");

/** @typedef {import("@jest/reporters").Test} TestFile */
/** @typedef {import("@jest/test-result").AssertionResult} Result */

/** @param {{ancestorTitles: string[], title: string}} test */
const titlesOf = (test) => [...test.ancestorTitles, test.title];

/** @param {string[]} traces */
function detailOf(traces) {
  return { message: traces.map((trace) => trace.split(/\n\s+at /)[0].trim()).join("\n"), trace: traces.join("\n") };
}

/** Jest reports each attempt of a test as if it were the last. @param {TestFile} file */
function mayRetry(file) {
  return [file.path, ...file.context.config.setupFilesAfterEnv].some((source) => fs.readFileSync(source, "utf8").includes("retryTimes"));
}

module.exports = class Reporter {
  #relay = new Relay();
  /** @type {Map<string, string[] | null>} The tests reported so far of each file, or null if they wait for its end. */
  #reported = new Map();

  onRunStart() {
    return this.#relay.open();
  }

  /** @param {TestFile} file */
  onTestFileStart(file) {
    this.#reported.set(keyOf(file), mayRetry(file) ? null : []);
    this.#relay.send("entered", { path: file.path });
  }

  /** @param {TestFile} file @param {{ancestorTitles: string[], title: string, mode?: string}} test */
  onTestCaseStart(file, test) {
    if (this.#reported.get(keyOf(file)) && test.mode !== "skip" && test.mode !== "todo") {
      this.#relay.started(file.path, titlesOf(test));
    }
  }

  /** @param {TestFile} file @param {Result} result */
  onTestCaseResult(file, result) {
    if (this.#reported.get(keyOf(file))?.push(titlesOf(result).join("\n"))) {
      this.#finish(file, result);
    }
  }

  /** @param {TestFile} file @param {import("@jest/reporters").TestResult} results */
  onTestFileResult(file, { testResults, testExecError, failureMessage }) {
    const reported = this.#reported.get(keyOf(file)) ?? [];
    this.#reported.delete(keyOf(file));
    for (const result of testResults) {
      const at = reported.indexOf(titlesOf(result).join("\n"));
      if (at < 0) {
        this.#finish(file, result);
      } else {
        reported.splice(at, 1);
      }
    }
    if (testExecError) {
      const { message, stack } = testExecError;
      const trace = stack?.includes(message) ? stack : [message, stack].filter(Boolean).join("\n");
      this.#relay.finished(file.path, [], "error", detailOf([trace || String(failureMessage)]));
    }
    this.#relay.send("left", { path: file.path });
  }

  onRunComplete() {
    return this.#relay.close();
  }

  /** @param {TestFile} file @param {Result} result */
  #finish(file, result) {
    const outcome = result.status === "passed" || result.status === "failed" ? result.status : "ignored";
    this.#relay.finished(file.path, titlesOf(result), outcome, detailOf(result.failureMessages));
  }
};

/** Several of a configuration's projects may run one file at once. @param {TestFile} file */
function keyOf(file) {
  return `${file.context.config.id} ${file.path}`;
}

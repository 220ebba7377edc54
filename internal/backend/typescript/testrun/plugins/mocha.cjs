// A reporter for Mocha.
//
// Mocha adds the files of its settings to those that it is given, and any of them may hold root hooks. So all are
// loaded, and the tests that were not chosen are taken out here.
"use strict";
const { Relay, chosen, detailOf, job } = require("./relay.cjs");

/** @typedef {import("mocha").Suite} Suite */
/** @typedef {import("mocha").Test} Test */

const relay = new Relay();

/** @param {Suite} suite @returns {Test[]} What is left. */
function prune(suite) {
  const isChosen = (/** @type {Test} */ test) =>
    (!job.files || job.files.includes(String(test.file))) && chosen.test(test.titlePath().join(" > "));
  suite.tests = suite.tests.filter(isChosen);
  return [...suite.tests, ...suite.suites.flatMap(prune)];
}

class Reporter {
  /** @type {Test | undefined} */
  #running;
  /** @type {Map<string, number>} How many of each file's tests have no result yet. */
  #left = new Map();

  /** @param {import("mocha").Runner} runner */
  constructor(runner) {
    runner.on("start", () => {
      if (runner.suite.hasOnly()) {
        relay.send("gap", { path: process.cwd(), message: "a test or suite has .only, so Mocha left out the others" });
      }
      prune(runner.suite).forEach((test) => this.#count(test, 1));
      job.files?.filter((path) => !this.#left.has(path)).forEach((path) => relay.send("left", { path }));
    });
    runner.on("test", (test) => {
      this.#running = test;
      relay.send("left", { path: test.file });
      if (test.currentRetry() === 0) {
        relay.started(String(test.file), test.titlePath());
      }
    });
    runner.on("pass", (test) => this.#finish(test, "passed", {}));
    runner.on("pending", (test) => this.#finish(test, "ignored", {}));
    runner.on("fail", (failed, error) => {
      const detail = detailOf(error);
      if (failed.type === "hook") {
        this.#finish(this.#running ?? failed, "error", { ...detail, message: `${failed.title}: ${detail.message}` });
      } else {
        this.#finish(failed, "failed", detail);
      }
    });
  }

  /** @param {Test} test @param {number} change */
  #count(test, change) {
    this.#left.set(String(test.file), (this.#left.get(String(test.file)) ?? 0) + change);
  }

  /** @param {Test} test @param {import("./relay.cjs").Outcome} outcome @param {import("./relay.cjs").Detail} detail */
  #finish(test, outcome, detail) {
    const path = test.file ?? process.cwd();
    this.#running = undefined;
    this.#count(test, test.type === "test" ? -1 : 0);
    relay.send("left", { path });
    relay.finished(path, test.titlePath(), outcome, detail);
  }

  /** With no failure, what is left was left out by --grep. @param {number} failures @param {(failures: number) => void} then */
  done(failures, then) {
    for (const [path, count] of this.#left) {
      if (count > 0 && failures > 0) {
        relay.send("gap", { path, message: `after a failure, Mocha left out ${count} of its tests` });
      }
    }
    relay.close().then(() => then(failures));
  }
}

module.exports = Reporter;
module.exports.relay = relay;

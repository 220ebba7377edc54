// A reporter for Vitest 3 and later.
import path from "node:path";
import { Relay, clip, job } from "./relay.cjs";

/** @typedef {import("vitest/node").TestCase} TestCase */
/** @typedef {import("vitest/node").TestSuite} TestSuite */
/** @typedef {import("vitest/node").TestModule} TestModule */
/** @typedef {import("vitest").TestError} TestError */

/** @param {TestCase | TestSuite | TestModule} task @returns {string[]} */
function titlesOf(task) {
  return task.type === "module" ? [] : [...titlesOf(task.parent), task.name];
}

/** @param {TestError} error @returns {string} */
function headOf(error) {
  const head = [error.name, error.message ?? String(error)].filter(Boolean).join(": ");
  return error.diff ? `${head}\n${error.diff}` : head;
}

/** @param {TestError} error @returns {string} */
function traceOf(error) {
  const frames = error.stacks?.map(({ method, file, line, column }) => `    at ${method || "<anonymous>"} (${file}:${line}:${column})`);
  const trace = frames?.length ? [headOf(error), ...frames].join("\n") : error.stack || headOf(error);
  return error.cause ? `${trace}\nCaused by: ${traceOf(error.cause)}` : trace;
}

/** @param {readonly TestError[]} errors */
function detailOf(errors) {
  return { message: errors.map(headOf).join("\n"), trace: errors.map(traceOf).join("\n") };
}

export default class Reporter {
  #relay = new Relay();
  /** @type {Map<string | undefined, string>} What each test has printed. */
  #outputs = new Map();
  /** @type {Set<string>} The ids of the modules that have ended. */
  #ended = new Set();

  /** Vitest's own filters match parts of paths, and so more files than were chosen. @param {import("vitest/node").Vitest} vitest */
  onInit(vitest) {
    const files = new Set(job.files);
    for (const project of job.files ? vitest.projects : []) {
      const glob = project.globTestFiles.bind(project);
      const chosen = (/** @type {string[]} */ found) => found.filter((file) => files.has(path.resolve(file)));
      project.globTestFiles = async (filters) => {
        const { testFiles, typecheckTestFiles } = await glob(filters);
        return { testFiles: chosen(testFiles), typecheckTestFiles: chosen(typecheckTestFiles) };
      };
    }
    return this.#relay.open();
  }

  /** @param {TestModule} module */
  onTestModuleQueued(module) {
    this.#relay.send("entered", { path: module.moduleId });
  }

  /** @param {TestCase} test */
  onTestCaseReady(test) {
    if (test.options.mode !== "skip" && test.options.mode !== "todo" && test.result().state !== "skipped") {
      this.#relay.started(test.module.moduleId, titlesOf(test));
    }
  }

  /** @param {import("vitest").UserConsoleLog} log */
  onUserConsoleLog({ taskId, content }) {
    this.#outputs.set(taskId, clip((this.#outputs.get(taskId) ?? "") + content));
  }

  /** @param {TestCase} test */
  onTestCaseResult(test) {
    const { state, errors, note } = test.result();
    if (state !== "pending") {
      const detail = state === "failed" ? detailOf(errors) : { message: note };
      const outcome = state === "skipped" ? "ignored" : state;
      const output = this.#outputs.get(test.id);
      this.#relay.finished(test.module.moduleId, titlesOf(test), outcome, { ...detail, output });
    }
    this.#outputs.delete(test.id);
  }

  /** @param {TestModule} module */
  onTestModuleEnd(module) {
    this.#ended.add(module.id);
    for (const group of [module, ...module.children.allSuites()]) {
      const errors = group.errors();
      const unparsed = errors.find((error) => error.loc?.line && /^vite:(esbuild|oxc|import-analysis)/.test(error.plugin));
      if (unparsed) {
        const { file = unparsed.id, line, column } = unparsed.loc;
        this.#relay.send("problem", { path: file, line, column: column + 1, message: unparsed.errors?.[0]?.text ?? unparsed.message });
      } else if (errors.length > 0) {
        this.#relay.finished(module.moduleId, titlesOf(group), "error", detailOf(errors));
      }
    }
    this.#relay.send("left", { path: module.moduleId });
  }

  /** @param {readonly TestModule[]} modules @param {readonly TestError[]} unhandled */
  onTestRunEnd(modules, unhandled) {
    // Vitest 3 tells of no end of a file that does not load.
    for (const module of modules.filter((module) => !this.#ended.has(module.id) && module.errors().length > 0)) {
      this.onTestModuleEnd(module);
    }
    for (const error of unhandled) {
      this.#relay.send("unhandled", { path: error.VITEST_TEST_PATH, ...detailOf([error]) });
    }
    return this.#relay.close();
  }
}

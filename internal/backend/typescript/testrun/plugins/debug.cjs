// A debug adapter inside the debuggee, which Node loads before anything else.
//
// It uses V8's inspector from the thread that runs the tests, so no inspector port is opened, and each
// event is handled before the code goes on: a script has its breakpoints before its first statement.
// While that thread is stopped, a second one carries the messages.
"use strict";
const inspector = require("node:inspector");
const { syncBuiltinESMExports } = require("node:module");
const path = require("node:path");
const { MessageChannel, Worker, isMainThread, receiveMessageOnPort } = require("node:worker_threads");
const { Script } = require("./scripts.cjs");
const { Values } = require("./values.cjs");

/** @typedef {import("node:inspector").Debugger.CallFrame} CallFrame */
/** @typedef {{id: number, line: number, condition?: string, verified: boolean, message?: string, handles: string[]}} Breakpoint */
/** @typedef {"stepOver" | "stepInto" | "stepOut"} Step */

const THREAD = { id: 1, name: "main" };
const LIBRARY = /[\\/]node_modules[\\/]|^node:/;

/** The maps of libraries are too many to read. @param {Script} script @param {string} file */
const holds = (script, file) => (LIBRARY.test(script.file) ? script.file === file : script.holds(file));

class Adapter {
  #session = new inspector.Session();
  #values = new Values((method, params) => this.#post(method, params));
  #channel = new MessageChannel();
  /** It counts the requests that have been passed on. */
  #arrivals = new Int32Array(new SharedArrayBuffer(4));
  /** @type {Map<string, Script>} */
  #scripts = new Map();
  /** @type {Map<string, Breakpoint[]>} */
  #breakpoints = new Map();
  #lastId = 0;
  #held = false;
  /** @type {CallFrame[]} */
  #frames = [];
  /** @type {{method: Step, depth: number, place: string} | undefined} The step under way, and where it began. */
  #step;
  /** @type {any} What was thrown, while that is why it is stopped. */
  #thrown;

  /** Returns when Sextant has given its breakpoints. @param {string} address */
  constructor(address) {
    const { port1, port2 } = this.#channel;
    const workerData = { address, port: port2, arrivals: this.#arrivals };
    new Worker(path.join(__dirname, "wire.cjs"), { workerData, transferList: [port2], execArgv: [], env: {} }).unref();
    port1.on("message", (request) => this.#answer(request)).unref();
    this.#session.connect();
    this.#session.on("Debugger.scriptParsed", ({ params }) => this.#parsed(params));
    this.#session.on("Debugger.paused", ({ params }) => this.#paused(params));
    this.#post("Debugger.enable");
    this.#post("Debugger.setBlackboxPatterns", { patterns: [LIBRARY.source] });
    this.#hold();
  }

  /** On its own thread the inspector answers at once. @param {string} method @param {object} [params] @returns {any} */
  #post(method, params) {
    let failure, answer;
    this.#session.post(method, params, (error, result) => ([failure, answer] = [error, result]));
    if (failure) {
      throw failure;
    }
    return answer;
  }

  /** @param {string} event @param {object} [body] */
  #tell(event, body) {
    this.#channel.port1.postMessage({ type: "event", event, body });
  }

  /** Answers requests until one lets the debuggee run. */
  #hold() {
    for (this.#held = true; this.#held; ) {
      const seen = Atomics.load(this.#arrivals, 0);
      const received = receiveMessageOnPort(this.#channel.port1);
      if (received) {
        this.#answer(received.message);
      } else {
        Atomics.wait(this.#arrivals, 0, seen);
      }
    }
  }

  /** @param {{seq: number, command: string, arguments: any}} request */
  #answer({ seq, command, arguments: given }) {
    let outcome;
    try {
      outcome = { success: true, body: this.#perform(command, given) };
    } catch (error) {
      outcome = { success: false, message: error.message };
    }
    this.#channel.port1.postMessage({ type: "response", request_seq: seq, command, ...outcome });
  }

  /** @param {string} command @param {any} given @returns {object | void} */
  #perform(command, given) {
    switch (command) {
      case "initialize":
        return {};
      case "attach":
        return this.#tell("initialized");
      case "setBreakpoints":
        return { breakpoints: this.#replace(given.source.path, given.breakpoints) };
      case "setExceptionBreakpoints":
        return this.#post("Debugger.setPauseOnExceptions", {
          state: given.filters.includes("raised") ? "all" : (given.filters[0] ?? "none"),
        });
      case "exceptionInfo":
        return this.#exception();
      case "threads":
        return { threads: [THREAD] };
      case "stackTrace":
        return { stackFrames: this.#stack(given.threadId).slice(0, given.levels) };
      case "scopes":
        return { scopes: [{ name: "Locals", variablesReference: this.#values.localsOf(this.#frames[given.frameId - 1]) }] };
      case "variables":
        return { variables: this.#values.childrenOf(given.variablesReference) };
      case "evaluate":
        return this.#values.evaluate(this.#frames[given.frameId - 1], given.expression);
      case "next":
        return this.#run("stepOver");
      case "stepIn":
        return this.#run("stepInto");
      case "stepOut":
        return this.#run("stepOut");
      case "configurationDone":
      case "continue":
        return this.#run();
      default:
        throw new Error(`there is no request ${command}`);
    }
  }

  #exception() {
    const { objectId, type, value, uncaught } = this.#thrown;
    const breakMode = uncaught ? "unhandled" : "always";
    if (!objectId) {
      return { exceptionId: type, description: String(value), breakMode };
    }
    const functionDeclaration = `function () {
      const names = [];
      for (let p = Object.getPrototypeOf(this); p; p = Object.getPrototypeOf(p)) names.push(String(p.constructor?.name));
      return [String(this.message ?? ""), ...names];
    }`;
    const { result } = this.#post("Runtime.callFunctionOn", { objectId, functionDeclaration, returnByValue: true, silent: true });
    const [description, exceptionId = type, ...superclasses] = result.value ?? [];
    return { exceptionId, description, superclasses, breakMode };
  }

  /** @param {number} thread */
  #stack(thread) {
    if (thread !== THREAD.id) {
      throw new Error(`there is no thread ${thread}`);
    }
    return this.#frames.map(({ functionName, location }, index) => {
      const script = this.#scripts.get(location.scriptId);
      const { file, line } = script?.placeOf(location) ?? { file: script?.file, line: location.lineNumber + 1 };
      return { id: index + 1, name: functionName || "<anonymous>", line, source: { path: file } };
    });
  }

  /** @param {Step} [method] */
  #run(method) {
    this.#step = method && { method, depth: this.#frames.length, place: this.#placeOf(this.#frames[0]) };
    if (method) {
      this.#post(`Debugger.${method}`);
    }
    this.#held = false;
  }

  /** @param {CallFrame} frame @returns {string} Its file and line, or "" for code that a compiler has added. */
  #placeOf({ location }) {
    const place = this.#scripts.get(location.scriptId)?.placeOf(location);
    return place ? `${place.file}:${place.line}` : "";
  }

  /** @param {import("node:inspector").Debugger.PausedEventDataType} pause */
  #paused({ callFrames, hitBreakpoints, reason, data }) {
    this.#thrown = reason === "exception" || reason === "promiseRejection" ? data : undefined;
    const cause = this.#thrown ? "exception" : hitBreakpoints?.length ? "breakpoint" : undefined;
    const step = cause ? undefined : this.#step;
    const place = this.#placeOf(callFrames[0]);
    // V8 steps by expressions of the compiled code, and a step here is one line of the source.
    if (step && (place === "" || (place === step.place && callFrames.length === step.depth))) {
      this.#post(step.method === "stepInto" ? "Debugger.stepInto" : "Debugger.stepOver");
      return;
    }
    this.#frames = callFrames;
    this.#tell("stopped", { threadId: THREAD.id, reason: cause ?? (step ? "step" : "pause") });
    this.#hold();
    this.#frames = [];
    this.#values.forget();
  }

  /** @param {import("node:inspector").Debugger.ScriptParsedEventDataType} parsed */
  #parsed(parsed) {
    if (!parsed.url) {
      return;
    }
    const script = new Script(parsed, (method, params) => this.#post(method, params));
    this.#scripts.set(parsed.scriptId, script);
    for (const [file, breakpoints] of this.#breakpoints) {
      for (const breakpoint of holds(script, file) ? breakpoints : []) {
        this.#bind(breakpoint, script, file);
        this.#tell("breakpoint", { breakpoint });
      }
    }
  }

  /** @param {string} file @param {{line: number, condition?: string}[]} wanted @returns {Breakpoint[]} */
  #replace(file, wanted) {
    for (const breakpointId of this.#breakpoints.get(file)?.flatMap((old) => old.handles) ?? []) {
      this.#post("Debugger.removeBreakpoint", { breakpointId });
    }
    const scripts = [...this.#scripts.values()].filter((script) => holds(script, file));
    const breakpoints = wanted.map((given) => ({
      ...given,
      id: ++this.#lastId,
      verified: false,
      message: "the file has not been loaded",
      handles: [],
    }));
    for (const breakpoint of breakpoints) {
      scripts.forEach((script) => this.#bind(breakpoint, script, file));
    }
    this.#breakpoints.set(file, breakpoints);
    return breakpoints;
  }

  /** @param {Breakpoint} breakpoint @param {Script} script @param {string} file */
  #bind(breakpoint, script, file) {
    try {
      const { location, line } = script.stopAt(file, breakpoint.line);
      // V8 would take a condition that fails for false, and pass in silence.
      const condition =
        breakpoint.condition && `(() => { try { return eval(${JSON.stringify(breakpoint.condition)}); } catch { return true; } })()`;
      breakpoint.handles.push(this.#post("Debugger.setBreakpoint", { location, condition }).breakpointId);
      Object.assign(breakpoint, { line, verified: true, message: undefined });
    } catch (error) {
      breakpoint.message = error.message;
    }
  }
}

// Vitest and node:test run tests in the processes that they start. What a test starts is not debugged.
const address = process.env.SEXTANT_DEBUG;
const { runner } = require("./job.json");
const isOnlyParent = (runner === "vitest" && !process.send) || (runner === "node:test" && !process.env.NODE_TEST_CONTEXT);
if (address && isMainThread && !isOnlyParent) {
  delete process.env.SEXTANT_DEBUG;
  // Vitest 5 gives V8 its source maps only if this says that a debugger is there.
  inspector.url = () => "sextant:";
  syncBuiltinESMExports();
  new Adapter(address);
}

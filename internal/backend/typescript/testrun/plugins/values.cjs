// Shows a stopped debuggee's values. It calls no getter and no toString of the project's.
"use strict";

/** @typedef {import("node:inspector").Debugger.CallFrame} CallFrame */
/** @typedef {import("node:inspector").Runtime.RemoteObject} RemoteObject */
/** @typedef {{name: string, value: string, type?: string, variablesReference?: number, indexedVariables?: number}} Variable */

const MAX_TEXT = 2000;
const MAX_ELEMENTS = 10;
const MAX_FIELDS = 100;
const GROUP = "sextant";
/** Vite keeps each import in such a variable, and Babel and TypeScript in such as the others. */
const VITE_IMPORT = /^__vi(te_ssr)?_import_\d+__$/;
const COMPILED_IMPORT = /^_[a-zA-Z]\w*$|^\w+_\d+$/;

/** It runs in the debuggee, so that a collection of millions is not sent whole. @this {any} @param {number} most */
function firstElements(most) {
  const first = [];
  for (const element of Array.isArray(this) ? Array.prototype.values.call(this) : this) {
    if (first.push(element) >= most) {
      break;
    }
  }
  return first;
}

/** @param {RemoteObject | import("node:inspector").Runtime.PropertyPreview} object @returns {string} */
function textOf({ type, subtype, value, description, preview }) {
  if (type === "string") {
    return JSON.stringify(value.length > MAX_TEXT ? `${value.slice(0, MAX_TEXT)}…` : value);
  }
  if (type === "accessor") {
    return "(getter)";
  }
  if (preview && (!subtype || subtype === "array")) {
    const parts = preview.properties.map((property) => (subtype ? "" : `${property.name}: `) + textOf(property));
    const inside = [...parts, ...(preview.overflow ? ["…"] : [])].join(", ");
    return subtype ? `[${inside}]` : `${description === "Object" ? "" : `${description} `}{${inside}}`;
  }
  return String(description ?? value).split("\n")[0].slice(0, MAX_TEXT) || type;
}

class Values {
  #post;
  /** @type {(() => Variable[])[]} A reference is a place in this, from 1. */
  #contents = [];

  /** @param {import("./scripts.cjs").Post} post */
  constructor(post) {
    this.#post = post;
  }

  forget() {
    this.#contents = [];
    this.#post("Runtime.releaseObjectGroup", { objectGroup: GROUP });
  }

  /** @param {number} reference */
  childrenOf(reference) {
    return this.#contents[reference - 1]();
  }

  /** The scopes inside the function, the innermost first, and `this`. @param {CallFrame} frame @returns {number} */
  localsOf(frame) {
    const own = frame.scopeChain.slice(0, Math.max(frame.scopeChain.findIndex(({ type }) => type === "local" || type === "module"), 0) + 1);
    return this.#contents.push(() => {
      const all = own.flatMap(({ object }) => this.#fieldsOf(object));
      if (frame.this.objectId && !/^(global|Object|Window)$/.test(frame.this.className ?? "")) {
        all.push(this.#variable("this", frame.this));
      }
      return all.filter(({ name }, at) => !name.startsWith("__vi") && all.findIndex((other) => other.name === name) === at);
    });
  }

  /** @param {CallFrame} frame @param {string} written */
  evaluate(frame, written) {
    const expression = this.#withImports(frame, written);
    const { result, exceptionDetails } = this.#post("Debugger.evaluateOnCallFrame", {
      callFrameId: frame.callFrameId,
      expression,
      objectGroup: GROUP,
      generatePreview: true,
    });
    if (exceptionDetails) {
      throw new Error(textOf(result));
    }
    const variable = this.#variable("", result);
    return { ...variable, result: variable.value };
  }

  /**
   * Declares the imported names that an expression has, which compiling has turned into properties.
   * @param {CallFrame} frame @param {string} expression
   */
  #withImports(frame, expression) {
    const visible = frame.scopeChain.filter(({ type }) => type !== "global").flatMap(({ object }) => this.#properties(object));
    const wanted = new Set(expression.match(/[\p{ID_Start}_$][\p{ID_Continue}$]*/gu));
    ["default", ...visible.map(({ name }) => name)].forEach((name) => wanted.delete(name));
    let declarations = "";
    for (const { name, value } of visible) {
      if (value?.objectId && this.#isImportedModule(name, value)) {
        for (const exported of this.#properties(value).filter((property) => wanted.delete(property.name))) {
          declarations += `const ${exported.name} = ${name}.${exported.name}; `;
        }
      }
    }
    return declarations ? `{ ${declarations}${expression}\n}` : expression;
  }

  /** @param {string} name @param {RemoteObject} value */
  #isImportedModule(name, value) {
    if (VITE_IMPORT.test(name)) {
      return true;
    }
    return COMPILED_IMPORT.test(name) && this.#properties(value).some((property) => property.name === "__esModule");
  }

  /** @param {RemoteObject} object @param {boolean} [generatePreview] @returns {import("node:inspector").Runtime.PropertyDescriptor[]} */
  #properties({ objectId }, generatePreview) {
    const { result, privateProperties = [] } = this.#post("Runtime.getProperties", { objectId, ownProperties: true, generatePreview });
    return [...result, ...privateProperties];
  }

  /** @param {RemoteObject} object @returns {Variable[]} */
  #fieldsOf(object) {
    return this.#properties(object, true)
      .slice(0, MAX_FIELDS)
      .map(({ name, value, get }) => (value ? this.#variable(name, value) : { name, value: get ? "(getter)" : "undefined" }));
  }

  /** @param {RemoteObject} collection @returns {Variable[]} */
  #elementsOf({ objectId }) {
    const { result } = this.#post("Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: String(firstElements),
      arguments: [{ value: MAX_ELEMENTS }],
      objectGroup: GROUP,
    });
    return this.#fieldsOf(result).filter(({ name }) => name !== "length");
  }

  /** @param {string} name @param {RemoteObject} object @returns {Variable} */
  #variable(name, object) {
    const variable = { name, value: textOf(object), type: object.className ?? object.subtype ?? object.type };
    if (/^(array|typedarray|map|set)$/.test(object.subtype ?? "")) {
      const length = Number(/\((\d+)\)/.exec(object.description ?? "")?.[1]);
      if (!length) {
        return variable;
      }
      const variablesReference = this.#contents.push(() => this.#elementsOf(object));
      return { ...variable, indexedVariables: length, variablesReference };
    }
    if (object.type === "object" && object.objectId) {
      return { ...variable, variablesReference: this.#contents.push(() => this.#fieldsOf(object)) };
    }
    return variable;
  }
}

module.exports = { Values };

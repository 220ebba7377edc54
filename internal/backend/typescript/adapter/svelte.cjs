// Makes a language plugin of svelte2tsx, the generator behind svelte-check and Svelte's editor plugins.
"use strict";
const { createRequire } = require("node:module");
const { basename, dirname, join } = require("node:path");
const { Document, lastAtOrBefore, normalize } = require("./files.cjs");
const { scriptsOf } = require("./scripts.cjs");
const { unexpectedToken } = require("./vue.cjs");

/** @typedef {{source: number, generated: number, length: number}} Mapping */

/**
 * @typedef {object} Generated
 * @property {string} text
 * @property {Mapping[]} mappings The text that is the same on both sides.
 * @property {(offset: number) => number | undefined} toSource Where an error at an offset belongs, if anywhere.
 * @property {{message: string, offset: number}} [error] Why the component does not parse.
 */

const kitSettings = {
  paramsPath: "src/params",
  serverHooksPath: "src/hooks.server",
  clientHooksPath: "src/hooks.client",
  universalHooksPath: "src/hooks",
};

const unusedLabel = 7028;
const unusedExpression = 2695;
const duplicateKey = [1117, 2300];
const wrongArgumentCount = 2554;

/**
 * @param {import("./project.cjs").Project} project
 * @param {NodeJS.Require} ours
 * @returns {import("./components.cjs").Framework}
 */
function sveltePlugin({ ts, dir, host, generated: service }, ours) {
  const theirs = createRequire(join(dir, "index.js"));
  const load = find(theirs, "svelte/package.json") ? theirs : ours;
  const { svelte2tsx, internalHelpers } = ours("svelte2tsx");
  const { decode } = ours("@jridgewell/sourcemap-codec");
  const svelteDir = dirname(load.resolve("svelte/package.json"));
  const isSvelte3 = load("svelte/package.json").version.startsWith("3.");
  const globals = internalHelpers.get_global_types(ts.sys, isSvelte3, svelteDir, dirname(ours.resolve("svelte2tsx")));
  adaptHost(host, globals.map(normalize));

  /** @type {(path: string, source: Document, isTsFile: boolean) => Generated} */
  function fromComponent(path, source, isTsFile) {
    const { parse, VERSION: version } = load("svelte/compiler");
    try {
      const options = { filename: basename(path), mode: "ts", isTsFile, emitJsDoc: true, parse, version };
      const { code, map } = svelte2tsx(source.text, options);
      return { text: code, ...fromSourceMap(source, new Document(code), decode(map.mappings)) };
    } catch (thrown) {
      const failure = /** @type {Error & {position?: number[], pos?: number}} */ (thrown);
      const error = { message: failure.message.split("\n")[0], offset: failure.position?.[0] ?? failure.pos ?? 0 };
      return { text: "export default /** @type {any} */ (JSON.parse(''));", mappings: [], toSource: () => undefined, error };
    }
  }

  /**
   * SvelteKit's routes and hooks get their types without naming them.
   * @type {(path: string, source: Document) => Generated}
   */
  function fromKitFile(path, { text }) {
    const parse = () => ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
    const typed = internalHelpers.upsertKitFile(ts, path, kitSettings, parse) ?? { text, addedCode: [] };
    const mappings = [{ source: 0, generated: 0, length: text.length }];
    for (const { originalPos, total } of typed.addedCode) {
      const last = mappings[mappings.length - 1];
      last.length = originalPos - last.source;
      mappings.push({ source: originalPos, generated: originalPos + total, length: text.length - originalPos });
    }
    /** @param {number} offset */
    const toSource = (offset) => {
      const { pos, inGenerated } = internalHelpers.toOriginalPos(offset, typed.addedCode);
      return inGenerated ? undefined : pos;
    };
    return { text: typed.text, mappings, toSource };
  }

  const isKit = find(theirs, "@sveltejs/kit/package.json") !== "";
  const plugin = {
    getLanguageId: (/** @type {string} */ path) => (path.endsWith(".svelte") ? "svelte" : undefined),
    /** @type {(path: string, languageId: string, source: Document) => object | undefined} */
    createVirtualCode(path, languageId, source) {
      if (languageId === "svelte") {
        const isTypeScript = scriptsOf(source.text).some(({ lang }) => lang === "ts" || lang === "typescript");
        return virtualCode(fromComponent(path, source, isTypeScript), isTypeScript);
      }
      const isRoute = isKit && /\.[jt]s$/.test(path) && internalHelpers.isKitFile(path, kitSettings);
      return isRoute ? virtualCode(fromKitFile(path, source), path.endsWith(".ts")) : undefined;
    },
    typescript: {
      extraFileExtensions: [{ extension: "svelte", isMixedContent: true, scriptKind: ts.ScriptKind.Deferred }],
      getServiceScript: (/** @type {ReturnType<typeof virtualCode>} */ code) => ({
        code,
        extension: ".ts",
        scriptKind: code.isTypeScript ? ts.ScriptKind.TS : ts.ScriptKind.JS,
        preventLeadingOffset: true,
      }),
    },
  };
  return {
    plugin,
    // Volar would drop an error that begins or ends in generated code, such as that of a missing property.
    diagnostics: (path, /** @type {Generated} */ { text, toSource }, ask) =>
      ask(service).flatMap((diagnostic) => {
        const start = toSource(diagnostic.start ?? 0);
        const isArtifact = path.endsWith(".svelte") && isCausedByGenerator(diagnostic, text);
        return start === undefined || isArtifact ? [] : [{ ...diagnostic, start }];
      }),
    syntaxErrors: (/** @type {Generated} */ { error }) =>
      (error ? [error] : []).map(({ message, offset }) => ({
        file: undefined,
        start: offset,
        length: 0,
        messageText: message,
        code: unexpectedToken,
        category: ts.DiagnosticCategory.Error,
      })),
  };
}

/**
 * Returns the path of a module, or "".
 * @param {NodeJS.Require} load
 * @param {string} name
 */
function find(load, name) {
  try {
    return load.resolve(name);
  } catch {
    return "";
  }
}

/**
 * Adds what the generated code refers to. It also hides Svelte's own `declare module '*.svelte'`, which would make the
 * import of a missing component pass.
 * @param {import("typescript").LanguageServiceHost} host
 * @param {string[]} globals
 */
function adaptHost(host, globals) {
  const { getScriptFileNames, getScriptSnapshot, getCompilationSettings } = host;
  const hasComponents = () => getScriptFileNames().some((path) => path.endsWith(".svelte"));
  host.getScriptFileNames = () => [...getScriptFileNames(), ...(hasComponents() ? globals : [])];
  host.getCompilationSettings = () => {
    const options = getCompilationSettings();
    if (options.declaration && !options.composite && hasComponents()) {
      options.declaration = options.declarationMap = false; // As in svelte-check.
    }
    return options;
  };
  host.getScriptSnapshot = (path) => {
    const snapshot = getScriptSnapshot(path);
    if (!snapshot || !/\/node_modules\/svelte\/types\/(index|runtime\/ambient)\.d\.ts$/.test(path)) {
      return snapshot;
    }
    return new Document(snapshot.getText(0, snapshot.getLength()).replace("module '*.svelte'", "module '*.unused'"));
  };
}

/**
 * Lets `./state.svelte` mean state.svelte.ts, as svelte-check does even where imports need their extensions.
 * Call it after Volar has decorated the host.
 * @param {import("./project.cjs").Project} project
 */
function resolveRuneModules(project) {
  const { resolveModuleNameLiterals } = project.host;
  project.host.resolveModuleNameLiterals = (literals, importer, reference, ...rest) =>
    (resolveModuleNameLiterals?.(literals, importer, reference, ...rest) ?? []).map((result, i) => {
      const name = literals[i].text;
      return result.resolvedModule || !name.endsWith(".svelte") ? result : project.resolve(name, importer, reference, undefined);
    });
}

/**
 * @param {import("typescript").Diagnostic} diagnostic
 * @param {string} text is the generated code.
 */
function isCausedByGenerator({ code, start = 0 }, text) {
  const before = text.slice(0, start);
  /** @type {(open: string, close: string) => boolean} */
  const isAfter = (open, close) => before.lastIndexOf(open) > before.lastIndexOf(close);
  return (
    isAfter("/*Ωignore_startΩ*/", "/*Ωignore_endΩ*/") ||
    (code === unusedLabel && text.startsWith("$:", start)) ||
    (code === unusedExpression && isAfter("$:", "\n")) ||
    (duplicateKey.includes(code) && isAfter("svelteHTML.createElement(", "});")) ||
    (code === wrongArgumentCount && before.endsWith("__sveltets_2_ensureTransition("))
  );
}

/**
 * @param {Document} source
 * @param {Document} generated
 * @param {number[][][]} lines The decoded source map.
 */
function fromSourceMap(source, generated, lines) {
  const segments = lines.flatMap((line, number) =>
    line.map(([column, , sourceLine, sourceColumn]) => ({
      generated: generated.offsetAt({ line: number, character: column }),
      source: source.offsetAt({ line: sourceLine, character: sourceColumn }),
    })),
  );
  const scripts = scriptsOf(source.text);
  /** @type {Mapping[]} */
  const mappings = [];
  for (const segment of segments) {
    const character = source.text[segment.source];
    // The first letter of an attribute is replaced, together with the quotation mark before it.
    const isQuoted = character !== '"' && generated.text[segment.generated] === '"';
    const at = segment.generated + (isQuoted ? 1 : 0);
    // A mapping also matches at its end, so punctuation in markup would lead to the generated name after it.
    const isInScript = scripts.some(({ start, end }) => start <= segment.source && segment.source < end);
    if (generated.text[at] !== character || !(isInScript || /[\p{ID_Continue}$]/u.test(character))) {
      continue;
    }
    const last = mappings.at(-1);
    if (last && last.source + last.length === segment.source && last.generated + last.length === at) {
      last.length++;
    } else {
      mappings.push({ source: segment.source, generated: at, length: 1 });
    }
  }
  const starts = segments.map((segment) => segment.generated);
  /** @param {number} offset */
  const toSource = (offset) => {
    const segment = segments[lastAtOrBefore(starts, offset)];
    const isOnLine = segment?.generated <= offset && !generated.text.slice(segment.generated, offset).includes("\n");
    return isOnLine ? segment.source : undefined;
  };
  return { mappings, toSource };
}

/**
 * Returns the pairs of generated names that are one name in the component: a store with its `$` variable, and an
 * `export let` with its property.
 * @param {string} text
 */
function linksIn(text) {
  /** @type {[number, number][]} */
  const pairs = [];
  for (const { index, 0: all, 1: name } of text.matchAll(/\$([\w$]+) = __sveltets_2_store_get\(\1(?=\))/g)) {
    pairs.push([index, index + all.length - name.length]);
  }
  const props = text.lastIndexOf("return { props: {");
  const line = props < 0 ? "" : text.slice(props).split(/, (?:exports|slots): /)[0];
  for (const { index, 1: name } of line.matchAll(/(?<![\w$])([\w$]+): \1(?![\w$])/g)) {
    for (const key of line.matchAll(/([\w$]+)\??:/g)) {
      if (key[1] === name) {
        pairs.push([props + key.index, props + index + name.length + ": ".length]);
      }
    }
  }
  return pairs.map(([from, to]) => ({ sourceOffsets: [from], generatedOffsets: [to], lengths: [1], data: undefined }));
}

/**
 * @param {Generated} generated
 * @param {boolean} isTypeScript
 */
function virtualCode(generated, isTypeScript) {
  const data = { verification: true, completion: true, semantic: true, navigation: true };
  return {
    ...generated,
    isTypeScript,
    id: "root",
    languageId: isTypeScript ? "typescript" : "javascript",
    snapshot: new Document(generated.text),
    mappings: generated.mappings.map((mapping) => ({
      sourceOffsets: [mapping.source],
      generatedOffsets: [mapping.generated],
      lengths: [mapping.length],
      data,
    })),
    linkedCodeMappings: linksIn(generated.text),
  };
}

module.exports = { resolveRuneModules, sveltePlugin };

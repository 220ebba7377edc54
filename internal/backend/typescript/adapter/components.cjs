// Lets a project read Vue and Svelte components. Their makers' plugins generate TypeScript, and Volar maps positions.
"use strict";
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { scriptsOf } = require("./scripts.cjs");
const { resolveRuneModules, sveltePlugin } = require("./svelte.cjs");
const { vuePlugin } = require("./vue.cjs");

/** @typedef {import("typescript").Diagnostic} Diagnostic */
/** @typedef {import("typescript").LanguageService} LanguageService */

/**
 * A language plugin of Volar, with what we need besides.
 * @typedef {object} Framework
 * @property {any} plugin
 * @property {(path: string, code: any, ask: (service: LanguageService) => Diagnostic[]) => Diagnostic[] | undefined} diagnostics
 *   Returns those of a component, given its virtual code, or undefined to leave them to Volar.
 * @property {(code: any) => Diagnostic[]} syntaxErrors Returns those of a component's markup.
 */

const componentExtensions = [".vue", ".svelte"];

/** @param {string} path */
const isComponent = (path) => componentExtensions.some((extension) => path.endsWith(extension));

/** @param {import("./project.cjs").Project} project */
function addComponents(project) {
  const { ts, workspace, host, generated } = project;
  const { files, options } = workspace;
  const ours = createRequire(join(options.plugins, "index.js"));
  /** @type {Framework[]} */
  const frameworks = [];
  if (options.extensions.includes(".vue")) {
    const own = workspace.nearest(options.vue, project.dir);
    frameworks.push(vuePlugin(project, own ? createRequire(join(own, "index.js")) : ours));
  }
  if (options.extensions.includes(".svelte")) {
    frameworks.push(sveltePlugin(project, ours));
  }

  const volar = ours("@volar/typescript");
  const plugins = [...frameworks.map(({ plugin }) => plugin), { getLanguageId: volar.resolveFileLanguageId }];
  const language = ours("@volar/language-core").createLanguage(plugins, new Map(), (/** @type {string} */ path) => {
    const document = files.get(path);
    if (document) {
      language.scripts.set(path, document);
    } else {
      language.scripts.delete(path);
    }
  });
  volar.decorateLanguageServiceHost(ts, language, host);
  resolveRuneModules(project);
  const { proxy, initialize } = volar.createProxyLanguageService({ ...generated, findRenameLocations: markingKeys(generated) });
  initialize(language);

  return {
    /** @type {LanguageService} */
    service: proxy,
    /** @type {(path: string, ask: (service: LanguageService) => Diagnostic[]) => Diagnostic[]} */
    diagnostics(path, ask) {
      const virtual = language.scripts.get(path)?.generated;
      const framework = frameworks.find(({ plugin }) => plugin === virtual?.languagePlugin);
      const found = framework?.diagnostics(path, virtual.root, ask) ?? ask(proxy);
      return [...(framework?.syntaxErrors(virtual.root) ?? []), ...found];
    },
  };
}

/**
 * Returns findRenameLocations, which also says whether each is a key. Only the generated code shows that of a shorthand.
 * @param {LanguageService} service
 */
function markingKeys(service) {
  return (/** @type {Parameters<LanguageService["findRenameLocations"]>} */ ...args) =>
    service.findRenameLocations(...args)?.map((location) => {
      const end = location.textSpan.start + location.textSpan.length;
      const after = service.getProgram()?.getSourceFile(location.fileName)?.text.slice(end, end + 2) ?? "";
      return { ...location, isKey: location.suffixText !== undefined || /^['"]?:/.test(after) };
    });
}

/**
 * Returns the edit that renames a location in a component.
 * @param {string} path
 * @param {string} text
 * @param {import("typescript").RenameLocation & {isKey?: boolean}} location
 * @param {string} oldName
 * @param {string} newName
 * @returns {import("typescript").TextChange | undefined} undefined where it is renamed as in any source.
 */
function renameInComponent(path, text, { textSpan, isKey, prefixText, suffixText }, oldName, newName) {
  const { start, length } = textSpan;
  const written = text.slice(start, start + length);
  if (written === "$" + oldName) {
    return { span: textSpan, newText: "$" + newName }; // It subscribes to a store.
  }
  if (scriptsOf(text).some((script) => script.start <= start && start < script.end)) {
    return undefined;
  }
  const before = text.slice(0, start);
  const after = text.slice(start + length);
  const hyphenated = newName.replace(/\B[A-Z]/g, "-$&").toLowerCase();
  const name = written.includes("-") ? hyphenated : newName;
  const camelCase = written.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
  const [key, value] = isKey ? [name, camelCase] : [written, newName];
  const isVue = path.endsWith(".vue");
  const near = before.slice(-20);
  const open = innermostBracket(before);
  if (isVue && /\s(?:v-bind)?:$/.test(near) && /^[\s/>]/.test(after) && !/^\s*=/.test(after)) {
    return { span: textSpan, newText: `${key}="${value}"` };
  }
  if (!isVue && /\s(?:bind|class|style|let):$/.test(near) && /^[\s/>]/.test(after)) {
    return { span: textSpan, newText: `${key}={${value}}` };
  }
  const isOutermost = open >= 0 && innermostBracket(before.slice(0, open)) < 0;
  if (!isVue && isOutermost && /\s\{$/.test(near) && after.startsWith("}") && (prefixText || suffixText)) {
    return { span: { start: start - 1, length: length + 2 }, newText: `${key}={${value}}` };
  }
  const isInterpolation = text[open - 1] === "{";
  if (isVue && text[open] === "{" && !isInterpolation && /[{,]$/.test(before.trimEnd()) && /^\s*[,}]/.test(after)) {
    return { span: textSpan, newText: `${key}: ${value}` };
  }
  return name === newName ? undefined : { span: textSpan, newText: name };
}

/**
 * Returns the offset of the last bracket that a text leaves open, or -1.
 * @param {string} text
 */
function innermostBracket(text) {
  let depth = 0;
  for (let i = text.length - 1; i >= 0; i--) {
    if (")]}".includes(text[i])) {
      depth++;
    } else if ("([{".includes(text[i]) && depth-- === 0) {
      return i;
    }
  }
  return -1;
}

module.exports = { addComponents, isComponent, renameInComponent };

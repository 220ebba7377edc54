// Sets up Vue's language plugin, as vue-tsc does.
"use strict";
const { normalize } = require("./files.cjs");

/** TypeScript's code for "Unexpected token", by which the client knows a syntax error. */
const unexpectedToken = 1012;

/**
 * @param {import("./project.cjs").Project} project
 * @param {NodeJS.Require} load finds @vue/language-core.
 * @returns {import("./components.cjs").Framework}
 */
function vuePlugin({ ts, workspace, dir, contents }, load) {
  const core = load("@vue/language-core");
  /** @type {(path: string, text: string) => void} */
  const writeFile = (path, text) => void workspace.files.virtual.set(normalize(path), text);
  const system = { ...ts.sys, writeFile };
  const { vueOptions } = contents.config
    ? core.createParsedCommandLine(ts, system, contents.config.path)
    : core.createParsedCommandLineByJson(ts, system, dir, {});
  // Versions 3.0 and 3.1 each have their own way to write the global types.
  core.writeGlobalTypes?.(vueOptions, writeFile);
  if (core.createGlobalTypesWriter) {
    vueOptions.globalTypesPath = core.createGlobalTypesWriter(vueOptions, writeFile);
  }
  return {
    plugin: core.createVueLanguagePlugin(ts, contents.options, vueOptions, (/** @type {string} */ path) => path),
    diagnostics: () => undefined,
    syntaxErrors(code) {
      const { template } = code.ir ?? code.sfc ?? {};
      /** @type {{message: string, loc?: {start: {offset: number}}}[]} */
      const errors = template?.lang === "html" && vueOptions.target >= 3 ? template.errors : [];
      return errors.map(({ message, loc }) => ({
        file: undefined,
        start: template.startTagEnd + (loc?.start.offset ?? 0),
        length: 0,
        messageText: message,
        code: unexpectedToken,
        category: ts.DiagnosticCategory.Error,
      }));
    },
  };
}

module.exports = { unexpectedToken, vuePlugin };

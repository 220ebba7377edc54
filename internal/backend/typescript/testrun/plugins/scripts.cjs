// Maps between the code that V8 runs and the sources that it was compiled from.
"use strict";
const fs = require("node:fs");
const { SourceMap } = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

/** @typedef {import("node:inspector").Debugger.Location} Location */
/** @typedef {(method: string, params?: object) => any} Post */

/** Vite reaches each export through such a getter, which its map gives to whatever is near. */
const EXPORT_GETTER = /__vite_ssr_exportName__\(.*?catch \{\} \}\);|Object\.defineProperty\(__vite_ssr_exports__, .*?\}\);/g;

/** V8 stops at the end of a return statement. Without whitespace, as from tsx, that is the brace of the next line. */
const RETURN_AND_BRACE = /\breturn\b[^;{}]*\}$/;
const LONGEST_RETURN = 200;

/** @param {string} url */
const fileOf = (url) => (url.startsWith("file:") ? fileURLToPath(url) : url);

class Script {
  #parsed;
  #post;
  /**
   * It is null if there is no source map, and undefined until it is needed.
   * @type {{map: SourceMap, sources: Map<string, string>} | null | undefined}
   */
  #mapping;
  /** @type {string[] | undefined} */
  #lines;

  /** @param {import("node:inspector").Debugger.ScriptParsedEventDataType} parsed @param {Post} post */
  constructor(parsed, post) {
    this.#parsed = parsed;
    this.#post = post;
    this.file = parsed.url.startsWith("file:///") ? path.normalize(fileOf(parsed.url)) : parsed.url;
  }

  #mapped() {
    if (this.#mapping === undefined) {
      // A library's sources are rarely installed with it.
      this.#mapping = /[\\/]node_modules[\\/]/.test(this.file) ? null : this.#readMap();
    }
    return this.#mapping;
  }

  #readMap() {
    const url = this.#parsed.sourceMapURL ?? "";
    const inline = url.startsWith("data:");
    try {
      const place = inline ? this.file : path.resolve(path.dirname(this.file), fileOf(url));
      const payload = JSON.parse(String(inline ? Buffer.from(url.slice(url.indexOf(",") + 1), "base64") : fs.readFileSync(place)));
      const resolve = (/** @type {string} */ source) => path.resolve(path.dirname(place), payload.sourceRoot ?? "", fileOf(source));
      // A runner's map of one source is that of the script's own file, however it spells that.
      const isOwn = inline && payload.sources.length === 1 && path.basename(payload.sources[0]) === path.basename(this.file);
      return {
        map: new SourceMap(payload),
        sources: new Map(payload.sources.map((source) => [source, isOwn ? this.file : resolve(source)])),
      };
    } catch {
      return null; // Without a map that can be read, the script is its own source.
    }
  }

  /** @param {string} file */
  holds(file) {
    return this.file === file || [...(this.#mapped()?.sources.values() ?? [])].includes(file);
  }

  /** @param {Location} location @returns {{file: string, line: number} | undefined} Nothing for code that a compiler has added. */
  placeOf({ lineNumber, columnNumber = 0 }) {
    const mapping = this.#mapped();
    if (!mapping) {
      return { file: this.file, line: lineNumber + 1 };
    }
    this.#lines ??= this.#post("Debugger.getScriptSource", { scriptId: this.#parsed.scriptId }).scriptSource.split("\n");
    const code = this.#lines[lineNumber] ?? "";
    const at = lineNumber === 0 ? columnNumber - this.#parsed.startColumn : columnNumber;
    const endsReturn = code[at] === "}" && RETURN_AND_BRACE.test(code.slice(Math.max(at - LONGEST_RETURN, 0), at + 1));
    const entry = mapping.map.findEntry(lineNumber, endsReturn ? columnNumber - 1 : columnNumber);
    const file = entry.generatedLine === lineNumber && mapping.sources.get(entry.originalSource);
    return file && !this.#inGetter(code, at) ? { file, line: entry.originalLine + 1 } : undefined;
  }

  /** @param {string} code A line. @param {number} at */
  #inGetter(code, at) {
    return [...code.matchAll(EXPORT_GETTER)].some((found) => found.index <= at && at < found.index + found[0].length);
  }

  /**
   * Finds the first place to stop at on a line of a source, or else on the next that has one.
   * @param {string} file @param {number} wanted
   */
  stopAt(file, wanted) {
    let best;
    for (const location of this.#stops()) {
      const place = this.placeOf(location);
      if (place?.file === file && place.line >= wanted && (!best || place.line < best.line)) {
        best = { location, line: place.line };
      }
    }
    if (!best) {
      throw new Error("no code runs at this line or after it");
    }
    return best;
  }

  /** V8 gives a limited number at a time. @returns {Generator<Location>} */
  *#stops() {
    const { scriptId } = this.#parsed;
    for (let start = { scriptId, lineNumber: 0, columnNumber: 0 }; ; ) {
      const { locations } = this.#post("Debugger.getPossibleBreakpoints", { start });
      const last = locations.at(-1);
      if (!last || (last.lineNumber === start.lineNumber && last.columnNumber < start.columnNumber)) {
        return;
      }
      yield* locations;
      if (locations.length === 1) {
        return;
      }
      start = { scriptId, lineNumber: last.lineNumber, columnNumber: last.columnNumber + 1 };
    }
  }
}

module.exports = { Script };

// Finds the scripts of a component.
"use strict";

const commentOrScript = /<!--[^]*?-->|(<script(?:\s(?:"[^"]*"|'[^']*'|[^"'>])*)?(?<!\/)>)([^]*?)<\/script\s*>/g;

/** @param {string} text */
function scriptsOf(text) {
  return [...text.matchAll(commentOrScript)]
    .filter((match) => match[1])
    .map(({ index, 1: tag, 2: code }) => ({
      start: index + tag.length,
      end: index + tag.length + code.length,
      lang: /\slang\s*=\s*["']?(\w+)/.exec(tag)?.[1] ?? "js",
    }));
}

/**
 * Returns a component with spaces for all but its scripts.
 * @param {string} text
 */
function onlyScripts(text) {
  return scriptsOf(text).reduce((kept, { start, end }) => kept.padEnd(start) + text.slice(start, end) + "\n", "");
}

module.exports = { onlyScripts, scriptsOf };

// The texts that the compiler sees: those that the client has opened, and otherwise the disk's.
"use strict";
const fs = require("node:fs");
const { posix } = require("node:path");
const url = require("node:url");

/** @typedef {{line: number, character: number}} Position */
/** @typedef {{start: number, length: number}} Span */

/** @param {string} path */
const normalize = (path) => (process.platform === "win32" ? path.replaceAll("\\", "/") : path);
/** @param {string} uri */
const pathOf = (uri) => normalize(url.fileURLToPath(uri));
/** @param {string} path */
const uriOf = (path) => url.pathToFileURL(path).href;
/** @type {(dir: string, path: string) => boolean} */
const isWithin = (dir, path) => path === dir || path.startsWith(dir + "/");
/** @param {string} path */
const isInstalled = (path) => path.includes("/node_modules/");

let lastVersion = 0;

/** One version of a file. It is also a script snapshot. */
class Document {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.version = String(++lastVersion);
    /** @type {number[] | undefined} */
    this.starts = undefined;
  }

  /** @type {(start: number, end: number) => string} */
  getText = (start, end) => this.text.slice(start, end);
  getLength = () => this.text.length;
  getChangeRange = () => undefined;

  /** Lines end as they do for the client, and not at each character that ends one for TypeScript. */
  get lineStarts() {
    const terminator = this.text.includes("\n") ? /\n/g : /\r/g;
    return (this.starts ??= [0, ...Array.from(this.text.matchAll(terminator), (match) => match.index + 1)]);
  }

  /** @param {Position} position */
  offsetAt({ line, character }) {
    return Math.min((this.lineStarts[line] ?? Infinity) + character, this.text.length);
  }

  /** @param {number} offset */
  positionAt(offset) {
    const starts = this.lineStarts;
    const line = lastAtOrBefore(starts, offset);
    return { line, character: offset - starts[line] };
  }

  /** @param {Span} span */
  rangeOf({ start, length }) {
    return { start: this.positionAt(start), end: this.positionAt(start + length) };
  }
}

/**
 * Returns the index of the last of some ascending numbers that is at most a limit, or 0.
 * @param {number[]} numbers
 * @param {number} limit
 */
function lastAtOrBefore(numbers, limit) {
  let low = 0;
  for (let high = numbers.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= limit) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

/** @param {string} path */
function stampOf(path) {
  try {
    const stat = fs.statSync(path, { throwIfNoEntry: false });
    return stat && `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs} ${stat.ino}`;
  } catch {
    return undefined;
  }
}

class Files {
  /**
   * @param {string} root
   * @param {import("typescript").System} system
   * @param {Record<string, string>} manifests replace those of some packages, by their real folders.
   */
  constructor(root, system, manifests) {
    this.root = root;
    this.system = system;
    this.manifests = new Map(Object.entries(manifests).map(([dir, text]) => [normalize(dir), text]));
    /** @type {Map<string, Document>} */
    this.documents = new Map();
    /** @type {Set<string>} */
    this.opened = new Set();
    /** @type {Map<string, string>} What a plugin would have written to disk. */
    this.virtual = new Map();
    /** @type {Map<string, string | undefined>} The state of what was read, and that the client does not track. */
    this.stamps = new Map();
    /** version counts all changes, and listVersion those of the set of open sources. */
    this.version = 0;
    this.listVersion = 0;
  }

  /**
   * @param {string} path
   * @param {string} text
   */
  open(path, text) {
    if (this.documents.get(path)?.text !== text) {
      this.version += this.documents.has(path) || this.isSource(path) ? 1 : 0;
      this.documents.set(path, new Document(text));
    }
    if (!this.opened.has(path) && this.isSource(path)) {
      this.listVersion++;
    }
    this.opened.add(path);
  }

  /** @param {string} path */
  close(path) {
    this.opened.delete(path);
    if (this.isSource(path)) {
      this.listVersion++;
      this.forget(path);
    }
  }

  /**
   * Has a file read again, unless it is open.
   * @param {string} path
   */
  forget(path) {
    if (!this.opened.has(path) && this.documents.delete(path)) {
      this.version++;
    }
  }

  /** @param {string} path */
  isSource(path) {
    return isWithin(this.root, path) && !isInstalled(path.slice(this.root.length));
  }

  sources() {
    return [...this.opened].filter((path) => this.isSource(path)).sort();
  }

  /** @param {string} path */
  get(path) {
    if (!this.documents.has(path)) {
      const text = this.read(path);
      if (text !== undefined) {
        this.documents.set(path, new Document(text));
      }
    }
    return this.documents.get(path);
  }

  /** @param {string} path */
  read(path) {
    if (this.opened.has(path)) {
      return this.documents.get(path)?.text;
    }
    this.track(path);
    const isManifest = this.manifests.size > 0 && posix.basename(path) === "package.json";
    const manifest = isManifest ? this.manifests.get(this.realpath(posix.dirname(path))) : undefined;
    return manifest ?? this.virtual.get(path) ?? this.system.readFile(path);
  }

  /** @param {string} path */
  exists(path) {
    if (this.opened.has(path) || this.virtual.has(path)) {
      return true;
    }
    this.track(path);
    return this.system.fileExists(path);
  }

  /** @param {string} dir */
  directoryExists(dir) {
    if (this.system.directoryExists(dir)) {
      return true;
    }
    this.track(dir);
    return [...this.virtual.keys()].some((path) => isWithin(dir, path));
  }

  /** @param {string} path */
  realpath(path) {
    return normalize(this.system.realpath?.(path) ?? path);
  }

  /**
   * Notes the state of JSON files, of what is beside the project, and of hidden folders, where frameworks generate types.
   * @param {string} path
   */
  track(path) {
    if (this.stamps.has(path) || path.endsWith("/package.json")) {
      return;
    }
    const isUntracked = isInstalled(path + "/")
      ? path.includes("/node_modules/.prisma")
      : !isWithin(this.root, path) || /\/\.|\.json$/.test(path.slice(this.root.length));
    if (isUntracked) {
      this.stamps.set(path, stampOf(path));
    }
  }

  /** Forgets the tracked files that have changed, and reports whether there were any. */
  refresh() {
    const changed = [...this.stamps].filter(([path, stamp]) => stampOf(path) !== stamp);
    for (const [path] of changed) {
      this.stamps.delete(path);
      this.forget(path);
    }
    return changed.length > 0;
  }
}

exports.Document = Document;
exports.Files = Files;
exports.isWithin = isWithin;
exports.lastAtOrBefore = lastAtOrBefore;
exports.normalize = normalize;
exports.pathOf = pathOf;
exports.uriOf = uriOf;

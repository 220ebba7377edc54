// Finds the configurations, and the project that each file belongs to.
"use strict";
const { posix } = require("node:path");
const v8 = require("node:v8");
const { Files, isWithin, normalize } = require("./files.cjs");
const { Project } = require("./project.cjs");

/** @typedef {typeof import("typescript")} TypeScript */

/**
 * @typedef {object} Options
 * @property {string} compiler The folder of the TypeScript for what has none in compilers.
 * @property {Record<string, string>} compilers The same for the folders that install their own.
 * @property {string[]} configs The configurations that the project's own checks use, the one that decides first.
 * @property {Record<string, string>} manifests The manifests that lead a workspace's packages to their sources.
 * @property {string[]} extensions Those of the components that the project has.
 * @property {string} plugins The folder of our plugins for components, or "".
 * @property {Record<string, string>} vue The folders that install their own Vue plugin, with where it is found from.
 */

/**
 * @typedef {object} Config
 * @property {string} path
 * @property {TypeScript} ts
 * @property {import("typescript").ParsedCommandLine} parsed
 * @property {Set<string>} roots
 */

/** Programs are dropped when they fill this share of the heap. */
const heapShare = 0.5;

/**
 * Returns the folders above a path, the nearest first.
 * @param {string} path
 */
function ancestors(path) {
  const dirs = [];
  for (let dir = posix.dirname(path); dir !== path; path = dir, dir = posix.dirname(dir)) {
    dirs.push(dir);
  }
  return dirs;
}

class Workspace {
  /**
   * @param {string} root
   * @param {Options} options
   */
  constructor(root, options) {
    this.root = root;
    this.options = options;
    this.configPaths = options.configs.map(normalize);
    this.files = new Files(root, require(options.compiler).sys, options.manifests);
    /** @type {Map<string, Project>} By name, the least recently used first. */
    this.projects = new Map();
    /** @type {Map<string, Config | undefined>} */
    this.configs = new Map();
    /** @type {Map<string, Config[]>} */
    this.configsByDir = new Map();
    /** Counts the reloads. */
    this.generation = 0;
  }

  /** Has configurations read and imports resolved again, after a file has come or gone. */
  reload() {
    this.configs.clear();
    this.configsByDir.clear();
    this.generation++;
  }

  discardPrograms(count = this.projects.size) {
    for (const [name, project] of [...this.projects].slice(0, count)) {
      this.projects.delete(name);
      project.dispose();
    }
  }

  /**
   * Returns the value for the innermost folder that has a path.
   * @param {Record<string, string>} byDir
   * @param {string} path
   */
  nearest(byDir, path) {
    const dirs = Object.keys(byDir).filter((dir) => isWithin(normalize(dir), path));
    return byDir[dirs.sort((a, b) => b.length - a.length)[0]];
  }

  /**
   * @param {string} path
   * @returns {TypeScript}
   */
  compilerFor(path) {
    return require(this.nearest(this.options.compilers, path) ?? this.options.compiler);
  }

  /** @param {string} path */
  config(path) {
    if (!this.configs.has(path)) {
      this.configs.set(path, this.files.exists(path) ? this.parse(path) : undefined);
    }
    return this.configs.get(path);
  }

  /**
   * @param {string} path
   * @returns {Config}
   */
  parse(path) {
    const ts = this.compilerFor(path);
    const host = {
      useCaseSensitiveFileNames: ts.sys.useCaseSensitiveFileNames,
      readDirectory: ts.sys.readDirectory,
      fileExists: (/** @type {string} */ file) => this.files.exists(file),
      readFile: (/** @type {string} */ file) => this.files.read(file),
    };
    const extensions = this.options.plugins ? this.options.extensions : [];
    const extra = extensions.map((extension) => ({ extension, isMixedContent: true, scriptKind: ts.ScriptKind.Deferred }));
    const source = ts.readJsonConfigFile(path, host.readFile);
    const parsed = ts.parseJsonSourceFileConfigFileContent(source, host, posix.dirname(path), undefined, path, undefined, extra);
    for (const included of [...Object.keys(parsed.wildcardDirectories ?? {}), ...parsed.fileNames.map(posix.dirname)]) {
      this.files.track(included);
    }
    return { path, ts, parsed, roots: new Set(parsed.fileNames) };
  }

  /**
   * Returns the configurations of a folder, each followed by those that it references.
   * @param {string} dir
   */
  configsIn(dir) {
    let configs = this.configsByDir.get(dir);
    if (!configs) {
      const standard = ["tsconfig.json", "jsconfig.json"].map((name) => posix.join(dir, name));
      const paths = new Set([...this.configPaths.filter((path) => posix.dirname(path) === dir), ...standard]);
      configs = [];
      for (const path of paths) {
        const config = this.config(path);
        if (config) {
          configs.push(config);
          config.parsed.projectReferences?.forEach((reference) => paths.add(config.ts.resolveProjectReferencePath(reference)));
        }
      }
      this.configsByDir.set(dir, configs);
    }
    return configs;
  }

  /** @returns {Config[]} */
  allConfigs() {
    return [...new Set(this.configPaths.flatMap((path) => this.configsIn(posix.dirname(path))))];
  }

  /**
   * Returns the nearest configuration whose `files` or `include` has a file.
   * @param {string} path
   */
  configListing(path) {
    const candidates = ancestors(path).flatMap((dir) => this.configsIn(dir));
    return candidates.find((config) => config.roots.has(path));
  }

  /**
   * Returns the nearest configuration that lists a file or imports it, or else any other that does.
   * @param {string} path
   */
  configOf(path) {
    for (const dir of ancestors(path)) {
      const configs = this.configsIn(dir);
      const imports = (/** @type {Config} */ config) => config.roots.size > 0 && this.configured(config).compiles(path);
      const found = configs.find((config) => config.roots.has(path)) ?? configs.find(imports);
      if (found) {
        return found;
      }
    }
    const all = this.allConfigs();
    // Shared code with no configuration of its own is checked with what imports it. Finding that loads every program.
    const mayBeShared = !/\.[cm]?jsx?$/.test(path) && !ancestors(path).some((dir) => this.configsIn(dir).length > 0);
    const imports = (/** @type {Config} */ config) => mayBeShared && config.roots.size > 0 && this.configured(config).has(path);
    return all.find((config) => config.roots.has(path)) ?? all.find(imports);
  }

  /** @param {string} path */
  projectOf(path) {
    if (!this.files.isSource(path)) {
      const loaded = [...this.projects.values()].reverse().find((project) => project.has(path));
      return loaded ?? this.project(path, this.root, () => ({ roots: [path] }));
    }
    const config = this.configOf(path);
    return config ? this.configured(config) : this.inferred(path);
  }

  /** @param {Config} config */
  configured({ path }) {
    return this.project(path, posix.dirname(path), () => {
      const config = this.config(path);
      return { config, roots: config?.parsed.fileNames ?? [] };
    }, path);
  }

  /**
   * Returns the project of the files below a configuration that it leaves out. They share its options and its
   * declaration files, so that their imports resolve.
   * @param {string} path
   */
  inferred(path) {
    /** @param {string} file */
    const homeOf = (file) => ancestors(file).find((dir) => this.configsIn(dir).length > 0) ?? this.root;
    const dir = homeOf(path);
    return this.project(dir, dir, () => {
      const [config] = this.configsIn(dir).filter(({ roots }, _, all) => roots.size > 0 || all.length === 1);
      const left = this.files.sources().filter((file) => homeOf(file) === dir && !this.configListing(file));
      const declarations = config?.parsed.fileNames.filter((file) => file.endsWith(".d.ts")) ?? [];
      return { config, roots: [...declarations, ...left] };
    });
  }

  /**
   * @param {string} name
   * @param {string} dir
   * @param {() => import("./project.cjs").Contents} list
   * @param {string} [configPath]
   */
  project(name, dir, list, configPath) {
    let project = this.projects.get(name);
    if (!project) {
      const heap = v8.getHeapStatistics();
      if (heap.used_heap_size > heap.heap_size_limit * heapShare) {
        this.discardPrograms(this.projects.size >> 1);
      }
      project = new Project(this, dir, list, configPath);
    }
    this.projects.delete(name);
    this.projects.set(name, project);
    return project;
  }

  /**
   * Yields the projects of some files, each once. One may be disposed when the next is loaded.
   * @param {string[]} paths
   */
  *projectsOf(paths) {
    const seen = new WeakSet();
    for (const path of paths) {
      const project = this.projectOf(path);
      if (!seen.has(project)) {
        seen.add(project);
        yield project;
      }
    }
  }
}

exports.Workspace = Workspace;

// A project is one program with its language service.
"use strict";
const { isWithin, normalize } = require("./files.cjs");
const { addComponents } = require("./components.cjs");

/** @typedef {import("./workspace.cjs").TypeScript} TypeScript */
/** @typedef {import("typescript").CompilerOptions} CompilerOptions */
/** @typedef {{config?: import("./workspace.cjs").Config, roots: string[]}} Contents */

/** @type {Map<TypeScript, import("typescript").DocumentRegistry>} Projects share the files that they have parsed. */
const registries = new Map();

/**
 * Returns the options for files that no configuration includes.
 * @param {TypeScript} ts
 * @param {CompilerOptions} [nearest]
 * @returns {CompilerOptions}
 */
function inferredOptions(ts, nearest) {
  const defaults = {
    strict: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve ?? ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler ?? ts.ModuleResolutionKind.NodeJs,
    esModuleInterop: true,
    resolveJsonModule: true,
    allowImportingTsExtensions: true,
  };
  const withoutOutput = { noEmit: true, composite: false, declaration: false, rootDir: undefined };
  return { jsx: ts.JsxEmit.Preserve, ...(nearest ?? defaults), ...withoutOutput, allowJs: true, checkJs: false };
}

class Project {
  /**
   * @param {import("./workspace.cjs").Workspace} workspace
   * @param {string} dir
   * @param {() => Contents} list
   * @param {string} [configPath] is unset for an inferred project.
   */
  constructor(workspace, dir, list, configPath) {
    this.workspace = workspace;
    this.dir = dir;
    this.list = list;
    this.configPath = configPath;
    const ts = (this.ts = workspace.compilerFor(dir));
    /** The states of the workspace for which the contents were listed, and the program's imports resolved. */
    this.listedAt = "";
    this.resolvedAt = workspace.generation;
    /** @type {Contents & {options: CompilerOptions}} */
    this.listed = { roots: [], options: {} };
    /** @type {Map<CompilerOptions, import("typescript").ModuleResolutionCache>} */
    this.resolutions = new Map();
    /** @type {import("typescript").CompilerHost | undefined} It pretends that referenced projects are built. */
    this.compilerHost = undefined;

    if (!registries.has(ts)) {
      registries.set(ts, ts.createDocumentRegistry(ts.sys.useCaseSensitiveFileNames, workspace.root));
    }
    this.host = this.createHost();
    /** The service that sees a component as the code that is generated from it. */
    this.generated = ts.createLanguageService(this.host, registries.get(ts));
    this.components = workspace.options.plugins ? addComponents(this) : undefined;
    this.service = this.components?.service ?? this.generated;
  }

  get contents() {
    const { generation, files } = this.workspace;
    const state = this.configPath ? `${generation}` : `${generation} ${files.listVersion}`;
    if (state !== this.listedAt) {
      const { config, roots } = this.list();
      const options = config && this.configPath ? config.parsed.options : inferredOptions(this.ts, config?.parsed.options);
      options.allowNonTsExtensions = true;
      // Before 5.6, tsc reports no errors of declarations that it does not write.
      if (options.noEmit && !options.composite && parseFloat(this.ts.versionMajorMinor) < 5.6) {
        options.declaration = options.declarationMap = false;
      }
      this.listed = { config, roots, options };
      this.listedAt = state;
      this.resolutions.clear();
    }
    return this.listed;
  }

  /** @returns {import("typescript").LanguageServiceHost} */
  createHost() {
    const { ts, workspace } = this;
    const { files } = workspace;
    const isInvalidated = () => this.resolvedAt !== workspace.generation;
    // These are not in the declarations, but tsserver and tsc --watch rely on them too.
    const internal = {
      hasInvalidatedResolution: isInvalidated,
      hasInvalidatedResolutions: isInvalidated,
      useSourceOfProjectReferenceRedirect: () => true,
      setCompilerHost: (/** @type {import("typescript").CompilerHost} */ host) => (this.compilerHost = host),
    };
    return {
      ...internal,
      getProjectVersion: () => `${workspace.generation} ${files.version} ${this.configPath ?? files.listVersion}`,
      getCompilationSettings: () => this.contents.options,
      getScriptFileNames: () => this.contents.roots,
      getProjectReferences: () => (this.configPath ? this.contents.config?.parsed.projectReferences : undefined),
      getParsedCommandLine: (path) => workspace.config(path)?.parsed,
      getScriptVersion: (path) => files.get(path)?.version ?? "",
      getScriptSnapshot: (path) => files.get(path),
      getScriptKind: () => ts.ScriptKind.Unknown,
      getCurrentDirectory: () => this.dir,
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      readFile: (path) => files.read(path),
      fileExists: (path) => files.exists(path),
      directoryExists: (dir) => files.directoryExists(dir),
      realpath: (path) => files.realpath(path),
      getDirectories: ts.sys.getDirectories,
      readDirectory: ts.sys.readDirectory,
      resolveModuleNameLiterals: (literals, importer, reference, options, file) =>
        literals.map((literal) => {
          const mode = ts.getModeForUsageLocation(file, literal, reference?.commandLine.options ?? options);
          return this.resolve(literal.text, importer, reference, mode);
        }),
      // TypeScript 4 calls this one.
      resolveModuleNames: (names, importer, _reused, reference, _options, file) =>
        names.map((name) => this.resolve(name, importer, reference, file?.impliedNodeFormat).resolvedModule),
    };
  }

  /**
   * Resolves an import. One in the source of another package goes by that package's options, such as its `paths`.
   * @param {string} name
   * @param {string} importer
   * @param {import("typescript").ResolvedProjectReference | undefined} reference
   * @param {import("typescript").ResolutionMode} mode
   */
  resolve(name, importer, reference, mode) {
    const { ts, workspace } = this;
    const isSibling = (/** @type {string} */ dir) => isWithin(dir, importer) && !isWithin(dir, this.dir);
    const isForeign = !reference && workspace.files.isSource(importer) && [...workspace.files.manifests.keys()].some(isSibling);
    const owner = isForeign && !this.contents.config?.roots.has(importer) ? workspace.configListing(importer) : undefined;
    const options = owner?.ts === ts ? owner.parsed.options : this.contents.options;
    if (!this.resolutions.has(options)) {
      this.resolutions.set(options, ts.createModuleResolutionCache(this.dir, (path) => path, options));
    }
    const resolveFrom = (/** @type {string} */ file) =>
      ts.resolveModuleName(name, file, options, this.compilerHost ?? this.host, this.resolutions.get(options), reference, mode);
    // What our plugins declare refers to the project's own Vue or Svelte.
    const isOurs = workspace.options.plugins && isWithin(normalize(workspace.options.plugins), importer);
    const ofProject = isOurs && !name.startsWith(".") ? resolveFrom(this.dir + "/index.ts") : undefined;
    return ofProject?.resolvedModule ? ofProject : resolveFrom(importer);
  }

  /** Brings the program up to date. Call it before using the service. */
  program() {
    const program = this.generated.getProgram();
    this.resolvedAt = this.workspace.generation;
    return program;
  }

  /** @param {string} path */
  has(path) {
    return this.program()?.getSourceFile(path) !== undefined;
  }

  /**
   * Reports whether tsc would check a file as part of this project.
   * @param {string} path
   */
  compiles(path) {
    const program = this.program();
    const file = program?.getSourceFile(path);
    return file !== undefined && !program?.isSourceFileFromExternalLibrary(file);
  }

  /**
   * Returns a file's errors, and the unused code in it.
   * @param {string} path
   */
  diagnostics(path) {
    /** @param {import("typescript").LanguageService} service */
    const ask = (service) => [
      ...service.getSyntacticDiagnostics(path),
      ...service.getSemanticDiagnostics(path),
      ...service.getSuggestionDiagnostics(path).filter((diagnostic) => diagnostic.reportsUnnecessary),
    ];
    return this.components ? this.components.diagnostics(path, ask) : ask(this.service);
  }

  dispose() {
    this.generated.dispose();
  }
}

exports.Project = Project;

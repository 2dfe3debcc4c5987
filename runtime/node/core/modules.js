// `require`. ES modules and TypeScript come here too, after the build has turned them into CommonJS.
import path from "path";
import { variables } from "./environment.js";
import { coded, lacking, unsupported } from "./errors.js";
import { node } from "./host.js";
import { localZone } from "./local-time.js";
import { LOCAL_ZONE } from "./purity.js";
import { governingManifest, resolve } from "./resolve.js";
import { TASK, callerLocation, compileFunction, displayPath } from "./stack.js";

/** @typedef {import('./purity.js').Observed} Observed */
/**
 * @typedef {object} Source What is known of a file before it runs.
 * @property {string} folder
 * @property {Function} run
 * @property {boolean} isModule Whether it was written as an ES module or in TypeScript.
 * @property {boolean} isNative Whether Node would run it as an ES module, with Node's rules for default imports.
 * @property {boolean} isAsync Whether it awaits at its top level.
 * @property {Map<string, string>} resolved
 */

const CONVERTED = "/.sandbox/code";
const AWAITS = "// awaits\n";

/** By name, without `node:`. @type {Record<string, unknown>} */
export const builtins = Object.create(null);
/** @type {Record<string, Module>} */
export const cache = Object.create(null);
/** Modules in the snapshot that must run again if what they observed differs in the case. @type {Map<string, Observed>} */
export const provisional = new Map();
/** @type {Map<string, Source>} */
const sources = new Map();
/** @type {WeakMap<object, object>} */
const namespaces = new WeakMap();

export const hooks = {
  /** Runs a module's top level. @type {(module: Module, run: () => void) => void} */
  around: (_, run) => run(),
  /** Told of a module that is taken from the cache. @type {((filename: string) => void) | undefined} */
  reused: undefined,
  /** May replace a file's text. @type {(filename: string, text: string) => string} */
  rewrite: (_, text) => text,
  /** Adapts a library once it has run. @type {(module: Module) => void} */
  loaded: () => {},
};

export class Module {
  /** @type {any} */
  exports = {};
  loaded = false;
  /** @type {Promise<void> | undefined} */
  ready;

  /** @param {string} filename @param {Module} [parent] */
  constructor(filename, parent) {
    this.id = this.filename = filename;
    this.parent = parent;
  }

  get path() {
    return path.dirname(this.filename);
  }

  /** @param {string} specifier */
  require(specifier) {
    return createRequire(this.filename, this)(specifier);
  }
}

/** @param {string} filename @param {Module} [parent] @returns {Module} */
export function load(filename, parent) {
  const observed = provisional.get(filename);
  if (observed) {
    provisional.delete(filename);
    const differs = (/** @type {string} */ name) =>
      name === LOCAL_ZONE ? localZone() !== "UTC" : Object.hasOwn(variables, name);
    if (observed.effects || [...observed.variables].some(differs)) delete cache[filename];
  }
  if (cache[filename]) {
    hooks.reused?.(filename);
    return cache[filename];
  }
  const module = (cache[filename] = new Module(filename, parent));
  try {
    hooks.around(module, () => run(module));
  } catch (error) {
    delete cache[filename];
    throw error;
  }
  return module;
}

/** @param {string} filename @returns {Source} */
export function compile(filename) {
  if (sources.has(filename)) return sources.get(filename);
  const converted = node.readText(CONVERTED + filename);
  const folder = path.dirname(filename);
  const isModule = converted !== null;
  const isAsync = isModule && converted.endsWith(AWAITS);
  const isNative =
    isModule &&
    (filename.endsWith(".mjs") || (filename.endsWith(".js") && governingManifest(folder)?.type === "module"));
  const text = hooks.rewrite(filename, converted ?? node.readText(filename));
  // An ES module may declare `__dirname` for itself, so that is one scope further out.
  const header = `(__filename, __dirname, __importMeta) => ${isAsync ? "async " : ""}function (exports, require, module)`;
  const source = {
    folder,
    run: compileFunction(filename, header, text),
    isModule,
    isNative,
    isAsync,
    resolved: new Map(),
  };
  sources.set(filename, source);
  return source;
}

/** @param {string} specifier @param {Pick<Source, 'folder' | 'isNative' | 'resolved'>} source */
export function find(specifier, source) {
  const known = source.resolved.get(specifier);
  if (known) return known;
  const filename = resolve(specifier, source.folder, source.isNative);
  if (filename) source.resolved.set(specifier, filename);
  return filename;
}

/** @param {string} filename @param {Module} [parent] */
export function createRequire(filename, parent) {
  return requireFor({ folder: path.dirname(filename), isNative: false, resolved: new Map() }, parent);
}

/** @param {Pick<Source, 'folder' | 'isNative' | 'resolved'>} source @param {Module} [parent] */
function requireFor(source, parent) {
  /** @param {string} specifier */
  function require(specifier) {
    const builtin = builtins[specifier];
    if (builtin) return builtin;
    const module = load(find(specifier, source) ?? missing(specifier), parent);
    if (module.ready && !module.loaded) unsupported("top-level `await` outside the handler's own file");
    return source.isNative ? namespaceOf(module) : module.exports;
  }
  /** @param {string} specifier */
  require.resolve = (specifier) => (builtins[specifier] ? specifier : (find(specifier, source) ?? missing(specifier)));
  require.cache = cache;
  require.main = runtimeModule;
  return require;
}

/** On Lambda the main module is the runtime's, never the skill's. */
const runtimeModule = new Module("/var/runtime/index.mjs");

/** @param {string} specifier @returns {never} */
function missing(specifier) {
  const error = coded("MODULE_NOT_FOUND", `Cannot find module '${specifier}'`);
  throw Object.defineProperty(error, "location", { value: callerLocation() });
}

/** In Node the default import of a CommonJS module is all of its exports, whatever `__esModule` says. @param {Module} module */
function namespaceOf({ exports, filename }) {
  if (!exports?.__esModule || sources.get(filename)?.isModule) return exports;
  if (!namespaces.has(exports)) namespaces.set(exports, { ...exports, default: exports, __esModule: true });
  return namespaces.get(exports);
}

/** @param {Module} module */
function run(module) {
  const { filename } = module;
  if (filename.endsWith(".json")) module.exports = parseJson(filename);
  else if (filename.endsWith(".node")) module.exports = nativeAddOn(filename);
  else {
    const source = compile(filename);
    const require = requireFor(source, module);
    const meta = source.isModule ? { url: `file://${filename}`, filename, dirname: source.folder } : undefined;
    const result = source.run(filename, source.folder, meta).call(module.exports, module.exports, require, module);
    if (source.isAsync) {
      module.ready = result.then(() => void (module.loaded = true));
      return;
    }
  }
  module.loaded = true;
  hooks.loaded(module);
}

/** @param {string} filename */
function parseJson(filename) {
  try {
    return JSON.parse(node.readText(filename));
  } catch (error) {
    const line = /line (\d+)/.exec(error.message)?.[1] ?? 1;
    error.message = `${displayPath(filename)}: ${error.message}`;
    throw Object.defineProperty(error, "location", { value: `${displayPath(filename)}:${line}` });
  }
}

/** @param {string} filename */
function nativeAddOn(filename) {
  const use = lacking(filename.slice(TASK.length + 1));
  const isProbe = (/** @type {string | symbol} */ name) => typeof name === "symbol" || /^(__esModule|then)$/.test(name);
  return new Proxy(use, { get: (_, name) => (name === "prototype" ? use.prototype : isProbe(name) ? undefined : use) });
}

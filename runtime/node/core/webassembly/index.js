// `WebAssembly`, which libraries test for as they load. A module can be compiled and instantiated, but not run: using
// one of its exports fails the case by name. Two modules that are in common use have equivalents in JavaScript.
import { unsupported } from "../errors.js";
import { MalformedModule, readInterface } from "./binary.js";
import { instantiateLlhttp, isLlhttp } from "./llhttp.js";
import { instantiateLong, isLong } from "./long.js";
import { Exception, Global, Memory, Table, Tag } from "./values.js";

class CompileError extends Error {}
class LinkError extends Error {}
class RuntimeError extends Error {}

const CLASS_OF_KIND = { global: Global, memory: Memory, table: Table, tag: Tag };

/** @type {WeakMap<object, import("./binary.js").Interface>} */
const interfaces = new WeakMap();

class Module {
  /** @param {unknown} source */
  constructor(source) {
    interfaces.set(this, read(source, "Module"));
  }

  /** @param {Module} module */
  static imports(module) {
    return interfaceOf(module, "Module.imports").imports.map((entry) => ({ ...entry }));
  }

  /** @param {Module} module */
  static exports(module) {
    return interfaceOf(module, "Module.exports").exports.map((entry) => ({ ...entry }));
  }

  /** @param {Module} module @param {string} name */
  static customSections(module, name) {
    const sections = interfaceOf(module, "Module.customSections").customSections;
    return sections.filter((section) => section.name === name).map((section) => section.bytes.slice().buffer);
  }
}

class Instance {
  #exports = Object.create(null);

  /** @param {Module} module @param {any} [imports] */
  constructor(module, imports) {
    const described = interfaceOf(module, "Instance");
    checkImports(described, imports);
    if (described.hasStart && described.imports.length > 0) {
      unsupported("running WebAssembly (a module's start function)");
    }
    let working = {};
    if (isLlhttp(described)) working = instantiateLlhttp(imports);
    if (isLong(described)) working = instantiateLong();
    for (const { name, kind } of described.exports) {
      this.#exports[name] = Object.hasOwn(working, name) ? working[name] : unusableExport(name, kind);
    }
    Object.freeze(this.#exports);
  }

  get exports() {
    return this.#exports;
  }
}

/** @param {unknown} source @param {string} caller */
function read(source, caller) {
  let bytes;
  if (ArrayBuffer.isView(source)) bytes = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  else if (source instanceof ArrayBuffer) bytes = new Uint8Array(source);
  else throw new TypeError(`WebAssembly.${caller}(): Argument 0 must be a buffer source`);
  try {
    return readInterface(bytes);
  } catch (error) {
    throw error instanceof MalformedModule ? new CompileError(`WebAssembly.${caller}(): ${error.message}`) : error;
  }
}

/** @param {Module} module @param {string} caller */
function interfaceOf(module, caller) {
  if (!interfaces.has(module)) throw new TypeError(`WebAssembly.${caller}(): Argument 0 must be a WebAssembly.Module`);
  return interfaces.get(module);
}

/** @param {import("./binary.js").Interface} described @param {any} given */
function checkImports({ imports }, given) {
  if (imports.length > 0 && !given) {
    throw new TypeError("WebAssembly.Instance(): Imports argument must be present and must be an object");
  }
  for (const [index, { module, name, kind }] of imports.entries()) {
    const prefix = `WebAssembly.Instance(): Import #${index} module="${module}"`;
    if (Object(given[module]) !== given[module]) throw new TypeError(`${prefix}: module is not an object or function`);
    if (kind === "function" && typeof given[module][name] !== "function") {
      throw new LinkError(`${prefix} function="${name}": function import requires a callable`);
    }
  }
}

/** @param {string} name @param {string} kind */
function unusableExport(name, kind) {
  const refuse = () => unsupported(`running WebAssembly (a module's export \`${name}\`)`);
  if (kind === "function") return refuse;
  const { prototype } = CLASS_OF_KIND[kind];
  const value = Object.create(prototype);
  for (const member of Object.getOwnPropertyNames(prototype)) {
    if (member !== "constructor") Object.defineProperty(value, member, { get: refuse, set: refuse });
  }
  return value;
}

/** @param {unknown} source @param {string} caller @returns {Module} */
function compileFor(source, caller) {
  const module = Object.create(Module.prototype);
  interfaces.set(module, read(source, caller));
  return module;
}

const functions = {
  compile: async (/** @type {unknown} */ source) => compileFor(source, "compile"),
  /** @param {unknown} source */
  validate(source) {
    try {
      return Boolean(read(source, "validate"));
    } catch (error) {
      if (error instanceof CompileError) return false;
      throw error;
    }
  },
  /** @param {unknown} source @param {object} [imports] */
  async instantiate(source, imports) {
    if (source instanceof Module) return new Instance(source, imports);
    const module = compileFor(source, "instantiate");
    return { module, instance: new Instance(module, imports) };
  },
  /** @param {Response | Promise<Response>} response */
  compileStreaming: async (response) => compileFor(await (await response).arrayBuffer(), "compileStreaming"),
  /** @param {Response | Promise<Response>} response @param {object} [imports] */
  async instantiateStreaming(response, imports) {
    return functions.instantiate(await (await response).arrayBuffer(), imports);
  },
};

export const WebAssembly = { ...functions };

/** @param {object} owner @param {PropertyKey} key @param {unknown} value */
const define = (owner, key, value) => Object.defineProperty(owner, key, { value, writable: true, configurable: true });

for (const [name, Class] of Object.entries({ Module, Instance, Table, Memory, Global, Tag, Exception })) {
  define(WebAssembly, name, Class);
  define(Class.prototype, Symbol.toStringTag, `WebAssembly.${name}`);
}
for (const Class of [CompileError, LinkError, RuntimeError]) {
  define(WebAssembly, Class.name, Class);
  define(Class.prototype, "name", Class.name);
}
define(WebAssembly, "JSTag", new Tag());
define(WebAssembly, Symbol.toStringTag, "WebAssembly");

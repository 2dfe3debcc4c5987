// The `vm` module. Each context is a realm of the engine, whose globals are those of the contextified object.
import { engine } from "../core/engine.js";
import { unsupported } from "../core/errors.js";
import { defineHidden } from "../core/globals.js";
import { internalBinding } from "../core/library.js";

/** @typedef {{global: Record<string, unknown>, evaluate: (code: Uint8Array) => unknown, builtIn: Set<string>}} Realm */

const realmKey = () => internalBinding("util").privateSymbols.contextify_context_private_symbol;

/** @param {any} sandbox @param {Uint8Array} code */
function runIn(sandbox, code) {
  if (!sandbox) return engine.load(code);
  /** @type {Realm} */
  const { global, evaluate, builtIn } = sandbox[realmKey()];
  // Each global is a view of the object's property, also for functions that run later.
  const share = (/** @type {string} */ name) => {
    const view = { get: () => sandbox[name], set: (/** @type {unknown} */ value) => (sandbox[name] = value) };
    Reflect.defineProperty(global, name, { ...view, enumerable: true, configurable: true });
  };
  for (const name of Object.getOwnPropertyNames(sandbox)) {
    if (Object.getOwnPropertyDescriptor(global, name)?.get) continue;
    // A global that `var` declared cannot become a view, so it is copied in and out.
    Reflect.set(global, name, sandbox[name]);
    share(name);
  }
  try {
    return evaluate(code);
  } finally {
    for (const name of Object.keys(global).filter((name) => !builtIn.has(name))) {
      if (Object.getOwnPropertyDescriptor(global, name).get) continue;
      sandbox[name] = global[name];
      share(name);
    }
  }
}

/** The engine's realms lack what the runtime adds to the first one. @param {any} global */
function furnish(global) {
  global.Math.random = engine.random;
  defineHidden(global, { Intl, WebAssembly });
  for (const type of ["Array", "BigInt", "Date", "Number", "String"]) {
    const { prototype } = globalThis[type];
    const names = Object.getOwnPropertyNames(prototype).filter((name) => /locale/i.test(name));
    defineHidden(global[type].prototype, Object.fromEntries(names.map((name) => [name, prototype[name]])));
  }
}

class ContextifyScript {
  #code;

  /** @param {string} text @param {string} file @param {number} lineOffset */
  constructor(text, file, lineOffset) {
    this.#code = engine.compile(text, file, 1 + lineOffset, false);
  }

  /** @param {object | null} sandbox */
  runInContext(sandbox) {
    return runIn(sandbox, this.#code);
  }

  createCachedData() {
    unsupported("`vm.Script`'s cached data");
  }
}

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  contextify: () => ({
    ContextifyScript,
    /** @param {any} sandbox */
    makeContext(sandbox) {
      if (typeof sandbox !== "object") unsupported("`vm.constants.DONT_CONTEXTIFY`");
      const [global, evaluate] = engine.newRealm();
      furnish(global);
      sandbox[realmKey()] = { global, evaluate, builtIn: new Set(Object.keys(global)) };
      return sandbox;
    },
    /** @param {string} text @param {string} file @param {number} lineOffset @param {...any} rest */
    compileFunction(text, file, lineOffset, ...rest) {
      const [, , , sandbox, extensions, parameters = []] = rest;
      if (extensions?.length > 0) unsupported("`vm.compileFunction`'s `contextExtensions`");
      const code = engine.compile(`(function (${parameters.join(", ")}) {\n${text}\n})`, file, lineOffset, false);
      return { function: runIn(sandbox, code) };
    },
  }),
};

// Starts Node's own JavaScript library, in the order in which Node does.
import { engine, host } from "./engine.js";
import { env } from "./environment.js";
import { refuseExports } from "./lacking.js";
import { outlineOf } from "./outline.js";

/** @typedef {Record<string, (outline: any) => object>} Bindings Each gives the members that work, by binding. */

const MODULE_PARAMETERS = "exports, require, module, process, internalBinding, primordials";
const BOOTSTRAP = [
  "node",
  "web/exposed-wildcard",
  "web/exposed-window-or-worker",
  "switches/is_main_thread",
  "switches/does_own_process_state",
];

/** What `install/library.js` noted about the pinned Node. */
export const facts = JSON.parse(host("runtime.text", "facts.json"));
/** What Node makes once for each realm: `DOMException` and `emitMessage`. @type {Record<string, any>} */
export const perRealm = {};
/** @type {any} */
export const process = new (function process() {})();

/** Gives any module of the library, the internal ones too. @type {(id: string) => any} */
export let requireBuiltin;
/** @type {(name: string) => any} */
export let internalBinding;

/** @param {Bindings} bindings */
export function bootLibrary(bindings) {
  const made = new Map([["builtins", builtinsBinding()]]);
  /** @param {string} name */
  function getBinding(name) {
    if (!made.has(name)) {
      const outline = outlineOf(name);
      made.set(name, Object.assign(outline, bindings[name]?.(outline)));
    }
    return made.get(name);
  }
  internalBinding = getBinding;

  const primordials = Object.create(null);
  const { privateSymbols } = getBinding("util");
  for (const name of ["primordials", "domexception", "messageport"]) {
    const run = compile(`internal/per_context/${name}`, "exports, primordials, privateSymbols, perIsolateSymbols");
    run(perRealm, primordials, privateSymbols, getBinding("symbols"));
  }

  const { versions } = facts;
  Object.assign(process, { title: "/var/lang/bin/node", version: `v${versions.node}`, versions });
  Object.assign(process, { arch: "x64", platform: "linux", release: { name: "node" }, env });
  process[privateSymbols.exit_info_private_symbol] = new Int32Array(3);

  const bootRealm = compile("internal/bootstrap/realm", "process, getLinkedBinding, getInternalBinding, primordials");
  bootRealm(process, getBinding, getBinding, primordials);
  for (const name of BOOTSTRAP) {
    const run = compile(`internal/bootstrap/${name}`, "process, require, internalBinding, primordials");
    run(process, requireBuiltin, internalBinding, primordials);
  }
  requireBuiltin("internal/process/pre_execution").prepareMainThreadExecution(false, false);
}

function builtinsBinding() {
  return {
    builtinIds: facts.builtinIds,
    config: facts.config,
    get natives() {
      return Object.fromEntries(facts.builtinIds.map((/** @type {string} */ id) => [id, sourceOf(id)]));
    },
    hasCachedBuiltins: () => true,
    /** @param {typeof internalBinding} _ @param {typeof requireBuiltin} loader */
    setInternalLoaders(_, loader) {
      requireBuiltin = loader;
    },
    /** @param {string} id */
    compileFunction(id) {
      const run = compile(id, MODULE_PARAMETERS);
      return (/** @type {any[]} */ ...values) => {
        if (id === "inspector") values[4] = withInspector;
        run(...values);
        refuseExports(id, values[2].exports);
      };
    },
  };
}

/**
 * `inspector` loads on Lambda, and packages count on that. The rest of the library must not know, or it would use it.
 * @param {string} name
 */
const withInspector = (name) => (name === "config" ? { hasInspector: true } : internalBinding(name));

/** @param {string} id @returns {string} */
const sourceOf = (id) => host("runtime.text", `library/${id}.js`);

/** @param {string} id @param {string} parameters @returns {Function} */
function compile(id, parameters) {
  const name = `node:${id}`;
  let code = host("code.find", name);
  if (!code) {
    code = engine.compile(`(function (${parameters}) {\n${sourceOf(id)}\n})`, name, 0, false);
    host("code.keep", name, code);
  }
  return engine.load(code);
}

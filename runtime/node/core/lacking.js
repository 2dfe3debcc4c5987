// Exports of Node's modules that cannot work here. Most gaps are found at the binding (see `outline.js`). These are
// refused sooner, because Node would first do something else, or would use the module loader that ours replaces.
import { lacking } from "./errors.js";

/** @type {Record<string, string[]>} */
const REFUSED = {
  child_process: ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"],
  cluster: ["fork"],
  dgram: ["createSocket"],
  http2: ["connect", "createSecureServer", "createServer"],
  module: ["findPackageJSON", "register", "registerHooks", "runMain", "stripTypeScriptTypes", "syncBuiltinESMExports"],
  repl: ["start", "REPLServer"],
  v8: ["queryObjects", "stopCoverage", "takeCoverage"],
  worker_threads: ["Worker"],
};

/** @param {string} id @param {any} exports */
export function refuseExports(id, exports) {
  for (const name of REFUSED[id] ?? []) exports[name] = lacking(`${id}.${name}`);
}

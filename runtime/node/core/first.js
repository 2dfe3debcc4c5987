// The globals that polyfills look for while they load.
import "../builtins/buffer.js";
import { process } from "../builtins/process.js";
import { install } from "../intl/index.js";
import { TextDecoder, TextEncoder } from "../web/encoding.js";
import { unsupported, withLacking } from "./errors.js";
import { node } from "./host.js";
import { localZone } from "./local-time.js";
import { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } from "./timers.js";

Object.assign(globalThis, { global: globalThis, process, TextDecoder, TextEncoder });
Object.assign(globalThis, { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout });
globalThis.Atomics = withLacking(
  "Atomics",
  /** @type {Atomics} */ ({}),
  "add compareExchange load notify store sub wait",
);
install(globalThis, {
  readData: (name) => node.readText(`/.sandbox/data/${name}`) ?? undefined,
  zone: (name) => node.zone(name.toWellFormed()) ?? undefined,
  zoneOffset: (name, time) => node.zoneOffset(name, time),
  localZone,
  unsupported,
});
// Replaced once `util` has loaded.
globalThis.console = /** @type {Console} */ ({});

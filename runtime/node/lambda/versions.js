// What differs between Lambda's Node.js runtimes. The library is always the pinned Node's, less what came later.
import { setOption } from "../bindings/process.js";
import { process, requireBuiltin } from "../core/library.js";
import { builtins } from "../modules/builtins.js";

export const DEFAULT_RUNTIME = 22;

/** A late release of each. The pinned Node has its own. */
const VERSIONS = { 16: "16.20.2", 18: "18.20.8", 20: "20.19.5", 24: "24.11.1" };

const WEB_STREAMS =
  "ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DecompressionStream ReadableByteStreamController " +
  "ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController " +
  "ReadableStreamDefaultReader TextDecoderStream TextEncoderStream TransformStream TransformStreamDefaultController " +
  "WritableStream WritableStreamDefaultController WritableStreamDefaultWriter";

/** The first of Lambda's runtimes to have each: a global, a path below one, or a path below a module. */
const ADDED_IN = {
  18:
    `${WEB_STREAMS} Blob BroadcastChannel DOMException FormData Headers Performance Request Response fetch structuredClone ` +
    "URL.canParse Array.prototype.findLast Array.prototype.findLastIndex Intl.supportedValuesOf " +
    "node:os.availableParallelism node:util.MIMEType node:util.MIMEParams node:buffer.File node:buffer.isUtf8 node:buffer.isAscii",
  20:
    "Crypto CryptoKey CustomEvent File PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver " +
    "PerformanceObserverEntryList PerformanceResourceTiming SubtleCrypto crypto URL.parse " +
    "Array.prototype.toReversed Array.prototype.toSorted Array.prototype.toSpliced Array.prototype.with " +
    "String.prototype.isWellFormed String.prototype.toWellFormed process.getBuiltinModule process.loadEnvFile " +
    "node:crypto.hash node:util.parseEnv node:util.styleText",
  22:
    "Iterator Navigator WebSocket navigator Array.fromAsync Map.groupBy Object.groupBy Promise.withResolvers " +
    "Set.prototype.difference Set.prototype.intersection Set.prototype.isDisjointFrom Set.prototype.isSubsetOf " +
    "Set.prototype.isSupersetOf Set.prototype.symmetricDifference Set.prototype.union " +
    "ArrayBuffer.prototype.transferToFixedLength node:fs.glob node:fs.globSync",
  24:
    "AsyncDisposableStack DisposableStack Float16Array SuppressedError Error.isError Math.f16round Promise.try " +
    "RegExp.escape DataView.prototype.getFloat16 DataView.prototype.setFloat16",
  // The engine has these, and no runtime of Lambda's does.
  26:
    "InternalError Iterator.concat Iterator.zip Iterator.zipKeyed Math.sumPrecise Uint8Array.fromBase64 Uint8Array.fromHex " +
    "Uint8Array.prototype.setFromBase64 Uint8Array.prototype.setFromHex Uint8Array.prototype.toBase64 Uint8Array.prototype.toHex " +
    "Iterator.prototype.chunks Iterator.prototype.includes Iterator.prototype.join Iterator.prototype.windows Atomics.pause " +
    "ArrayBuffer.prototype.immutable ArrayBuffer.prototype.sliceToImmutable ArrayBuffer.prototype.transferToImmutable " +
    "Map.prototype.getOrInsert Map.prototype.getOrInsertComputed WeakMap.prototype.getOrInsert WeakMap.prototype.getOrInsertComputed",
};
const ITERATOR_HELPERS = "drop every filter find flatMap forEach map reduce some take toArray";
/** Of `util`. */
const REMOVED_IN_24 =
  "isBoolean isBuffer isDate isError isFunction isNull isNullOrUndefined isNumber isObject isPrimitive isRegExp " +
  "isString isSymbol isUndefined log";

/** What the default runtime lacks and a later one has, by path. @type {Map<string, PropertyDescriptor>} */
const setAside = new Map();
/** @type {number | undefined} */
let current;

/** @param {string} path @returns {[any, string]} */
function ownerOf(path) {
  const names = path.split(".");
  const last = names.pop();
  let owner = names[0]?.startsWith("node:") ? requireBuiltin(names.shift().slice("node:".length)) : globalThis;
  for (const name of names) owner = owner?.[name];
  return [owner ?? {}, last];
}

/** The runtime's snapshot is the default runtime, which can then become one other. @param {number} major */
export function becomeRuntime(major) {
  if (major === current) return;
  for (const [since, paths] of Object.entries(ADDED_IN)) {
    for (const path of paths.split(" ")) {
      const [owner, name] = ownerOf(path);
      if (major < Number(since) && Object.hasOwn(owner, name)) {
        setAside.set(path, Object.getOwnPropertyDescriptor(owner, name));
        delete owner[name];
      } else if (major >= Number(since) && setAside.has(path)) {
        Object.defineProperty(owner, name, setAside.get(path));
      }
    }
  }
  if (major < 22) {
    const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
    for (const name of ITERATOR_HELPERS.split(" ")) delete iterators[name];
    builtins.delete("node:sqlite");
  }
  if (major >= 24) for (const name of REMOVED_IN_24.split(" ")) delete requireBuiltin("util")[name];
  // Connections have been kept alive by default since Node 19.
  if (major < 20) for (const name of ["http", "https"]) requireBuiltin(name).globalAgent = new (requireBuiltin(name).Agent)();
  if (major in VERSIONS) Object.assign(process, { version: `v${VERSIONS[major]}` }).versions.node = VERSIONS[major];
  setOption("experimental-require-module", major >= 20);
  current = major;
}

// The structured clone algorithm.
import { engine } from "../core/engine.js";
import { unsupported } from "../core/errors.js";
import { variables, env } from "../core/environment.js";
import { internalBinding, perRealm, requireBuiltin } from "../core/library.js";

/** Older runtimes hide it from the skill. */
const moveBuffer = ArrayBuffer.prototype.transfer;
const ERROR_TYPES = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

/** @param {string} message */
const refusal = (message) => new perRealm.DOMException(message, "DataCloneError");

/** @param {unknown} value @param {{transfer?: any[]}} [options] */
export function structuredClone(value, { transfer = [] } = {}) {
  if (!transfer.every(engine.classTests.isArrayBuffer)) unsupported("transferring anything but an `ArrayBuffer`");
  const result = clone(value, new Map());
  for (const buffer of transfer) moveBuffer.call(buffer, 0);
  return result;
}

/** @param {any} value @param {Map<object, unknown>} copies @returns {any} */
function clone(value, copies) {
  if (typeof value === "symbol" || typeof value === "function") throw refusal(`${String(value)} could not be cloned.`);
  if (typeof value !== "object" || value === null) return value;
  if (value === env) return { ...variables };
  if (copies.has(value)) return copies.get(value);
  const kind = engine.classTests.isProxy(value) ? "Proxy" : engine.className(value);
  const mode = value[internalBinding("util").privateSymbols.transfer_mode_private_symbol];
  const copy = mode === undefined ? emptyCopy(value, kind, copies) : cloneOfNodes(value, mode);
  copies.set(value, copy);
  if (mode === undefined) fillCopy(copy, value, kind, copies);
  return copy;
}

/** @param {any} value @param {string} kind @param {Map<object, unknown>} copies */
function emptyCopy(value, kind, copies) {
  if (ArrayBuffer.isView(value)) {
    const length = Reflect.get(value, "length") ?? value.byteLength;
    return new globalThis[kind](clone(value.buffer, copies), value.byteOffset, length);
  }
  switch (kind) {
    case "Object":
      return {};
    case "Array":
      return new Array(value.length);
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Date":
      return new Date(value.getTime());
    case "RegExp":
      return new RegExp(value.source, value.flags);
    case "ArrayBuffer":
      return value.slice(0);
    case "SharedArrayBuffer":
      return value;
    case "BigInt":
    case "Boolean":
    case "Number":
    case "String":
      return Object(value.valueOf());
    case "Error": {
      const Type = Object.hasOwn(ERROR_TYPES, value.name) ? ERROR_TYPES[value.name] : Error;
      return Object.hasOwn(value, "message") ? new Type(value.message) : new Type();
    }
    default:
      throw refusal(`#<${kind === "Proxy" ? "Object" : kind}> could not be cloned.`);
  }
}

/** @param {any} copy @param {any} value @param {string} kind @param {Map<object, unknown>} copies */
function fillCopy(copy, value, kind, copies) {
  /** @param {string} key @param {boolean} enumerable */
  const copyProperty = (key, enumerable) =>
    Object.defineProperty(copy, key, {
      value: clone(value[key], copies),
      enumerable,
      writable: true,
      configurable: true,
    });
  if (kind === "Object" || kind === "Array") for (const key of Object.keys(value)) copyProperty(key, true);
  if (kind === "Map") for (const [key, item] of [...value]) copy.set(clone(key, copies), clone(item, copies));
  if (kind === "Set") for (const item of [...value]) copy.add(clone(item, copies));
  if (kind === "Error") copyProperty("stack", false);
  if (kind === "Error" && Object.hasOwn(value, "cause")) copyProperty("cause", false);
}

/** Node's own classes, such as `Blob`, say how they are cloned. @param {any} value @param {number} mode */
function cloneOfNodes(value, mode) {
  const { kCloneable, kTransferable } = internalBinding("util").constants;
  if (!(mode & kCloneable)) {
    if (mode & kTransferable)
      throw refusal("Object that needs transfer was found in message but not listed in transferList");
    throw refusal("Cannot clone object of unsupported type.");
  }
  const symbols = internalBinding("symbols");
  const { data, deserializeInfo } = value[symbols.messaging_clone_symbol]();
  const [module, name] = deserializeInfo.split(":");
  const copy = new (requireBuiltin(module)[name])();
  copy[symbols.messaging_deserialize_symbol](data);
  return copy;
}

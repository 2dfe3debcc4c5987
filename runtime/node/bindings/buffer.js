// `Buffer`'s encodings, searches and copies.
import { engine, host } from "../core/engine.js";
import { coded } from "../core/errors.js";
import { internalBinding, requireBuiltin } from "../core/library.js";

const { compareBytes, decodeLatin1, encodeUnits, encodeUtf8, isAscii } = engine;
const { subarray, set, fill: fillWith } = Uint8Array.prototype;
const EVERYTHING = 2 ** 32 - 1;

/** @param {ArrayBufferView | ArrayBufferLike} source @param {number} [start] @param {number} [end] */
export function bytesOf(source, start = 0, end = source.byteLength) {
  if (!ArrayBuffer.isView(source)) return new Uint8Array(source, start, end - start);
  return new Uint8Array(source.buffer, source.byteOffset + start, end - start);
}

/** @type {Record<string, (bytes: ArrayBufferView, start: number, end: number) => string>} */
export const decoders = {
  ascii: (bytes, start, end) =>
    decodeLatin1(
      bytesOf(bytes, start, end).map((byte) => byte & 0x7f),
      0,
      EVERYTHING,
    ),
  base64: (bytes, start, end) => host("text.decode", bytesOf(bytes, start, end), "base64"),
  base64url: (bytes, start, end) => host("text.decode", bytesOf(bytes, start, end), "base64url"),
  hex: (bytes, start, end) => host("text.decode", bytesOf(bytes, start, end), "hex"),
  latin1: decodeLatin1,
  utf16le: engine.decodeUtf16,
  utf8(bytes, start, end) {
    if (isAscii(bytes, start, end)) return decodeLatin1(bytes, start, end);
    return host("text.decode", bytesOf(bytes, start, end), "utf8");
  },
};

/** @type {Record<string, (text: string) => Uint8Array>} */
export const encoders = {
  ascii: (text) => encodeUnits(text, false),
  base64: (text) => host("text.encode", text, "base64"),
  base64url: (text) => host("text.encode", text, "base64"),
  hex: (text) => host("text.encode", text, "hex"),
  latin1: (text) => encodeUnits(text, false),
  utf16le: (text) => encodeUnits(text, true),
  utf8: encodeUtf8,
};

/** By any of its spellings, or by the number that Node's C++ has for it. @param {string | number | undefined} encoding */
export function encodingName(encoding) {
  if (typeof encoding === "number") return internalBinding("string_decoder").encodings[encoding];
  return requireBuiltin("internal/util").normalizeEncoding(encoding) ?? "utf8";
}

/** Copies as much as fits, and no part of a character. @param {Uint8Array} target @param {Uint8Array} bytes @param {string} encoding */
export function writeWhole(target, bytes, encoding, offset = 0, room = target.length - offset) {
  let count = Math.min(bytes.length, room);
  if (encoding === "utf16le") count -= count % 2;
  if (encoding === "utf8") while (count < bytes.length && count > 0 && (bytes[count] & 0xc0) === 0x80) count--;
  set.call(target, count === bytes.length ? bytes : subarray.call(bytes, 0, count), offset);
  return count;
}

const outOfRange = () => coded("ERR_OUT_OF_RANGE", "Index out of range", RangeError);

/** @param {string} encoding */
function slicer(encoding) {
  const decode = decoders[encoding];
  /** @this {Uint8Array} */
  return function (start = 0, end = this.byteLength) {
    if (start < 0 || end < 0 || end > this.byteLength) throw outOfRange();
    return start < end ? decode(this, start, end) : "";
  };
}

/** @param {string} encoding */
function writer(encoding) {
  const encode = encoders[encoding];
  return (/** @type {Uint8Array} */ target, /** @type {string} */ text, offset = 0, length = Infinity) => {
    if (typeof text !== "string") throw coded("ERR_INVALID_ARG_TYPE", "argument must be a string", TypeError);
    if (offset < 0 || offset > target.byteLength) {
      throw coded("ERR_BUFFER_OUT_OF_BOUNDS", '"offset" is outside of buffer bounds', RangeError);
    }
    return writeWhole(target, encode(text), encoding, offset, Math.min(length, target.byteLength - offset));
  };
}

/** @param {string} encoding */
function writingMethod(encoding) {
  const write = writer(encoding);
  /** @this {Uint8Array} @param {string} text @param {number} [offset] @param {number} [length] */
  return function (text, offset, length) {
    return write(this, text, offset, length);
  };
}

/** @param {Uint8Array} haystack @param {Uint8Array} needle @param {number} offset @param {boolean} isForward */
function search(haystack, needle, offset, isForward, step = 1) {
  let from = Math.trunc(offset < 0 ? offset + haystack.length : offset);
  if (needle.length === 0) return Math.max(0, Math.min(from, haystack.length));
  from = isForward ? Math.max(from, 0) : Math.min(from, haystack.length - needle.length);
  if (from < 0 || from > haystack.length) return -1;
  return engine.searchBytes(haystack, needle, from - (from % step), isForward ? step : -step);
}

/** @param {Uint8Array} haystack @param {Uint8Array} needle @param {number} offset @param {number} encoding @param {boolean} isForward */
function indexOfBuffer(haystack, needle, offset, encoding, isForward) {
  return search(haystack, needle, offset, isForward, encodingName(encoding) === "utf16le" ? 2 : 1);
}

/**
 * Gives -1 for a value with no bytes, and -2 for a range outside the buffer.
 * @param {Uint8Array} target @param {any} value @param {number} start @param {number} end @param {string} [encoding]
 */
function fill(target, value, start, end, encoding) {
  if (start > end || end > target.length) return -2;
  if (typeof value !== "string" && !ArrayBuffer.isView(value))
    return void fillWith.call(target, value & 255, start, end);
  const pattern = typeof value === "string" ? encoders[encodingName(encoding)](value) : bytesOf(value);
  if (pattern.length === 0) return -1;
  for (let done = writeWhole(target, pattern, "latin1", start, end - start); done < end - start; done *= 2) {
    target.copyWithin(start + done, start, start + Math.min(done, end - start - done));
  }
  return undefined;
}

/** @param {number} size */
function swapper(size) {
  return (/** @type {Uint8Array} */ bytes) => {
    for (let at = 0; at < bytes.length; at += size) bytesOf(bytes, at, at + size).reverse();
    return bytes;
  };
}

/** Gives -2 for a character outside the alphabet, and -1 for one that is left over. @param {string} text */
function atob(text) {
  let digits = text.replace(/[\t\n\f\r ]/g, "");
  if (digits.length % 4 === 0) digits = digits.replace(/==?$/, "");
  if (/[^A-Za-z0-9+/]/.test(digits)) return -2;
  return digits.length % 4 === 1 ? -1 : decodeLatin1(encoders.base64(digits), 0, EVERYTHING);
}

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  buffer: () => ({
    asciiSlice: slicer("ascii"),
    base64Slice: slicer("base64"),
    base64urlSlice: slicer("base64url"),
    hexSlice: slicer("hex"),
    latin1Slice: slicer("latin1"),
    ucs2Slice: slicer("utf16le"),
    utf8Slice: slicer("utf8"),
    asciiWriteStatic: writer("ascii"),
    latin1WriteStatic: writer("latin1"),
    utf8WriteStatic: writer("utf8"),
    base64Write: writingMethod("base64"),
    base64urlWrite: writingMethod("base64url"),
    hexWrite: writingMethod("hex"),
    ucs2Write: writingMethod("utf16le"),
    byteLengthUtf8: engine.utf8Length,
    swap16: swapper(2),
    swap32: swapper(4),
    swap64: swapper(8),
    fill,
    atob,
    btoa: (/** @type {string} */ text) =>
      /[^\0-\xff]/.test(text) ? -1 : decoders.base64(encoders.latin1(text), 0, text.length),
    isAscii: (/** @type {ArrayBuffer} */ bytes) => isAscii(bytes, 0, EVERYTHING),
    isUtf8: (/** @type {ArrayBuffer} */ bytes) => host("text.isUtf8", bytes),
    setBufferPrototype() {},
    createUnsafeArrayBuffer: (/** @type {number} */ size) => new ArrayBuffer(size),
    /** @param {Uint8Array} left @param {Uint8Array} right */
    compare: (left, right) => compareBytes(left, 0, EVERYTHING, right, 0, EVERYTHING),
    /** @param {Uint8Array} source @param {Uint8Array} target @param {...number} offsets */
    compareOffset(source, target, ...offsets) {
      const [targetStart, sourceStart, targetEnd, sourceEnd] = offsets;
      return compareBytes(source, sourceStart, sourceEnd, target, targetStart, targetEnd);
    },
    /** @param {Uint8Array} source @param {Uint8Array} target @param {number} to @param {number} from @param {number} count */
    copy(source, target, to, from, count) {
      bytesOf(target).set(bytesOf(source, from, from + count), to);
      return count;
    },
    /** @param {ArrayBuffer} target @param {number} to @param {ArrayBuffer} source @param {number} from @param {number} count */
    copyArrayBuffer: (target, to, source, from, count) => bytesOf(target).set(bytesOf(source, from, from + count), to),
    indexOfBuffer,
    /** @param {Uint8Array} haystack @param {string} text @param {number} offset @param {number} encoding @param {boolean} isForward */
    indexOfString: (haystack, text, offset, encoding, isForward) =>
      indexOfBuffer(haystack, encoders[encodingName(encoding)](text), offset, encoding, isForward),
    /** @param {Uint8Array} haystack @param {number} byte @param {number} offset @param {boolean} isForward */
    indexOfNumber: (haystack, byte, offset, isForward) => search(haystack, Uint8Array.of(byte), offset, isForward),
  }),
};

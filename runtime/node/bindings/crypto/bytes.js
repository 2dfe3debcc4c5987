// Between what Node's library passes and the bytes that the host takes.
import { engine } from "../../core/engine.js";
import { requireBuiltin } from "../../core/library.js";
import { bytesOf, decoders, encoders, encodingName } from "../buffer.js";

/** @typedef {string | ArrayBufferView | ArrayBufferLike} Data */

export const NO_BYTES = new Uint8Array(0);

/** A copy, which the skill cannot change afterwards. @param {Data} data @param {string} [encoding] */
export function copyOf(data, encoding) {
  if (typeof data !== "string") return bytesOf(data).slice();
  return encoding === undefined ? engine.encodeUtf8(data) : encoders[encodingName(encoding)](data);
}

/** @param {Uint8Array[]} pieces @returns {Uint8Array} */
export function join(pieces) {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

/** @param {Uint8Array} left @param {Uint8Array} right */
export const areEqual = (left, right) => left.length === right.length && left.every((byte, at) => byte === right[at]);

/** It shares their memory. @param {Uint8Array} bytes @returns {Uint8Array} */
export function toBuffer(bytes) {
  return new (requireBuiltin("internal/buffer").FastBuffer)(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Text if Node knows the encoding, and otherwise a `Buffer`. @param {Uint8Array} bytes @param {string} [encoding] */
export function encoded(bytes, encoding) {
  const name = encoding && requireBuiltin("internal/util").normalizeEncoding(encoding);
  return name ? decoders[name](bytes, 0, bytes.length) : toBuffer(bytes);
}

/** A big-endian number without its leading zeros. @param {Uint8Array} bytes */
export function trimmed(bytes) {
  const start = bytes.findIndex((byte) => byte !== 0);
  return bytes.slice(start < 0 ? bytes.length : start);
}

/** A big-endian number in just so many bytes, if it fits. @param {Uint8Array} bytes @param {number} length */
export function withLength(bytes, length) {
  const digits = trimmed(bytes);
  return digits.length <= length ? join([new Uint8Array(length - digits.length), digits]) : undefined;
}

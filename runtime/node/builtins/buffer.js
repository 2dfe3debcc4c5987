// The `buffer` package, with `base64url` and with quicker conversions than loops in JavaScript.
import buffer from "buffer";
import { encode, node } from "../core/host.js";

globalThis.Buffer = buffer.Buffer;
export default Object.assign(buffer, {
  atob,
  btoa,
  constants: { MAX_LENGTH: buffer.kMaxLength, MAX_STRING_LENGTH: 2 ** 29 - 24 },
});

const { from, byteLength, isEncoding } = Buffer;
const { toString } = Buffer.prototype;
const NON_ASCII = /[^\0-\x7f]/;

/** @param {unknown} encoding */
const isUtf8 = (encoding) => !encoding || encoding === "utf8" || encoding === "utf-8";
/** The package reads both alphabets as `base64`. @param {any} encoding */
const known = (encoding) => (encoding === "base64url" ? "base64" : encoding);

/** Takes over bytes that nobody else holds. @param {Uint8Array} bytes @returns {Buffer} */
export const adopt = (bytes) => Object.setPrototypeOf(bytes, Buffer.prototype);

Object.assign(Buffer, {
  /** @param {any} value @param {any} [encoding] @param {number} [length] */
  from(value, encoding, length) {
    // Polyfills make buffers while they load, when the host cannot be called yet.
    const byHost = typeof value === "string" && isUtf8(encoding) && value.length > 32;
    return byHost ? adopt(encode(value)) : from(value, known(encoding), length);
  },
  /** @param {any} value @param {string} [encoding] */
  byteLength(value, encoding) {
    if (typeof value !== "string" || !isUtf8(encoding)) return byteLength(value, known(encoding));
    return NON_ASCII.test(value) ? encode(value).length : value.length;
  },
  isEncoding: (/** @type {string} */ encoding) => isEncoding(known(encoding)),
});

/** @param {BufferEncoding} [encoding] @param {number} [start] @param {number} [end] */
Buffer.prototype.toString = function (encoding, start, end) {
  const bytes =
    start === undefined && end === undefined ? this : this.subarray(Math.max(start ?? 0, 0), end && Math.max(end, 0));
  if (isUtf8(encoding)) return bytes.length > 0 ? node.decode(bytes) : "";
  if (encoding === "hex") return bytes.toHex();
  if (encoding === "base64") return bytes.toBase64();
  if (encoding === "base64url") return bytes.toBase64({ alphabet: "base64url", omitPadding: true });
  return toString.call(bytes, encoding);
};

// What a web server would add to a mock's response.
import { engine } from "../../core/engine.js";
import { requireBuiltin } from "../../core/library.js";

/**
 * @typedef {object} Framed
 * @property {number} status
 * @property {string} statusText
 * @property {[string, string][]} headers With a character for each byte.
 * @property {Uint8Array} body
 * @property {boolean} isChunked
 * @property {boolean} isLast Whether the connection ends after it.
 */

/** The most that Node reads from a socket at once. */
export const READ_SIZE = 65536;
const NO_BYTES = new Uint8Array();

/**
 * @param {import("../../core/transport.js").Incoming} response
 * @param {string} method The request's.
 * @param {boolean} keepsAlive Whether the request lets the connection stay open.
 * @returns {Framed}
 */
export function frame({ status, headers: given, body }, method, keepsAlive) {
  const mayHaveBody = status >= 200 && status !== 204 && status !== 304;
  const hasBody = mayHaveBody && method !== "HEAD";
  /** @type {[string, string][]} */
  const headers = [];
  let length;
  let isChunked = false;
  let connection;
  for (const { 0: name, 1: value } of given) {
    const key = name.toLowerCase();
    if (key === "content-length") {
      length = value;
      continue;
    }
    if (key === "transfer-encoding") isChunked = value.toLowerCase().endsWith("chunked");
    if (key === "connection") connection = value.toLowerCase();
    headers.push([name, asHeaderValue(value)]);
  }
  // A stub's own length is stale once its body has been edited.
  if (hasBody) length = String(body.length);
  else if (mayHaveBody) length ??= String(body.length);
  if (length !== undefined && !isChunked) headers.push(["content-length", length]);
  if (!keepsAlive && connection === undefined) headers.push(["connection", "close"]);
  return {
    status,
    statusText: requireBuiltin("http").STATUS_CODES[status] ?? "unknown",
    headers,
    body: hasBody ? body : NO_BYTES,
    isChunked: isChunked && hasBody,
    isLast: !keepsAlive || connection === "close",
  };
}

/** @param {string} text */
function asHeaderValue(text) {
  if (!/[^ -~]/.test(text)) return text.trim();
  const bytes = engine.encodeUtf8(text.replace(/[^\t -~\x80-\uffff]+/g, " ").trim());
  return engine.decodeLatin1(bytes, 0, bytes.length);
}

/** The bytes of a response, in the pieces in which the client reads them. @param {Framed} response */
export function serialise({ status, statusText, headers, body, isChunked }) {
  let head = `HTTP/1.1 ${status} ${statusText}\r\n`;
  for (const header of headers) head += `${header[0]}: ${header[1]}\r\n`;
  head += "\r\n";
  if (isChunked && body.length > 0) head += `${body.length.toString(16)}\r\n`;
  /** @type {Uint8Array[]} */
  const pieces = [concatenate([engine.encodeUnits(head, false), body.subarray(0, READ_SIZE)])];
  for (let start = READ_SIZE; start < body.length; start += READ_SIZE) {
    pieces.push(body.subarray(start, start + READ_SIZE));
  }
  if (isChunked) pieces.push(engine.encodeUnits(body.length > 0 ? "\r\n0\r\n\r\n" : "0\r\n\r\n", false));
  return pieces;
}

/** Always a copy. @param {Uint8Array[]} parts */
export function concatenate(parts) {
  let length = 0;
  for (const part of parts) length += part.length;
  const whole = new Uint8Array(length);
  let position = 0;
  for (const part of parts) {
    whole.set(part, position);
    position += part.length;
  }
  return whole;
}

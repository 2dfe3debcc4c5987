// Reads HTTP/1.1 messages from bytes that arrive in pieces. The caller asks for one part at a time, so it can pause.
import { engine } from "../../core/engine.js";

/**
 * @typedef {object} Head
 * @property {string[]} lines As they came, without their ends.
 * @property {number} start Where it starts in the current piece. Negative if it began in an earlier one.
 * @property {string[]} headers Names and values in turn.
 * @property {number} minorVersion
 * @property {boolean} keepsAlive
 * @property {boolean} isUpgrade
 * @property {string} [method]
 * @property {string} [target]
 * @property {number} [status]
 * @property {string} [statusText]
 */

/** @typedef {"head" | "body" | "chunk size" | "chunk" | "chunk end" | "trailers" | "end"} State */

const REQUEST_LINE = /^([\w-]+) ([!-\xff]+) HTTP\/1\.([01])$/;
const STATUS_LINE = /^HTTP\/1\.([01]) (\d{3})(?: (.*))?$/;
const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+):[ \t]*((?:[\t -~\x80-\xff]*[!-~\x80-\xff])?)[ \t]*$/;
/** Text is decoded in steps, so that little of a body is decoded with it. */
const TEXT_STEP = 1024;

/** With llhttp's code and reason. */
export class MalformedMessage extends Error {
  /** @param {string} code @param {string} reason */
  constructor(code, reason) {
    super(reason);
    this.code = code;
  }
}

export class MessageReader {
  /** The current piece. @type {Uint8Array} */
  bytes;
  position = 0;
  /** A head or a line that is not yet whole. */
  text = "";
  /** @type {Head} */
  head;
  /** Where the last part of a body began. It ends at `position`. */
  bodyStart = 0;
  /** @type {string[]} */
  trailers = [];
  /** @type {State} */
  #state = "head";
  /** Of the body or the chunk. Infinite for a body that ends with the connection. */
  #remaining = 0;
  #kind;
  #maxHeadSize;

  /** @param {"request" | "response"} kind @param {number} [maxHeadSize] */
  constructor(kind, maxHeadSize = Infinity) {
    this.#kind = kind;
    this.#maxHeadSize = maxHeadSize;
  }

  /** @param {Uint8Array} bytes */
  feed(bytes) {
    this.bytes = bytes;
    this.position = 0;
  }

  /** The next part of a message, or nothing if that needs more bytes. @returns {"head" | "body" | "end" | undefined} */
  next() {
    for (;;) {
      if (this.#state === "end") {
        this.#state = "head";
        return "end";
      }
      if (this.position === this.bytes.length) return undefined;
      if (this.#state === "body" || this.#state === "chunk") return this.#readBody();
      const text = this.#readUntil(this.#state === "head" ? "\r\n\r\n" : "\r\n");
      if (text === undefined) return undefined;
      if (this.#state === "head") return this.#readHead(text);
      this.#readChunkLine(text);
    }
  }

  /** For a response that has none, whatever its head says. */
  skipBody() {
    this.#state = "end";
  }

  /** Takes note that no more bytes come. Gives whether that ends a message. */
  finish() {
    if (this.#state === "head" && this.text === "") return false;
    if (this.#state !== "end" && this.#remaining !== Infinity) {
      throw new MalformedMessage("HPE_INVALID_EOF_STATE", "Invalid EOF state");
    }
    this.#state = "head";
    return true;
  }

  /** @param {string} terminator */
  #readUntil(terminator) {
    while (this.position < this.bytes.length) {
      const known = this.text.length;
      const end = Math.min(this.position + TEXT_STEP, this.bytes.length);
      const text = this.text + engine.decodeLatin1(this.bytes, this.position, end);
      const found = text.indexOf(terminator, known - terminator.length);
      if ((found < 0 ? text.length : found) > this.#maxHeadSize) {
        throw new MalformedMessage("HPE_HEADER_OVERFLOW", "Header overflow");
      }
      if (found >= 0) {
        this.position += found + terminator.length - known;
        this.text = "";
        return text.slice(0, found);
      }
      this.position = end;
      this.text = text;
    }
    return undefined;
  }

  /** @param {string} text @returns {"head"} */
  #readHead(text) {
    const lines = text.split("\r\n");
    const head = this.#kind === "request" ? requestHead(lines[0]) : responseHead(lines[0]);
    head.lines = lines;
    head.start = this.position - text.length - "\r\n\r\n".length;
    const headers = (head.headers = []);
    let length = this.#kind === "request" ? 0 : Infinity;
    let isChunked = false;
    let hasUpgrade = false;
    let connection = "";
    for (let index = 1; index < lines.length; index++) {
      const { 1: name, 2: value } = splitHeader(lines[index]);
      headers.push(name, value);
      const key = name.toLowerCase();
      if (key === "content-length") length = contentLength(value);
      else if (key === "transfer-encoding") isChunked = value.toLowerCase().endsWith("chunked");
      else if (key === "connection") connection += value.toLowerCase();
      else if (key === "upgrade") hasUpgrade = true;
    }
    if (head.status < 200 || head.status === 204 || head.status === 304) {
      length = 0;
      isChunked = false;
    }
    const mayKeepAlive = head.minorVersion === 1 ? !connection.includes("close") : connection.includes("keep-alive");
    head.keepsAlive = mayKeepAlive && (isChunked || length < Infinity);
    const asksForUpgrade = hasUpgrade && connection.includes("upgrade");
    head.isUpgrade = head.method === "CONNECT" || (asksForUpgrade && (this.#kind === "request" || head.status === 101));

    this.head = head;
    this.trailers = [];
    this.#remaining = isChunked ? 0 : length;
    if (isChunked) this.#state = "chunk size";
    else this.#state = length > 0 ? "body" : "end";
    return "head";
  }

  /** @returns {"body"} */
  #readBody() {
    const length = Math.min(this.#remaining, this.bytes.length - this.position);
    this.bodyStart = this.position;
    this.position += length;
    this.#remaining -= length;
    if (this.#remaining === 0) this.#state = this.#state === "chunk" ? "chunk end" : "end";
    return "body";
  }

  /** @param {string} line */
  #readChunkLine(line) {
    if (this.#state === "chunk size") {
      if (!/^[\da-f]+(;|$)/i.test(line)) {
        throw new MalformedMessage("HPE_INVALID_CHUNK_SIZE", "Invalid character in chunk size");
      }
      this.#remaining = parseInt(line, 16);
      this.#state = this.#remaining > 0 ? "chunk" : "trailers";
    } else if (this.#state === "chunk end") {
      if (line !== "") throw new MalformedMessage("HPE_STRICT", "Expected LF after chunk data");
      this.#state = "chunk size";
    } else if (line === "") {
      this.#state = "end";
    } else {
      this.trailers.push(...splitHeader(line).slice(1));
    }
  }
}

/** @param {string} line @returns {any} */
function requestHead(line) {
  const parts = REQUEST_LINE.exec(line);
  if (!parts) throw new MalformedMessage("HPE_INVALID_METHOD", "Invalid method encountered");
  return { method: parts[1], target: parts[2], minorVersion: Number(parts[3]) };
}

/** @param {string} line @returns {any} */
function responseHead(line) {
  const parts = STATUS_LINE.exec(line);
  if (!parts) throw new MalformedMessage("HPE_INVALID_CONSTANT", "Expected HTTP/, RTSP/ or ICE/");
  return { status: Number(parts[2]), statusText: parts[3] ?? "", minorVersion: Number(parts[1]) };
}

/** @param {string} line */
function splitHeader(line) {
  const parts = HEADER_LINE.exec(line);
  if (!parts) throw new MalformedMessage("HPE_INVALID_HEADER_TOKEN", "Invalid header token");
  return parts;
}

/** @param {string} value */
function contentLength(value) {
  if (/^\d+$/.test(value)) return Number(value);
  throw new MalformedMessage("HPE_INVALID_CONTENT_LENGTH", "Invalid character in Content-Length");
}

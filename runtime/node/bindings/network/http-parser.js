// Node's `HTTPParser`, which calls the functions that the library stores on it under numbers.
import { requireBuiltin } from "../../core/library.js";
import { MalformedMessage, MessageReader } from "./message-reader.js";

const REQUEST = 1;
const [ON_MESSAGE_BEGIN, ON_HEADERS, ON_HEADERS_COMPLETE, ON_BODY, ON_MESSAGE_COMPLETE] = [0, 1, 2, 3, 4];
/** What `ON_HEADERS_COMPLETE` may answer. */
const [SKIP_BODY, UPGRADE] = [1, 2];
const DEFAULT_MAX_HEADER_SIZE = 16384;

/** @param {string[]} methods The library takes a method as its position among these. */
export function httpParserClass(methods) {
  return class HTTPParser {
    /** @type {MessageReader} */
    #reader;
    #isUpgrade = false;

    /** @param {number} type @param {object} _resource @param {number} [maxHeaderSize] */
    initialize(type, _resource, maxHeaderSize) {
      const kind = type === REQUEST ? "request" : "response";
      this.#reader = new MessageReader(kind, maxHeaderSize || DEFAULT_MAX_HEADER_SIZE);
    }

    /** Gives how many bytes it took, or an error. @param {Buffer} bytes */
    execute(bytes) {
      const reader = this.#reader;
      reader.feed(bytes);
      try {
        for (let part = reader.next(); part; part = reader.next()) {
          if (part === "head") {
            this.#reportHead(reader);
          } else if (part === "body") {
            this[ON_BODY]?.(copyOf(bytes.subarray(reader.bodyStart, reader.position)));
          } else {
            if (reader.trailers.length > 0) this[ON_HEADERS]?.(reader.trailers, "");
            this[ON_MESSAGE_COMPLETE]?.();
            if (this.#isUpgrade) break;
          }
        }
      } catch (error) {
        return asParseError(error, reader);
      }
      return reader.position;
    }

    finish() {
      try {
        if (this.#reader.finish()) this[ON_MESSAGE_COMPLETE]?.();
      } catch (error) {
        return asParseError(error, this.#reader);
      }
      return undefined;
    }

    getCurrentBuffer() {
      return copyOf(this.#reader.bytes ?? new Uint8Array());
    }

    // These release what Node holds natively.
    close() {}
    free() {}
    remove() {}

    /** @param {MessageReader} reader */
    #reportHead(reader) {
      const { minorVersion, headers, method, target, status, statusText, isUpgrade, keepsAlive } = reader.head;
      const number = method && methods.indexOf(method);
      if (number === -1) throw new MalformedMessage("HPE_INVALID_METHOD", "Invalid method encountered");
      this[ON_MESSAGE_BEGIN]?.();
      const parts = [1, minorVersion, headers, number, target, status, statusText, isUpgrade, keepsAlive];
      const answer = this[ON_HEADERS_COMPLETE]?.(...parts);
      this.#isUpgrade = isUpgrade || answer === UPGRADE;
      if (this.#isUpgrade || answer === SKIP_BODY) reader.skipBody();
    }
  };
}

/** A part of a body has an `ArrayBuffer` of its own, as under Node. @param {Uint8Array} bytes @returns {Buffer} */
const copyOf = (bytes) => new (requireBuiltin("internal/buffer").FastBuffer)(bytes);

/** What a listener threw is thrown on. @param {unknown} error @param {MessageReader} reader */
function asParseError(error, reader) {
  if (!(error instanceof MalformedMessage)) throw error;
  const details = { bytesParsed: reader.position, code: error.code, reason: error.message };
  return Object.assign(new Error("Parse Error"), details);
}

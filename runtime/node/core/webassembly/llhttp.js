// undici's build of llhttp, in JavaScript. undici copies bytes into its memory, and is told where their parts lie.
import { MalformedMessage, MessageReader } from "../../bindings/network/message-reader.js";
import { engine } from "../engine.js";
import { unsupported } from "../errors.js";

const IMPORTS = "body header_field header_value headers_complete message_begin message_complete status url";
const EXPORTS = "free llhttp_alloc llhttp_execute llhttp_free llhttp_get_error_pos llhttp_resume malloc memory";

const [OK, SKIP_BODY, UPGRADE] = [0, 1, 2];
const [PAUSED_UPGRADE, CALLBACK_FAILED] = [22, 24];
const ERRORS = {
  HPE_STRICT: 2,
  HPE_INVALID_CONSTANT: 8,
  HPE_INVALID_HEADER_TOKEN: 10,
  HPE_INVALID_CONTENT_LENGTH: 11,
  HPE_INVALID_CHUNK_SIZE: 12,
  HPE_INVALID_EOF_STATE: 14,
};
/** The memory holds the reason for the last error, and then the one buffer that undici has at a time. */
const [REASON_ADDRESS, BUFFER_ADDRESS] = [8, 256];
/**
 * undici is told that no connection stays open. Before it uses one again it waits for a timer, which would move the
 * clock, and would hide a write that the handler did not wait for. A new connection takes no time.
 */
const KEEPS_ALIVE = 0;

/** @typedef {Record<string, (...values: number[]) => number>} Callbacks */

/** @param {import("./binary.js").Interface} module */
export function isLlhttp({ imports, exports }) {
  const imported = imports.map(({ module, name }) => `${module}.${name}`.replace("env.wasm_on_", ""));
  const exported = new Set(exports.map((entry) => entry.name));
  return imported.sort().join(" ") === IMPORTS && EXPORTS.split(" ").every((name) => exported.has(name));
}

/** @param {{env: Callbacks}} imports */
export function instantiateLlhttp({ env }) {
  const memory = { buffer: new ArrayBuffer(BUFFER_ADDRESS) };
  /** @type {Map<number, Parser>} */
  const parsers = new Map();
  let lastId = 0;
  return {
    memory,
    /** @param {number} size */
    malloc(size) {
      memory.buffer = new ArrayBuffer(BUFFER_ADDRESS + size);
      return BUFFER_ADDRESS;
    },
    free() {},
    llhttp_alloc() {
      parsers.set(++lastId, new Parser(lastId, env));
      return lastId;
    },
    llhttp_free: (/** @type {number} */ id) => void parsers.delete(id),
    /** @param {number} id @param {number} address @param {number} length */
    llhttp_execute: (id, address, length) => parsers.get(id).execute(new Uint8Array(memory.buffer, address, length)),
    llhttp_finish: (/** @type {number} */ id) => parsers.get(id).finish(),
    // A parser goes on from where it paused whenever it is given bytes.
    llhttp_resume() {},
    llhttp_get_error_pos: (/** @type {number} */ id) => parsers.get(id)?.address ?? 0,
    /** @param {number} id */
    llhttp_get_error_reason(id) {
      new Uint8Array(memory.buffer).set(engine.encodeUtf8(`${parsers.get(id).reason}\0`), REASON_ADDRESS);
      return REASON_ADDRESS;
    },
  };
}

class Parser {
  reason = "";
  #reader = new MessageReader("response");
  #isUpgrade = false;
  #id;
  #callbacks;

  /** @param {number} id @param {Callbacks} callbacks */
  constructor(id, callbacks) {
    this.#id = id;
    this.#callbacks = callbacks;
  }

  /** Of the next byte to read. */
  get address() {
    return this.#reader.bytes.byteOffset + this.#reader.position;
  }

  /** @param {Uint8Array} bytes */
  execute(bytes) {
    const reader = this.#reader;
    reader.feed(bytes);
    return this.#outcomeOf(() => {
      for (let part = reader.next(); part; part = reader.next()) {
        const answer = this.#report(part);
        if (answer !== OK) return answer;
      }
      return OK;
    });
  }

  finish() {
    return this.#outcomeOf(() => (this.#reader.finish() ? this.#report("end") : OK));
  }

  /** @param {() => number} run */
  #outcomeOf(run) {
    try {
      const answer = run();
      if (answer >= OK) return answer;
      this.reason = "User callback error";
      return CALLBACK_FAILED;
    } catch (error) {
      if (!(error instanceof MalformedMessage)) throw error;
      this.reason = error.message;
      return ERRORS[error.code];
    }
  }

  /** @param {"head" | "body" | "end"} part @returns {number} */
  #report(part) {
    if (part === "head") return this.#reportHead();
    if (part === "body") {
      const length = this.#reader.position - this.#reader.bodyStart;
      return this.#callbacks.wasm_on_body(this.#id, this.address - length, length) || OK;
    }
    if (this.#reader.trailers.length > 0) unsupported("a response with trailers in undici");
    return this.#callbacks.wasm_on_message_complete(this.#id) || (this.#isUpgrade ? PAUSED_UPGRADE : OK);
  }

  #reportHead() {
    const { bytes, head } = this.#reader;
    const { lines, headers, status, statusText, isUpgrade } = head;
    const [id, callbacks] = [this.#id, this.#callbacks];
    if (head.start < 0) unsupported("a response whose head reaches undici in pieces");
    const refusal = callbacks.wasm_on_message_begin(id);
    if (refusal) return refusal;

    let address = bytes.byteOffset + head.start + lines[0].length;
    callbacks.wasm_on_status(id, address - statusText.length, statusText.length);
    for (let index = 1; index < lines.length; index++) {
      const [line, name, value] = [lines[index], headers[2 * index - 2], headers[2 * index - 1]];
      address += "\r\n".length;
      callbacks.wasm_on_header_field(id, address, name.length);
      callbacks.wasm_on_header_value(id, address + line.indexOf(value, name.length + 1), value.length);
      address += line.length;
    }

    const answer = callbacks.wasm_on_headers_complete(id, status, Number(isUpgrade), KEEPS_ALIVE) || OK;
    this.#isUpgrade = answer === UPGRADE;
    if (answer !== SKIP_BODY && answer !== UPGRADE) return answer;
    this.#reader.skipBody();
    return OK;
  }
}

// `TextEncoder` and `TextDecoder`, on the host's UTF-8.
import { coded, unsupported } from "../core/errors.js";

const ENCODINGS = { "utf-8": "utf8", utf8: "utf8", "utf-16le": "utf16le", latin1: "latin1", "iso-8859-1": "latin1" };

export class TextEncoder {
  encoding = "utf-8";

  encode(text = "") {
    return new Uint8Array(Buffer.from(String(text)));
  }

  /** @param {string} text @param {Uint8Array} target */
  encodeInto(text, target) {
    let [read, written] = [0, 0];
    for (const character of text) {
      const bytes = this.encode(character);
      if (written + bytes.length > target.length) break;
      target.set(bytes, written);
      [read, written] = [read + character.length, written + bytes.length];
    }
    return { read, written };
  }
}

export class TextDecoder {
  #held = Buffer.alloc(0);
  #started = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    this.encoding = label.toLowerCase().replace("utf8", "utf-8");
    Object.assign(this, { fatal, ignoreBOM });
  }

  /** @param {ArrayBuffer | ArrayBufferView} [input] */
  decode(input = new Uint8Array(), { stream = false } = {}) {
    const { fatal, ignoreBOM } = /** @type {any} */ (this);
    const encoding = ENCODINGS[this.encoding] ?? unsupported(`\`TextDecoder\` for ${this.encoding}`);
    const view = ArrayBuffer.isView(input)
      ? Buffer.from(input.buffer, input.byteOffset, input.byteLength)
      : Buffer.from(input);
    const all = this.#held.length > 0 ? Buffer.concat([this.#held, view]) : view;
    const bytes = all.subarray(0, stream && encoding === "utf8" ? wholeLength(all) : all.length);
    this.#held = Buffer.from(all.subarray(bytes.length));
    const text = bytes.toString(encoding);
    if (fatal && !Buffer.from(text, encoding).equals(bytes)) {
      throw coded(
        "ERR_ENCODING_INVALID_ENCODED_DATA",
        `The encoded data was not valid for encoding ${this.encoding}`,
        TypeError,
      );
    }
    const keepsMark = ignoreBOM || this.#started;
    this.#started = stream && (this.#started || text !== "");
    return keepsMark ? text : text.replace(/^\ufeff/, "");
  }
}

/** The length without a character that is cut short at the end. @param {Uint8Array} bytes */
function wholeLength(bytes) {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const leadingOnes = Math.clz32(~bytes[bytes.length - back] << 24);
    if (leadingOnes !== 1) return leadingOnes > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

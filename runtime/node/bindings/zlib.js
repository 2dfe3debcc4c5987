// The handles behind `zlib`'s streams. The host compresses; what Node adds to zlib and Brotli is here.
import { host } from "../core/engine.js";
import { unsupported } from "../core/errors.js";
import { internalBinding } from "../core/library.js";
import { schedule } from "../core/loop.js";
import { bytesOf } from "./buffer.js";

/** @typedef {[message: string, errno: number, code: string]} Failure */

/** The most that the host takes or gives in one call. */
const PIECE_BYTES = 64 * 1024;
const NO_FLUSH = 0;
const UNSET = 2 ** 32 - 1;
const GZIP_FIRST_BYTE = 0x1f;
/** @type {Failure} */
const TRUNCATED = ["unexpected end of file", -5, "Z_BUF_ERROR"];
const ZLIB_CODES = { 2: "Z_NEED_DICT", "-2": "Z_STREAM_ERROR", "-3": "Z_DATA_ERROR", "-4": "Z_MEM_ERROR" };
/** What the host does, and in which format, by the number of Node's mode. */
const ZLIB_MODES = {
  1: ["deflate", "zlib"],
  2: ["inflate", "zlib"],
  3: ["deflate", "gzip"],
  4: ["inflate", "gzip"],
  5: ["deflate", "raw"],
  6: ["inflate", "raw"],
  7: ["inflate", "either"],
};

const constants = () => internalBinding("constants").zlib;

/**
 * @typedef {object} Codec
 * @property {(firstByte: number | undefined) => number} open Makes the stream on the host.
 * @property {number} finish The kind of flush after which no input comes.
 * @property {(errno: number) => string} codeOf
 * @property {(nextByte: number) => boolean} [startsAgain] Whether what follows the end is another stream.
 */

class Handle {
  /** @type {Codec} */
  codec;
  /** The host has a stream only from the first write to the end of the data. @type {number | undefined} */
  stream;
  hasEnded = false;
  /** Node's library reads from it how much room and how much input a write has left. @type {Uint32Array} */
  writeState;
  /** @type {() => void} */
  onWritten;
  /** Set by Node's library. @type {(...failure: Failure) => void} */
  onerror;

  /**
   * @param {number} flush
   * @param {ArrayBufferView} input @param {number} inputStart @param {number} inputLength
   * @param {Uint8Array} output @param {number} outputStart @param {number} room
   * @returns {Failure | undefined}
   */
  #work(flush, input, inputStart, inputLength, output, outputStart, room) {
    let [read, written] = [0, 0];
    while (written < room) {
      const pieceEnd = Math.min(inputLength, read + PIECE_BYTES);
      const piece = bytesOf(input, inputStart + read, inputStart + pieceEnd);
      if (this.hasEnded && (piece.length === 0 || !this.codec.startsAgain?.(piece[0]))) break;
      this.stream ??= this.codec.open(piece[0]);
      const pieceFlush = pieceEnd === inputLength ? flush : NO_FLUSH;
      const pieceRoom = Math.min(room - written, PIECE_BYTES);
      const [bytes, taken, hasEnded, errno, message] = host("zlib.write", this.stream, pieceFlush, piece, pieceRoom);
      if (errno !== undefined) return [message, errno, this.codec.codeOf(errno)];
      output.set(bytes, outputStart + written);
      read += taken;
      written += bytes.length;
      this.hasEnded = hasEnded;
      if (hasEnded) this.close();
      else if (read === inputLength && bytes.length < pieceRoom) break;
    }
    if (flush === this.codec.finish && !this.hasEnded && written < room) return TRUNCATED;
    this.writeState[0] = room - written;
    this.writeState[1] = inputLength - read;
    return undefined;
  }

  /** @param {[number, ArrayBufferView, number, number, Uint8Array, number, number]} request */
  writeSync(...request) {
    const failure = this.#work(...request);
    if (failure) this.onerror(...failure);
  }

  /** @param {[number, ArrayBufferView, number, number, Uint8Array, number, number]} request */
  write(...request) {
    const failure = this.#work(...request);
    schedule({ isLocal: true, run: () => (failure ? this.onerror(...failure) : this.onWritten()) });
  }

  close() {
    if (this.stream !== undefined) host("zlib.close", this.stream);
    this.stream = undefined;
  }

  reset() {
    this.close();
    this.hasEnded = false;
  }

  params() {}
}

class Zlib extends Handle {
  #direction;
  #format;
  #level = 0;
  #strategy = 0;

  /** @param {keyof ZLIB_MODES} mode */
  constructor(mode) {
    super();
    [this.#direction, this.#format] = ZLIB_MODES[mode];
  }

  /**
   * @param {number} windowBits @param {number} level @param {number} memoryLevel @param {number} strategy
   * @param {Uint32Array} writeState @param {() => void} onWritten @param {ArrayBufferView} [dictionary]
   */
  init(windowBits, level, memoryLevel, strategy, writeState, onWritten, dictionary) {
    const words = dictionary ? bytesOf(dictionary).slice() : "";
    [this.#level, this.#strategy, this.writeState, this.onWritten] = [level, strategy, writeState, onWritten];
    this.codec = {
      open: (firstByte) => {
        if (this.#format === "either" && firstByte === GZIP_FIRST_BYTE) this.#format = "gzip";
        const settings = [windowBits || constants().Z_MAX_WINDOWBITS, words, this.#level, memoryLevel, this.#strategy];
        return host(`zlib.${this.#direction}`, this.#format, ...settings);
      },
      finish: constants().Z_FINISH,
      codeOf: (errno) => ZLIB_CODES[errno],
      // A gzip file may have many members, and zeros as padding.
      startsAgain: (nextByte) => this.#direction === "inflate" && this.#format === "gzip" && nextByte !== 0,
    };
  }

  /** @param {number} [level] @param {number} [strategy] */
  params(level = 0, strategy = 0) {
    [this.#level, this.#strategy] = [level, strategy];
    if (this.#direction !== "deflate" || this.#format === "gzip" || this.stream === undefined) return;
    if (strategy !== constants().Z_DEFAULT_STRATEGY || !host("zlib.setLevel", this.stream, level)) {
      unsupported("changing the strategy of a `zlib` stream");
    }
  }
}

class BrotliEncoder extends Handle {
  /** @param {Uint32Array} parameters @param {Uint32Array} writeState @param {() => void} onWritten */
  init(parameters, writeState, onWritten) {
    const values = Array.from(parameters, (value) => (value === UNSET ? null : value));
    if (values.slice(constants().BROTLI_PARAM_LARGE_WINDOW).some(Boolean)) {
      unsupported("Brotli's parameters `LARGE_WINDOW`, `NPOSTFIX` and `NDIRECT`");
    }
    [this.writeState, this.onWritten] = [writeState, onWritten];
    this.codec = {
      open: () => host("zlib.brotliEncoder", values),
      finish: constants().BROTLI_OPERATION_FINISH,
      codeOf: () => "ERR_BROTLI_COMPRESSION_FAILED",
    };
  }
}

class BrotliDecoder extends Handle {
  /** @param {Uint32Array} parameters @param {Uint32Array} writeState @param {() => void} onWritten */
  init(parameters, writeState, onWritten) {
    const largeWindow = parameters[constants().BROTLI_DECODER_PARAM_LARGE_WINDOW];
    if (largeWindow !== UNSET && largeWindow !== 0) unsupported("Brotli's parameter `LARGE_WINDOW`");
    [this.writeState, this.onWritten] = [writeState, onWritten];
    this.codec = {
      open: () => host("zlib.brotliDecoder"),
      finish: constants().BROTLI_OPERATION_FINISH,
      codeOf: brotliErrorCode,
    };
  }
}

/** @param {number} errno */
function brotliErrorCode(errno) {
  const names = Object.keys(constants()).filter((name) => name.startsWith("BROTLI_DECODER_ERROR_"));
  return names.find((name) => constants()[name] === errno)?.replace("BROTLI_DECODER", "ERR_");
}

/** @param {string | ArrayBufferView} data @param {number} value @returns {number} */
const crc32 = (data, value) => host("zlib.crc32", data, value);

export const bindings = { zlib: () => ({ Zlib, BrotliEncoder, BrotliDecoder, crc32 }) };

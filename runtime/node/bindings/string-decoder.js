// `StringDecoder`: decodes all but the bytes at the end of a chunk that the next one may complete.
import { bytesOf, decoders, encodingName } from "./buffer.js";

/** The decoder's state is the bytes that it holds back, then these. */
const [MISSING, HELD, ENCODING] = [4, 5, 6];

/** @param {Uint8Array} first @param {Uint8Array} second */
export function joinBytes(first, second) {
  if (first.length === 0) return second;
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/**
 * How many bytes at the end are unfinished, and how many more they need.
 * @param {Uint8Array} bytes @param {string} encoding @param {number} heldBefore @returns {[number, number]}
 */
function unfinishedEnd(bytes, encoding, heldBefore) {
  const { length } = bytes;
  if (encoding.startsWith("base64")) return [length % 3, (3 - (length % 3)) % 3];
  if (encoding === "utf16le") {
    const odd = length % 2;
    // Before an odd byte, Node only holds back a surrogate that it was holding already.
    const mayHoldSurrogate = odd ? length === 3 && heldBefore > 0 : length > 0;
    return mayHoldSurrogate && (bytes[length - odd - 1] & 0xfc) === 0xd8 ? [2 + odd, 2 - odd] : [odd, odd];
  }
  if (encoding !== "utf8") return [0, 0];
  for (let count = 1; count <= Math.min(3, length); count++) {
    const leadingOnes = Math.clz32(~(bytes[length - count] << 24));
    if (leadingOnes !== 1) return leadingOnes > count && leadingOnes <= 4 ? [count, leadingOnes - count] : [0, 0];
  }
  return [0, 0];
}

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  string_decoder: () => ({
    /** @param {Uint8Array} state @param {ArrayBufferView} chunk */
    decode(state, chunk) {
      const encoding = encodingName(state[ENCODING]);
      const bytes = joinBytes(bytesOf(state, 0, state[HELD]), bytesOf(chunk));
      const [held, missing] = unfinishedEnd(bytes, encoding, state[HELD]);
      const text = decoders[encoding](bytes, 0, bytes.length - held);
      state.set(bytes.subarray(bytes.length - held));
      state[HELD] = held;
      state[MISSING] = missing;
      return text;
    },
    /** @param {Uint8Array} state */
    flush(state) {
      const text = decoders[encodingName(state[ENCODING])](state, 0, state[HELD]);
      state[HELD] = state[MISSING] = 0;
      return text;
    },
  }),
};

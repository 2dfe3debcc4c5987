// `TextEncoder`, `TextDecoder`, and the little else that Node asks of ICU.
import { engine, host } from "../core/engine.js";
import { coded } from "../core/errors.js";
import { bytesOf, decoders, encoders, encodingName, writeWhole } from "./buffer.js";
import { joinBytes } from "./string-decoder.js";

const [FLUSH, FATAL, IGNORE_BOM] = [1, 2, 4];

/** @typedef {{label: string, flags: number, held: Uint8Array, hasBegun: boolean}} Converter */

/** @param {string} label @param {number} flags @returns {Converter} */
const getConverter = (label, flags) => ({ label, flags, held: new Uint8Array(), hasBegun: false });

/** @param {Converter} converter @param {ArrayBufferView | ArrayBuffer} input @param {number} flags */
function decode(converter, input, flags) {
  if (!ArrayBuffer.isView(input) && !/ArrayBuffer$/.test(engine.className(input))) {
    const message = 'The "input" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.';
    throw coded("ERR_INVALID_ARG_TYPE", message, TypeError);
  }
  const { label, hasBegun } = converter;
  const isLast = Boolean(flags & FLUSH);
  const bytes = joinBytes(converter.held, bytesOf(input));
  const [text, used, isMalformed] = host("text.convert", bytes, label, isLast);
  converter.held = bytes.slice(used);
  converter.hasBegun = !isLast && (hasBegun || used > 0);
  if (isMalformed && converter.flags & FATAL) {
    throw coded("ERR_ENCODING_INVALID_ENCODED_DATA", `The encoded data was not valid for encoding ${label}`, TypeError);
  }
  const dropsMark = !hasBegun && !(converter.flags & IGNORE_BOM) && label.startsWith("utf") && text[0] === "\ufeff";
  return dropsMark ? text.slice(1) : text;
}

/** @param {string} label */
function decoderOf(label) {
  return (/** @type {ArrayBuffer} */ input, /** @type {boolean} */ ignoresMark, /** @type {boolean} */ isFatal) =>
    decode(getConverter(label, (ignoresMark ? IGNORE_BOM : 0) | (isFatal ? FATAL : 0)), input, FLUSH);
}

/** @param {Uint8Array} source @param {string} from @param {string} to */
function transcode(source, from, to) {
  const known = ["ascii", "latin1", "utf8", "utf16le"];
  const illegalArgument = 1;
  if (!known.includes(from) || !known.includes(to)) return illegalArgument;
  const text = decoders[encodingName(from)](source, 0, source.length);
  const unfit = { ascii: /[^\0-\x7f]/gu, latin1: /[^\0-\xff]/gu }[to];
  return Buffer.from(encoders[to](unfit ? text.replace(unfit, "?") : text));
}

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  encoding_binding: ({ encodeIntoResults }) => ({
    encodeUtf8String: engine.encodeUtf8,
    /** @param {string} text @param {Uint8Array} target */
    encodeInto(text, target) {
      const written = writeWhole(target, engine.encodeUtf8(text), "utf8");
      encodeIntoResults.set([decoders.utf8(target, 0, written).length, written]);
    },
    decodeUTF8: decoderOf("utf-8"),
    decodeWindows1252: decoderOf("windows-1252"),
    toASCII: (/** @type {string} */ name) => host("url.nameToAscii", name),
    toUnicode: (/** @type {string} */ name) => host("url.domainToUnicode", name),
  }),

  icu: () => ({
    getConverter,
    decode,
    transcode,
    hasConverter: () => true,
    icuErrName: () => "U_ILLEGAL_ARGUMENT_ERROR",
    getStringWidth: (/** @type {string} */ text) => host("text.width", text),
  }),
};

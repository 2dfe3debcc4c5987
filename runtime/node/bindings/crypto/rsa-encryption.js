// `publicEncrypt` and its three relatives, and WebCrypto's RSA-OAEP.
import { host } from "../../core/engine.js";
import { coded, unsupported } from "../../core/errors.js";
import { copyOf, join, NO_BYTES, toBuffer } from "./bytes.js";
import { digestNamed, findDigest } from "./digests.js";
import { opensslError, wrongKindOfKey } from "./errors.js";
import { jobClass } from "./job.js";
import { modulusBits, privateKeyOf, publicKeyOf } from "./keys.js";
import { seed } from "./random.js";

/** @typedef {import("./key-encoding.js").Key} Key */
/** @typedef {{padding: number, digest?: string, label?: import("./bytes.js").Data}} Scheme */
/** @typedef {(key: Key, data: Uint8Array, scheme: Scheme) => Uint8Array} Operation */

const [PKCS1_PADDING, NO_PADDING, OAEP_PADDING] = [1, 3, 4];
const ENCRYPT = 0;
/** PKCS #1 pads a signed block with 0, 1, at least eight times 0xff, and 0. */
const [FILLER, LEAST_PADDING_BYTES] = [0xff, 11];

/** @param {Key} key */
const sizeOf = (key) => Math.ceil(modulusBits(key) / 8);

/** @param {Key} key @param {"rawPublic" | "rawPrivate"} direction @param {Uint8Array} block @returns {Uint8Array} */
function raise(key, direction, block) {
  if (block.length > sizeOf(key)) throw opensslError("rsa", "data greater than mod len");
  const result = host(`crypto.rsa.${direction}`, direction === "rawPublic" ? key.public : key.private, block);
  if (!result) throw opensslError("rsa", "data too large for modulus");
  return result;
}

/** @param {Key} key @param {Uint8Array} block */
function whole(key, block) {
  if (block.length > sizeOf(key)) throw opensslError("rsa", "data too large for key size");
  if (block.length < sizeOf(key)) throw opensslError("rsa", "data too small for key size");
  return block;
}

/** @type {Operation} */
function publicEncrypt(key, data, { padding, digest, label = NO_BYTES }) {
  if (padding === NO_PADDING) return raise(key, "rawPublic", whole(key, data));
  const result = host("crypto.rsa.encrypt", key.public, data, padding === OAEP_PADDING ? digest : null, label, seed());
  if (!result) throw opensslError("rsa", "data too large for key size");
  return result;
}

/** @type {Operation} */
function privateDecrypt(key, data, { padding, digest, label = NO_BYTES }) {
  if (padding === NO_PADDING) return raise(key, "rawPrivate", data);
  const result = host("crypto.rsa.decrypt", key.private, data, padding === OAEP_PADDING ? digest : null, label);
  if (result) return result;
  // This throws if the number itself is at fault.
  raise(key, "rawPublic", data);
  if (padding === OAEP_PADDING) throw opensslError("rsa", "oaep decoding error");
  return unsupported("the made-up message that OpenSSL gives when `crypto.privateDecrypt` finds the padding wrong");
}

/** @type {Operation} */
function privateEncrypt(key, data, { padding }) {
  if (padding === NO_PADDING) return raise(key, "rawPrivate", whole(key, data));
  const room = sizeOf(key) - data.length;
  if (room < LEAST_PADDING_BYTES) throw opensslError("rsa", "data too large for key size");
  const filler = new Uint8Array(room - 3).fill(FILLER);
  return raise(key, "rawPrivate", join([Uint8Array.of(0, 1), filler, Uint8Array.of(0), data]));
}

/** @type {Operation} */
function publicDecrypt(key, data, { padding }) {
  const block = raise(key, "rawPublic", data);
  if (padding === NO_PADDING) return block;
  const start = block.findIndex((byte, at) => at > 1 && byte !== FILLER) + 1;
  if (block[0] !== 0 || block[1] !== 1 || start < LEAST_PADDING_BYTES || block[start - 1] !== 0) {
    throw opensslError("rsa", "invalid padding");
  }
  return block.slice(start);
}

/** @param {Operation} operation @param {typeof publicKeyOf} keyOf @param {number[]} paddings */
function exposed(operation, keyOf, paddings) {
  return (/** @type {any[]} */ ...values) => {
    const [source, format, type, passphrase, data, padding, spelling = "sha1", label] = values;
    const [key, digest] = [keyOf([source, format, type, passphrase]), findDigest(spelling)];
    if (!digest) throw coded("ERR_OSSL_EVP_INVALID_DIGEST", "Invalid digest used");
    if (key.kind !== "RSA") throw wrongKindOfKey();
    if (!paddings.includes(padding)) unsupported(`\`crypto.${operation.name}\` with the padding number ${padding}`);
    return toBuffer(operation(key, copyOf(data), { padding, digest, label }));
  };
}

const RSACipherJob = jobClass((direction, { key }, data, _variant, spelling, label) => {
  const scheme = { padding: OAEP_PADDING, digest: digestNamed(spelling), label };
  return () => (direction === ENCRYPT ? publicEncrypt : privateDecrypt)(key, copyOf(data), scheme).buffer;
});

export const members = {
  RSACipherJob,
  privateDecrypt: exposed(privateDecrypt, privateKeyOf, [PKCS1_PADDING, NO_PADDING, OAEP_PADDING]),
  privateEncrypt: exposed(privateEncrypt, privateKeyOf, [PKCS1_PADDING, NO_PADDING]),
  publicDecrypt: exposed(publicDecrypt, publicKeyOf, [PKCS1_PADDING, NO_PADDING]),
  publicEncrypt: exposed(publicEncrypt, publicKeyOf, [PKCS1_PADDING, NO_PADDING, OAEP_PADDING]),
};

// Diffie-Hellman on elliptic curves.
import { host } from "../../core/engine.js";
import { coded } from "../../core/errors.js";
import { areEqual, copyOf, NO_BYTES, toBuffer, trimmed, withLength } from "./bytes.js";
import { curveNamed, invalidCurve, NIST_CURVES } from "./curves.js";
import { opensslError } from "./errors.js";
import { jobClass } from "./job.js";
import { generateOnCurve } from "./key-generation.js";

/** @typedef {import("./bytes.js").Data} Data */
/** @typedef {import("./keys.js").KeyObjectHandle} KeyObjectHandle */

/** The first byte of a point says its form. A hybrid one is uncompressed, and also says whether y is odd. */
const [COMPRESSED, UNCOMPRESSED, HYBRID] = [2, 4, 6];

/** @param {string} message */
const failed = (message) => coded("ERR_CRYPTO_OPERATION_FAILED", message);

/** Here OpenSSL takes only its own names. @param {string} spelling */
function kindOf(spelling) {
  if (spelling in NIST_CURVES) throw invalidCurve();
  return curveNamed(spelling);
}

/** @param {string} kind @param {Data} data @param {number} form @returns {Uint8Array | undefined} */
function convert(kind, data, form) {
  const given = copyOf(data);
  if (given[0] === (HYBRID | (given.at(-1) & 1))) given[0] = UNCOMPRESSED;
  const point = host("crypto.curve.point", kind, given, form === COMPRESSED);
  if (point && form === HYBRID) point[0] = HYBRID | (point.at(-1) & 1);
  return point;
}

/** @param {string} kind @param {Data} data @param {number} form */
function convertOrThrow(kind, data, form) {
  const point = convert(kind, data, form);
  if (!point) throw failed("Failed to convert Buffer to EC_POINT");
  return point;
}

class ECDH {
  /** @type {Partial<import("./key-encoding.js").Key>} */
  #key;

  /** @param {string} curve */
  constructor(curve) {
    this.#key = { kind: kindOf(curve) };
  }

  generateKeys() {
    this.#key = generateOnCurve(this.#key.kind);
  }

  /** Gives a string if the other's key is no point of the curve. @param {Data} other */
  computeSecret(other) {
    const { kind, private: secret, public: own } = this.#key;
    if (!secret || !areEqual(own, host("crypto.curve.publicKey", kind, secret))) {
      throw coded("ERR_CRYPTO_INVALID_KEYPAIR", "Invalid key pair", RangeError);
    }
    const point = convert(kind, other, UNCOMPRESSED);
    return point ? toBuffer(host("crypto.curve.agree", kind, secret, point)) : "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY";
  }

  /** @param {number} form */
  getPublicKey(form) {
    if (!this.#key.public) throw failed("Failed to get ECDH public key");
    return toBuffer(convert(this.#key.kind, this.#key.public, form));
  }

  getPrivateKey() {
    if (!this.#key.private) throw failed("Failed to get ECDH private key");
    return toBuffer(trimmed(this.#key.private));
  }

  /** @param {Data} data */
  setPublicKey(data) {
    this.#key.public = convertOrThrow(this.#key.kind, data, UNCOMPRESSED);
  }

  /** @param {Data} data */
  setPrivateKey(data) {
    const { kind } = this.#key;
    const secret = withLength(copyOf(data), NIST_CURVES[kind].bytes) ?? NO_BYTES;
    const point = host("crypto.curve.publicKey", kind, secret);
    if (!point) throw coded("ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.", RangeError);
    this.#key = { kind, public: point, private: secret };
  }
}

/** @param {KeyObjectHandle} own @param {KeyObjectHandle} other @returns {Uint8Array} */
function agree({ key: own }, { key: other }) {
  if (own.kind !== other.kind) throw opensslError("provider", "mismatching domain parameters");
  const secret = host("crypto.curve.agree", own.kind, own.private, other.public);
  if (!secret) throw opensslError("provider", "failed during derivation");
  return secret;
}

export const members = {
  ECDH,
  ECDHBitsJob: jobClass((other, own) => () => agree(own, other).buffer),
  /** @param {Data} point @param {string} curve @param {number} form */
  ECDHConvertKey: (point, curve, form) => toBuffer(convertOrThrow(kindOf(curve), point, form)),
  /** @param {KeyObjectHandle} own @param {KeyObjectHandle} other */
  statelessDH: (own, other) => toBuffer(agree(own, other)),
};

// Signatures by RSA, ECDSA and Ed25519.
import { host } from "../../core/engine.js";
import { coded, unsupported } from "../../core/errors.js";
import { join, toBuffer } from "./bytes.js";
import { NIST_CURVES } from "./curves.js";
import { digestNamed } from "./digests.js";
import { opensslError, wrongKindOfKey } from "./errors.js";
import { Message } from "./hash.js";
import { jobClass } from "./job.js";
import { modulusBits, privateKeyOf, publicKeyOf } from "./keys.js";
import { seed } from "./random.js";

/** @typedef {import("./key-encoding.js").Key} Key */
/** @typedef {import("./bytes.js").Data} Data */
/** @typedef {{digest?: string, padding?: number, saltLength?: number, encoding?: number}} Scheme */

const SIGN = 0;
const IEEE_P1363 = 1;
const [PKCS1_PADDING, PSS_PADDING] = [1, 6];
const [SALT_AS_DIGEST, ANY_SALT] = [-1, -2];
const DEFAULT_DIGEST = "sha256";

/** Its length for PSS, negative for any, and nothing for PKCS #1's older padding. @param {Scheme} scheme */
function saltOf({ digest = DEFAULT_DIGEST, padding = PKCS1_PADDING, saltLength = ANY_SALT }) {
  if (padding === PKCS1_PADDING) return undefined;
  if (padding !== PSS_PADDING) unsupported(`a signature with RSA's padding number ${padding}`);
  return saltLength === SALT_AS_DIGEST ? host("crypto.hash", digest, "").length : saltLength;
}

/** @param {Key} key @param {Scheme} scheme */
function checkScheme(key, scheme) {
  if (key.kind === "X25519") throw wrongKindOfKey();
  if (key.kind === "Ed25519" && scheme.digest) throw opensslError("provider", "invalid digest");
}

/** @param {Key} key @param {Data} data @param {Scheme} scheme @returns {Uint8Array} */
function sign(key, data, scheme) {
  const { digest = DEFAULT_DIGEST, encoding } = scheme;
  if (key.kind === "Ed25519") return host("crypto.curve.sign", key.kind, key.private, data);
  const hash = host("crypto.hash", digest, data);
  const isDer = encoding !== IEEE_P1363;
  if (key.kind !== "RSA") return host("crypto.curve.sign", key.kind, key.private, hash, isDer, seed());
  let salt = saltOf(scheme);
  if (salt < 0) salt = Math.ceil((modulusBits(key) - 1) / 8) - hash.length - 2;
  // A signature that needs no entropy leaves the case's other random numbers as they were.
  const signature = host("crypto.rsa.sign", key.private, digest, hash, salt === undefined ? "" : seed(), salt);
  if (!signature) throw opensslError("rsa", "data too large for key size");
  return signature;
}

/** @param {Key} key @param {Data} data @param {Data} signature @param {Scheme} scheme @returns {boolean} */
export function verify(key, data, signature, scheme) {
  const { digest = DEFAULT_DIGEST, encoding } = scheme;
  if (key.kind === "Ed25519") return host("crypto.curve.verify", key.kind, key.public, data, signature);
  const hash = host("crypto.hash", digest, data);
  if (key.kind === "RSA") return host("crypto.rsa.verify", key.public, digest, hash, signature, saltOf(scheme));
  return host("crypto.curve.verify", key.kind, key.public, hash, encoding !== IEEE_P1363, signature);
}

class SignedMessage extends Message {
  /** Gone once the message is signed or verified. @type {string | undefined} */
  #digest;

  /** @param {string} spelling */
  init(spelling) {
    this.#digest = digestNamed(/^dss1$/i.test(spelling) ? "sha1" : spelling, "Invalid digest");
  }

  /** @param {Data} data @param {string} [encoding] */
  update(data, encoding) {
    this.#checkUnfinished();
    return super.update(data, encoding);
  }

  /** Gives the hash function. @param {Key} key */
  finish(key) {
    if (key.kind === "Ed25519") throw coded("ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
    this.#checkUnfinished();
    const digest = this.#digest;
    this.#digest = undefined;
    checkScheme(key, { digest });
    return digest;
  }

  #checkUnfinished() {
    if (!this.#digest) throw coded("ERR_CRYPTO_INVALID_STATE", "Not initialised");
  }
}

class Sign extends SignedMessage {
  /** @param {any[]} values */
  sign(...values) {
    const [source, format, type, passphrase, padding, saltLength, encoding] = values;
    const key = privateKeyOf([source, format, type, passphrase]);
    return toBuffer(sign(key, join(this.pieces), { digest: this.finish(key), padding, saltLength, encoding }));
  }
}

class Verify extends SignedMessage {
  /** @param {any[]} values */
  verify(...values) {
    const [source, format, type, passphrase, signature, padding, saltLength, encoding] = values;
    const key = publicKeyOf([source, format, type, passphrase]);
    const curve = NIST_CURVES[key.kind];
    if (curve && encoding === IEEE_P1363 && signature.byteLength !== 2 * curve.bytes) {
      throw coded("ERR_CRYPTO_OPERATION_FAILED", "Malformed signature");
    }
    return verify(key, join(this.pieces), signature, { digest: this.finish(key), padding, saltLength, encoding });
  }
}

const SignJob = jobClass((mode, ...values) => {
  const [source, format, type, passphrase, data, spelling, saltLength, padding, encoding, signature] = values;
  const key = (mode === SIGN ? privateKeyOf : publicKeyOf)([source, format, type, passphrase]);
  const digest = typeof spelling === "string" ? digestNamed(spelling) : undefined;
  const scheme = { digest, padding, saltLength, encoding };
  return () => {
    checkScheme(key, scheme);
    return mode === SIGN ? sign(key, data, scheme).buffer : verify(key, data, signature, scheme);
  };
});

export const members = { Sign, SignJob, Verify };

// What a `KeyObject` holds.
import { host } from "../../core/engine.js";
import { unsupported } from "../../core/errors.js";
import { internalBinding } from "../../core/library.js";
import { areEqual, copyOf, encoded, NO_BYTES, toBuffer } from "./bytes.js";
import { curveNamed, NIST_CURVES } from "./curves.js";
import { jobClass } from "./job.js";
import { invalidJwk, readJwk, writeJwk } from "./jwk.js";
import { readKey, writeDer, writeKey } from "./key-encoding.js";

/** @typedef {import("./key-encoding.js").Key} Key */
/** @typedef {import("./bytes.js").Data} Data */
/** @typedef {[data: KeyObjectHandle | Data, format?: number, type?: number, passphrase?: Data]} KeySource */

const [SECRET, PUBLIC, PRIVATE] = [0, 1, 2];
/** By the number of each of WebCrypto's formats. */
const WEB_FORMATS = ["raw", "pkcs8", "spki"];

export class KeyObjectHandle {
  /** @type {Uint8Array | undefined} */
  secret;
  /** @type {Key | undefined} */
  key;

  /** @param {{secret?: Uint8Array, key?: Key}} [contents] */
  constructor({ secret, key } = {}) {
    this.secret = secret;
    this.key = key;
  }

  /** @param {number} type @param {KeySource} source */
  init(type, ...source) {
    if (type === SECRET) this.secret = secretOf(source[0]);
    else this.key = type === PUBLIC ? publicKeyOf(source) : privateKeyOf(source);
  }

  /** @param {Record<string, unknown>} jwk @param {string} [curve] */
  initJwk(jwk, curve) {
    if (jwk.kty !== "oct") {
      this.key = readJwk(jwk, curve);
      return this.key.private ? PRIVATE : PUBLIC;
    }
    if (typeof jwk.k !== "string") throw invalidJwk("Invalid JWK secret key format");
    this.secret = copyOf(jwk.k, "base64");
    return SECRET;
  }

  /** @param {string} curve @param {Data} point */
  initECRaw(curve, point) {
    const kind = curveNamed(curve);
    this.key = { kind, public: host("crypto.curve.point", kind, point) };
    return this.key.public !== undefined;
  }

  /** @param {string} kind @param {Data} data @param {number} type */
  initEDRaw(kind, data, type) {
    const bytes = copyOf(data);
    // Either half has the same length, so this also checks a public key.
    const publicKey = host("crypto.curve.publicKey", kind, bytes);
    this.key = type === PRIVATE ? { kind, public: publicKey, private: bytes } : { kind, public: bytes };
    return publicKey !== undefined;
  }

  checkEcKeyData() {
    if (!this.key.private) return true;
    return areEqual(this.key.public, host("crypto.curve.publicKey", this.key.kind, this.key.private) ?? NO_BYTES);
  }

  getSymmetricKeySize() {
    return this.secret.length;
  }

  getAsymmetricKeyType() {
    return this.key.kind in NIST_CURVES ? "ec" : this.key.kind.toLowerCase();
  }

  /** @param {object} target */
  keyDetail(target) {
    if (this.secret) return Object.assign(target, { length: 8 * this.secret.length });
    if (this.key.kind !== "RSA") return Object.assign(target, { namedCurve: NIST_CURVES[this.key.kind]?.name });
    const publicExponent = host("crypto.rsa.numbers", this.key.public)[1].buffer;
    return Object.assign(target, { modulusLength: modulusBits(this.key), publicExponent });
  }

  /** @param {number} [format] @param {number} [type] @param {string} [cipher] @param {Data} [passphrase] */
  export(format, type, cipher, passphrase) {
    return this.secret ? toBuffer(this.secret.slice()) : writeKey(this.key, format, type, cipher, passphrase);
  }

  /** @param {object} target */
  exportJwk(target) {
    const jwk = this.secret ? { kty: "oct", k: encoded(this.secret, "base64url") } : writeJwk(this.key);
    return Object.assign(target, jwk);
  }

  /** @param {KeyObjectHandle} other */
  equals(other) {
    if (this.secret) return areEqual(this.secret, other.secret);
    return this.key.kind === other.key.kind && areEqual(this.key.public, other.key.public);
  }
}

/** @param {KeyObjectHandle | Data} key @returns {Uint8Array} */
export const secretOf = (key) => (key instanceof KeyObjectHandle ? key.secret : copyOf(key));

/** @param {KeySource} source @returns {Key} */
export function privateKeyOf([data, format, type, passphrase]) {
  return data instanceof KeyObjectHandle ? data.key : readKey(false, data, format, type, passphrase);
}

/** The source may be a private key or a certificate. @param {KeySource} source @returns {Key} */
export function publicKeyOf([data, format, type, passphrase]) {
  const key = data instanceof KeyObjectHandle ? data.key : readKey(true, data, format, type, passphrase);
  return { kind: key.kind, public: key.public };
}

/** @param {Key} key An RSA key. */
export function modulusBits(key) {
  const [modulus] = host("crypto.rsa.numbers", key.public);
  return 8 * (modulus.length - 1) + 32 - Math.clz32(modulus[0]);
}

/** Without these members, `structuredClone` would make an empty object of a key. @param {Function} define */
function createNativeKeyObjectClass(define) {
  class NativeKeyObject {
    constructor() {
      const { privateSymbols, constants } = internalBinding("util");
      this[privateSymbols.transfer_mode_private_symbol] = constants.kCloneable;
    }

    [internalBinding("symbols").messaging_clone_symbol]() {
      unsupported("cloning a `KeyObject`");
    }
  }
  return define(NativeKeyObject);
}

const KeyExportJob = jobClass((format, { key }) => () => {
  const structure = WEB_FORMATS[format];
  return (structure === "raw" ? key.public.slice() : writeDer(key, structure)).buffer;
});

export const members = {
  ECKeyExportJob: KeyExportJob,
  KeyObjectHandle,
  RSAKeyExportJob: KeyExportJob,
  createNativeKeyObjectClass,
};

// Hashes and HMACs. The host keeps nothing between calls, so the input gathers here.
import { host } from "../../core/engine.js";
import { areEqual, copyOf, encoded, join } from "./bytes.js";
import { LEGACY_DIGEST, digestNamed, findDigest, getHashes } from "./digests.js";
import { opensslError } from "./errors.js";
import { jobClass } from "./job.js";
import { secretOf } from "./keys.js";

/** @typedef {import("./bytes.js").Data} Data */

const SIGN = 0;
/** Beyond this a hash keeps the function's state in place of its input, so a long stream takes no memory. */
const MAX_GATHERED_BYTES = 64 * 1024;

export class Message {
  /** @type {Uint8Array[]} */
  pieces = [];

  /** @param {Data} data @param {string} [encoding] */
  update(data, encoding) {
    this.pieces.push(copyOf(data, encoding));
    return true;
  }
}

/** @param {string} spelling */
function hashNamed(spelling) {
  const name = findDigest(spelling);
  if (name !== undefined) return name;
  // OpenSSL knows these, but Node does not load their provider.
  if (LEGACY_DIGEST.test(spelling)) throw opensslError("evp", "unsupported");
  throw new Error("Digest method not supported");
}

class Hash extends Message {
  /** @type {string} */
  #name;
  /** @type {Uint8Array | undefined} */
  #state;
  #gatheredBytes = 0;

  /** @param {string | Hash} source @param {number} [outputLength] */
  constructor(source, outputLength) {
    super();
    this.#name = typeof source === "string" ? hashNamed(source) : source.#name;
    if (typeof source !== "string") this.#state = source.#absorb();
    if (outputLength !== undefined && outputLength !== host("crypto.hash", this.#name, "").length) {
      throw opensslError("evp", "not XOF or invalid length");
    }
  }

  /** @param {Data} data @param {string} [encoding] */
  update(data, encoding) {
    super.update(data, encoding);
    this.#gatheredBytes += this.pieces.at(-1).length;
    if (this.#gatheredBytes > MAX_GATHERED_BYTES) this.#absorb();
    return true;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    return encoded(host("crypto.hash", this.#name, join(this.pieces), this.#state), encoding);
  }

  #absorb() {
    this.#state = host("crypto.absorb", this.#name, join(this.pieces), this.#state);
    this.pieces = [];
    this.#gatheredBytes = 0;
    return this.#state;
  }
}

class Hmac extends Message {
  #name = "";
  /** @type {Uint8Array | undefined} */
  #key;

  /** @param {string} spelling @param {Parameters<secretOf>[0]} key */
  init(spelling, key) {
    this.#name = digestNamed(spelling);
    this.#key = secretOf(key);
  }

  /** A second call, as after the stream has ended, gives no bytes. @param {string} [encoding] */
  digest(encoding) {
    const mac = this.#key ? host("crypto.hmac", this.#name, this.#key, join(this.pieces)) : new Uint8Array();
    this.#key = undefined;
    return encoded(mac, encoding);
  }
}

/** @param {string} spelling @param {number} _id @param {object} _cache @param {Data} data @param {string} encoding */
function oneShotDigest(spelling, _id, _cache, data, encoding) {
  const name = findDigest(spelling);
  if (name === undefined) throw new Error(`Digest method ${spelling} is not supported`);
  return encoded(host("crypto.hash", name, data), encoding);
}

const HashJob = jobClass((spelling, data) => {
  const name = digestNamed(spelling);
  return () => host("crypto.hash", name, data).buffer;
});

const HmacJob = jobClass((mode, spelling, key, data, signature) => {
  const name = digestNamed(spelling);
  return () => {
    const mac = host("crypto.hmac", name, secretOf(key), data);
    return mode === SIGN ? mac.buffer : areEqual(mac, copyOf(signature));
  };
});

export const members = { Hash, HashJob, Hmac, HmacJob, getCachedAliases: () => ({}), getHashes, oneShotDigest };

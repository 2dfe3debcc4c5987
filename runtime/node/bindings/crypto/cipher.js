// `Cipheriv`, `Decipheriv`, and WebCrypto's AES.
import { coded } from "../../core/errors.js";
import { areEqual, copyOf, encoded, join, NO_BYTES, toBuffer } from "./bytes.js";
import { AuthenticatedMode, runWhole, startMode } from "./cipher-modes.js";
import { cipherNamed, takesIv } from "./cipher-names.js";
import { jobClass } from "./job.js";
import { secretOf } from "./keys.js";

/** @typedef {import("./bytes.js").Data} Data */

const UNSET = -1;
const FULL_TAG_BYTES = 16;
const GCM_TAG_BYTES = [4, 8, 12, 13, 14, 15, 16];
const ENCRYPT = 0;
/** Node numbers its variants of AES by mode, and within a mode by the three sizes of key. */
const WEB_MODES = ["ctr", "cbc", "gcm", "wrap"];
const WRAP_IV = new Uint8Array(8).fill(0xa6);

const invalidIv = () => coded("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector", TypeError);

/** @param {number} length */
function invalidTagLength(length) {
  return coded("ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`, TypeError);
}

class CipherBase {
  #isEncrypting;
  /** Gone once the cipher is finished. @type {import("./cipher-modes.js").Mode | undefined} */
  #mode;
  #tagLength = UNSET;
  /** @type {Uint8Array | undefined} */
  #tag;

  /** @param {boolean} isEncrypting */
  constructor(isEncrypting) {
    this.#isEncrypting = isEncrypting;
  }

  /** @param {string} name @param {Parameters<secretOf>[0]} key @param {Data | null} iv @param {number} tagLength */
  initiv(name, key, iv, tagLength) {
    const [cipher, keyBytes, ivBytes] = [cipherNamed(name), secretOf(key), copyOf(iv ?? NO_BYTES)];
    if (!takesIv(cipher, ivBytes.length)) throw invalidIv();
    const isChaCha = cipher.mode === "stream";
    this.#tagLength = isChaCha && tagLength === UNSET ? FULL_TAG_BYTES : tagLength;
    if (isChaCha && (this.#tagLength === 0 || this.#tagLength > FULL_TAG_BYTES)) throw invalidTagLength(tagLength);
    if (cipher.mode === "gcm" && ![UNSET, ...GCM_TAG_BYTES].includes(tagLength)) throw invalidTagLength(tagLength);
    if (keyBytes.length !== cipher.keyLength) {
      throw coded("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length", RangeError);
    }
    this.#mode = startMode(isChaCha ? cipher.name : cipher.mode, keyBytes, ivBytes, this.#isEncrypting);
  }

  /** @param {Data} data @param {string} [encoding] */
  update(data, encoding) {
    const output = this.#mode?.update(copyOf(data, encoding));
    if (!output) throw new Error("Trying to add data in unsupported state");
    return toBuffer(output);
  }

  final() {
    const mode = this.#mode;
    if (!mode) throw coded("ERR_CRYPTO_INVALID_STATE", "Invalid state");
    this.#mode = undefined;
    if (mode instanceof AuthenticatedMode) {
      if (this.#isEncrypting) {
        this.#tag = mode.tag(this.#tagLength === UNSET ? FULL_TAG_BYTES : this.#tagLength);
      } else if (!this.#tag || !areEqual(this.#tag, mode.tag(this.#tag.length))) {
        throw new Error("Unsupported state or unable to authenticate data");
      }
    }
    return toBuffer(mode.final());
  }

  /** @param {boolean} hasPadding */
  setAutoPadding(hasPadding) {
    if (!this.#mode) return false;
    this.#mode.hasPadding = hasPadding;
    return true;
  }

  getAuthTag() {
    return this.#tag && toBuffer(this.#tag.slice());
  }

  /** @param {Data} data */
  setAuthTag(data) {
    if (!(this.#mode instanceof AuthenticatedMode) || this.#tag) return false;
    const tag = copyOf(data);
    const lengths = this.#tagLength === UNSET ? GCM_TAG_BYTES : [this.#tagLength];
    if (!lengths.includes(tag.length)) throw invalidTagLength(tag.length);
    this.#tag = tag;
    return true;
  }

  /** @param {Data} data */
  setAAD(data) {
    if (!(this.#mode instanceof AuthenticatedMode) || this.#mode.position > 0) return false;
    this.#mode.associated.push(copyOf(data));
    return true;
  }
}

/**
 * In WebCrypto only the last `bits` of the counter count, and they wrap round.
 * @param {Uint8Array} key @param {Uint8Array} counter @param {number} bits @param {Uint8Array} data
 */
function runShortCounter(key, counter, bits, data) {
  const [start, period] = [BigInt(`0x${encoded(counter, "hex")}`), 1n << BigInt(bits)];
  if (data.length > 16n * period) throw new Error("Cipher job failed");
  const bytesBeforeWrap = Number(16n * (period - (start % period)));
  const wrapped = copyOf((start - (start % period)).toString(16).padStart(32, "0"), "hex");
  return join([
    startMode("ctr", key, counter, true).update(data.subarray(0, bytesBeforeWrap)),
    startMode("ctr", key, wrapped, true).update(data.subarray(bytesBeforeWrap)),
  ]);
}

/** @param {AuthenticatedMode} mode @param {Uint8Array} data @param {any} tag Its length, when encrypting. */
function runAuthenticated(mode, data, tag) {
  const output = mode.update(data);
  if (mode.isEncrypting) return join([output, mode.tag(tag)]);
  if (!areEqual(copyOf(tag), mode.tag(tag.byteLength))) throw new Error("Cipher job failed");
  return output;
}

const AESCipherJob = jobClass((direction, { secret }, data, variant, iv = WRAP_IV, detail, associated = NO_BYTES) => {
  const mode = startMode(WEB_MODES[Math.floor(variant / 3)], secret, copyOf(iv), direction === ENCRYPT);
  if (mode.name === "gcm" && mode.iv.length < 12) throw invalidIv();
  return () => {
    if (mode.name === "ctr") return runShortCounter(secret, mode.iv, detail, copyOf(data)).buffer;
    if (!(mode instanceof AuthenticatedMode)) return runWhole(mode, copyOf(data)).buffer;
    mode.associated.push(copyOf(associated));
    return runAuthenticated(mode, copyOf(data), detail).buffer;
  };
});

export const members = { AESCipherJob, CipherBase };

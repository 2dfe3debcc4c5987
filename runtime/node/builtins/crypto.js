// `crypto`: hashes from the host, and randomness from the case's seed.
import { coded, unsupported, withLacking } from "../core/errors.js";
import { node } from "../core/host.js";
import { entropy } from "../core/random.js";
import { setImmediate } from "../core/timers.js";
import { adopt } from "./buffer.js";

const BLOCK_BYTES = { md5: 64, sha1: 64, sha256: 64, sha384: 128, sha512: 128 };

/** @param {any} data @param {BufferEncoding} [encoding] @returns {Buffer} */
function bytesOf(data, encoding) {
  if (typeof data === "string") return Buffer.from(data, encoding);
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return Buffer.from(data);
  throw coded(
    "ERR_INVALID_ARG_TYPE",
    'The "data" argument must be of type string or an instance of Buffer, TypedArray, or DataView',
    TypeError,
  );
}

/** @param {string} name */
function algorithmOf(name) {
  const algorithm = String(name)
    .toLowerCase()
    .replace(/^rsa-|-/g, "");
  return algorithm in BLOCK_BYTES ? algorithm : unsupported(`the hash \`${name}\``);
}

/** @param {string} algorithm @param {Uint8Array[]} parts */
const digest = (algorithm, parts) =>
  adopt(node.digest(algorithm, parts.length === 1 ? parts[0] : Buffer.concat(parts)));

class Hash {
  #parts;
  #finish;

  /** @param {(parts: Uint8Array[]) => Buffer} finish @param {Uint8Array[]} [parts] */
  constructor(finish, parts = []) {
    this.#finish = finish;
    this.#parts = parts;
  }

  /** @param {unknown} data @param {BufferEncoding} [encoding] */
  update(data, encoding) {
    const bytes = bytesOf(data, encoding);
    this.#parts.push(typeof data === "string" ? bytes : Buffer.from(bytes));
    return this;
  }

  /** @param {BufferEncoding | 'buffer'} [encoding] */
  digest(encoding) {
    const bytes = this.#finish(this.#parts);
    return encoding && encoding !== "buffer" ? bytes.toString(encoding) : bytes;
  }

  copy() {
    return new Hash(this.#finish, [...this.#parts]);
  }
}
// In Node a hash is also a stream.
withLacking("crypto.Hash", Hash.prototype, "end on pipe read write");

/** @param {string} name */
function createHash(name) {
  const algorithm = algorithmOf(name);
  return new Hash((parts) => digest(algorithm, parts));
}

/** RFC 2104. @param {string} name @param {unknown} secret */
function createHmac(name, secret) {
  const algorithm = algorithmOf(name);
  const given = bytesOf(secret);
  const key = new Uint8Array(BLOCK_BYTES[algorithm]);
  key.set(given.length > key.length ? digest(algorithm, [given]) : given);
  const words = new Int32Array(key.buffer);
  const padded = (/** @type {number} */ pad) => adopt(new Uint8Array(words.map((word) => word ^ pad).buffer));
  return new Hash((parts) =>
    digest(algorithm, [padded(0x5c5c5c5c), digest(algorithm, [padded(0x36363636), ...parts])]),
  );
}

/** @template T @param {T} value @param {unknown} callback */
function deliver(value, callback) {
  return typeof callback === "function" ? void setImmediate(callback, null, value) : value;
}

/** @param {number} size @param {Function} [callback] */
const randomBytes = (size, callback) => deliver(adopt(entropy(size)), callback);

/** @template {ArrayBufferView} T @param {T} view @param {number} [offset] @param {number} [size] */
function randomFillSync(view, offset = 0, size = view.byteLength - offset) {
  bytesOf(view).set(entropy(size), offset);
  return view;
}

/** @param {any[]} values */
function randomInt(...values) {
  const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
  const [min, max] = values.length > 1 ? values : [0, values[0]];
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max) || max <= min) {
    throw coded("ERR_OUT_OF_RANGE", 'The value of "max" is out of range', RangeError);
  }
  return deliver(min + Number(new BigUint64Array(entropy(8).buffer)[0] % BigInt(max - min)), callback);
}

function randomUUID() {
  const bytes = adopt(entropy(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** @param {unknown} first @param {unknown} second */
function timingSafeEqual(first, second) {
  const [a, b] = [bytesOf(first), bytesOf(second)];
  if (a.length === b.length) return a.equals(b);
  throw coded("ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length", RangeError);
}

const subtle = withLacking(
  "crypto.subtle",
  {
    /** @param {any} algorithm @param {unknown} data */
    digest: async (algorithm, data) => digest(algorithmOf(algorithm.name ?? algorithm), [bytesOf(data)]).buffer,
  },
  "decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey",
);

export const webcrypto = {
  subtle,
  randomUUID,
  getRandomValues: (/** @type {ArrayBufferView} */ view) => randomFillSync(view),
};

export default withLacking(
  "crypto",
  {
    ...webcrypto,
    Hash,
    createHash,
    createHmac,
    randomBytes,
    randomFillSync,
    randomInt,
    timingSafeEqual,
    webcrypto,
    constants: {},
    getFips: () => 0,
    getHashes: () => Object.keys(BLOCK_BYTES),
    /** @param {string} name @param {unknown} data @param {BufferEncoding} [encoding] */
    hash: (name, data, encoding = "hex") => createHash(name).update(data).digest(encoding),
  },
  `createCipheriv createDecipheriv createDiffieHellman createECDH createPrivateKey createPublicKey createSecretKey
  createSign createVerify generateKey generateKeyPair generateKeyPairSync generateKeySync hkdf hkdfSync KeyObject pbkdf2
  pbkdf2Sync privateDecrypt privateEncrypt publicDecrypt publicEncrypt randomFill scrypt scryptSync sign verify
  X509Certificate`,
);

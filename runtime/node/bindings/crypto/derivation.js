// PBKDF2, scrypt and HKDF.
import { host } from "../../core/engine.js";
import { coded } from "../../core/errors.js";
import { digestNamed } from "./digests.js";
import { jobClass } from "./job.js";

const MAX_HKDF_BLOCKS = 255;
const SCRYPT_BLOCK_BYTES = 128;
const MEMORY_LIMIT_EXCEEDED = "error:030000AC:digital envelope routines::memory limit exceeded";

/** @param {string} method @param {unknown[]} values @returns {ArrayBuffer} */
function derive(method, ...values) {
  const key = host(`crypto.derive.${method}`, ...values);
  if (key.length === 0 && method !== "scrypt") throw new Error("Deriving bits failed");
  return key.buffer;
}

const PBKDF2Job = jobClass((password, salt, iterations, length, spelling) => {
  const digest = digestNamed(spelling);
  return () => derive("pbkdf2", password, salt, length, digest, iterations);
});

const HKDFJob = jobClass((spelling, key, salt, info, length) => {
  const digest = digestNamed(spelling);
  if (length > MAX_HKDF_BLOCKS * host("crypto.hash", digest, "").length) {
    throw coded("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length", RangeError);
  }
  // Node's library passes a `KeyObject` here, and not its handle.
  return () => derive("hkdf", key.export(), salt, length, digest, info);
});

const ScryptJob = jobClass((password, salt, cost, r, p, maxBytes, length) => {
  const invalid = (detail = "") =>
    coded("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", `Invalid scrypt params${detail}`, RangeError);
  if (cost < 2 || !Number.isInteger(Math.log2(cost))) throw invalid();
  if (cost >= 2 ** (16 * r) || SCRYPT_BLOCK_BYTES * r * (cost + 2 + p) > maxBytes) {
    throw invalid(`: ${MEMORY_LIMIT_EXCEEDED}`);
  }
  return () => derive("scrypt", password, salt, length, cost, r, p);
});

export const members = { HKDFJob, PBKDF2Job, ScryptJob };

// The names that OpenSSL has for hash functions.
import { coded, unsupported } from "../../core/errors.js";
import { skill } from "../../lambda/skill.js";

/** Node 16 was the last to have these. */
export const LEGACY_DIGEST = /^(rsa-)?(md4|mdc2|whirlpool)$/i;

/** By the host's name: the other names that `getHashes` lists, and those that it does not. The host lacks some. */
const DIGESTS = {
  blake2b512: ["", "blake2b-512"],
  blake2s256: ["", "blake2s-256"],
  md5: ["RSA-MD5 md5WithRSAEncryption ssl3-md5", ""],
  "md5-sha1": ["", ""],
  ripemd160: ["RSA-RIPEMD160 ripemd ripemd160WithRSA rmd160", "ripemd-160"],
  sha1: ["RSA-SHA1 RSA-SHA1-2 sha1WithRSAEncryption ssl3-sha1", "sha-1"],
  sha224: ["RSA-SHA224 sha224WithRSAEncryption", "sha-224 sha2-224"],
  sha256: ["RSA-SHA256 sha256WithRSAEncryption", "sha-256 sha2-256"],
  sha384: ["RSA-SHA384 sha384WithRSAEncryption", "sha-384 sha2-384"],
  sha512: ["RSA-SHA512 sha512WithRSAEncryption", "sha-512 sha2-512"],
  "sha512-224": ["RSA-SHA512/224 sha512-224WithRSAEncryption", "sha-512/224 sha2-512/224"],
  "sha512-256": ["RSA-SHA512/256 sha512-256WithRSAEncryption", "sha-512/256 sha2-512/256"],
  "sha3-224": ["RSA-SHA3-224 id-rsassa-pkcs1-v1_5-with-sha3-224", ""],
  "sha3-256": ["RSA-SHA3-256 id-rsassa-pkcs1-v1_5-with-sha3-256", ""],
  "sha3-384": ["RSA-SHA3-384 id-rsassa-pkcs1-v1_5-with-sha3-384", ""],
  "sha3-512": ["RSA-SHA3-512 id-rsassa-pkcs1-v1_5-with-sha3-512", ""],
  shake128: ["", "shake-128"],
  shake256: ["", "shake-256"],
  sm3: ["RSA-SM3 sm3WithRSAEncryption", ""],
};

/** @param {string} text */
const words = (text) => text.split(" ").filter(Boolean);

/** @type {Map<string, string>} */
const bySpelling = new Map();
for (const [name, others] of Object.entries(DIGESTS)) {
  for (const spelling of [name, ...others.flatMap(words)]) bySpelling.set(spelling.toLowerCase(), name);
}

export const getHashes = () => Object.entries(DIGESTS).flatMap(([name, [listed]]) => [name, ...words(listed)]);

/** The host's name, if OpenSSL has such a function. @param {string} spelling */
export function findDigest(spelling) {
  if (skill.runtime < 18 && LEGACY_DIGEST.test(spelling)) unsupported(`the hash function \`${spelling}\``);
  return bySpelling.get(spelling.toLowerCase());
}

/** @param {string} spelling */
export function digestNamed(spelling, message = `Invalid digest: ${spelling}`) {
  const name = findDigest(spelling);
  if (name === undefined) throw coded("ERR_CRYPTO_INVALID_DIGEST", message, TypeError);
  return name;
}

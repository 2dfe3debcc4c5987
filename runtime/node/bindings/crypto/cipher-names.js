// The names that OpenSSL has for ciphers.
import { coded, unsupported } from "../../core/errors.js";
import { skill } from "../../lambda/skill.js";

/**
 * @typedef {object} Cipher
 * @property {string} mode
 * @property {string} name
 * @property {number} nid OpenSSL's number for it.
 * @property {number} [blockSize]
 * @property {number} [ivLength]
 * @property {number} keyLength
 */

/** Node 16 was the last to have these. */
const LEGACY = /^(bf|blowfish|cast5?|desx?|idea|rc[24]|seed)(-|$)/;
const KEY_BITS = [128, 192, 256];
/** The size of a block, the usual size of an IV, and the number for each size of key. */
const AES_MODES = /** @type {const} */ ({
  cbc: [16, 16, [419, 423, 427]],
  cfb: [1, 16, [421, 425, 429]],
  ctr: [1, 16, [904, 905, 906]],
  ecb: [16, 0, [418, 422, 426]],
  gcm: [1, 12, [895, 898, 901]],
  ofb: [1, 16, [420, 424, 428]],
  wrap: [8, 8, [788, 789, 790]],
});
/** Those that Node has and the sandbox lacks. `#` stands for each size of key. */
const LACKING =
  "aes-128-cbc-hmac-sha1 aes-128-cbc-hmac-sha256 aes-256-cbc-hmac-sha1 aes-256-cbc-hmac-sha256 aes-128-xts " +
  "aes-256-xts aes-#-ccm aes-#-cfb1 aes-#-cfb8 aes-#-ocb aes#-wrap-pad id-aes#-CCM id-aes#-wrap-pad aria# " +
  "aria-#-cbc aria-#-ccm aria-#-cfb aria-#-cfb1 aria-#-cfb8 aria-#-ctr aria-#-ecb aria-#-gcm aria-#-ofb camellia# " +
  "camellia-#-cbc camellia-#-cfb camellia-#-cfb1 camellia-#-cfb8 camellia-#-ctr camellia-#-ecb camellia-#-ofb " +
  "chacha20 des-ede des-ede-cbc des-ede-cfb des-ede-ecb des-ede-ofb des-ede3 des-ede3-cbc des-ede3-cfb " +
  "des-ede3-cfb1 des-ede3-cfb8 des-ede3-ecb des-ede3-ofb des3 des3-wrap id-smime-alg-CMS3DESwrap sm4 sm4-cbc " +
  "sm4-cfb sm4-ctr sm4-ecb sm4-ofb";

/** @type {Map<string, Cipher>} */
const ciphers = new Map();
ciphers.set("chacha20-poly1305", { mode: "stream", name: "chacha20-poly1305", nid: 1018, ivLength: 12, keyLength: 32 });
for (const [mode, [blockSize, ivLength, numbers]] of Object.entries(AES_MODES)) {
  for (const [position, bits] of KEY_BITS.entries()) {
    const special = {
      cbc: [`aes-${bits}-cbc`, `aes${bits}`],
      gcm: [`id-aes${bits}-GCM`, `aes-${bits}-gcm`],
      wrap: [`id-aes${bits}-wrap`, `aes${bits}-wrap`],
    };
    const names = special[mode] ?? [`aes-${bits}-${mode}`];
    const sizes = { blockSize, ...(ivLength > 0 && { ivLength }), keyLength: bits / 8 };
    for (const name of names) ciphers.set(name, { mode, name: names[0], nid: numbers[position], ...sizes });
  }
}
const bySpelling = new Map([...ciphers].map(([name, cipher]) => [name.toLowerCase(), cipher]));

function lackingNames() {
  const sized = (/** @type {string} */ name) => KEY_BITS.map((bits) => name.replace("#", String(bits)));
  return [...new Set(LACKING.split(" ").flatMap(sized))];
}

/** @param {string} spelling */
function findCipher(spelling) {
  const name = spelling.toLowerCase();
  if (bySpelling.has(name)) return bySpelling.get(name);
  const isLegacy = skill.runtime < 18 && LEGACY.test(name);
  if (isLegacy || lackingNames().some((lacking) => lacking.toLowerCase() === name))
    unsupported(`the cipher \`${spelling}\``);
  return undefined;
}

/** @param {string} spelling */
export function cipherNamed(spelling) {
  const cipher = findCipher(spelling);
  if (!cipher) throw coded("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
  return cipher;
}

/** @param {Cipher} cipher @param {number} length */
export function takesIv(cipher, length) {
  const longestForGcm = 128;
  return cipher.mode === "gcm" ? length > 0 && length <= longestForGcm : length === (cipher.ivLength ?? 0);
}

/** @param {object} target @param {string | number} spelling @param {number} [keyLength] @param {number} [ivLength] */
function getCipherInfo(target, spelling, keyLength, ivLength) {
  if (typeof spelling === "number") unsupported("`crypto.getCipherInfo` with a number");
  const cipher = findCipher(spelling);
  if (!cipher || (keyLength !== undefined && keyLength !== cipher.keyLength)) return undefined;
  if (ivLength === undefined) return Object.assign(target, cipher);
  return takesIv(cipher, ivLength) ? Object.assign(target, cipher, ivLength > 0 && { ivLength }) : undefined;
}

export const members = { getCipherInfo, getCiphers: () => [...ciphers.keys(), ...lackingNames()] };

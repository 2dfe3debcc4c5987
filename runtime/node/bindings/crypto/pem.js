// PEM, as leniently as OpenSSL reads it, with the encryption that it had before PKCS #8.
import { host } from "../../core/engine.js";
import { unsupported } from "../../core/errors.js";
import { copyOf, encoded, join, NO_BYTES } from "./bytes.js";
import { runWhole, startMode } from "./cipher-modes.js";
import { cipherNamed } from "./cipher-names.js";
import { fillRandomly } from "./random.js";

/** @typedef {{label: string, der: Uint8Array, encryption?: {cipher: string, iv: Uint8Array}}} Block */

const BLOCK = /^(?:\xef\xbb\xbf)?-----BEGIN ([^\n]+)-----[ \t\r]*\n([^]*?)^-----END \1-----[ \t\r]*$/gm;
const ENCRYPTION_HEADER = /^Proc-Type: *4,ENCRYPTED\s+DEK-Info: *([\w-]+),(\w+)\s+/;
const SALT_BYTES = 8;

/** @param {Uint8Array} bytes @returns {Block[]} */
export function readPem(bytes) {
  const blocks = [];
  for (const [, label, body] of String(encoded(bytes, "latin1")).matchAll(BLOCK)) {
    const [header = "", cipher, iv] = ENCRYPTION_HEADER.exec(body) ?? [];
    const digits = body.slice(header.length);
    // An empty line would make headers of the lines above it.
    if (/[^A-Za-z0-9+/=\s]|\S\s*\n\s*\n/.test(digits)) continue;
    blocks.push({ label, der: copyOf(digits, "base64"), encryption: cipher && { cipher, iv: copyOf(iv, "hex") } });
  }
  return blocks;
}

/** @param {Block} block */
export function writePem({ label, der, encryption }) {
  let body = String(encoded(der, "base64")).replace(/.{1,64}/g, "$&\n");
  if (encryption) {
    const info = `${encryption.cipher},${encoded(encryption.iv, "hex")}`.toUpperCase();
    body = `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${info}\n\n${body}`;
  }
  return `-----BEGIN ${label}-----\n${body}-----END ${label}-----\n`;
}

/** @param {Block} block @param {Uint8Array} passphrase */
export const decryptBlock = (block, passphrase) => runWhole(modeFor(block.encryption, passphrase, false), block.der);

/** @param {Block} block @param {string} cipher @param {Uint8Array} passphrase @returns {Block} */
export function encryptBlock({ label, der }, cipher, passphrase) {
  const encryption = { cipher, iv: fillRandomly(new Uint8Array(16)) };
  return { label, der: runWhole(modeFor(encryption, passphrase, true), der), encryption };
}

/** @param {Block["encryption"]} encryption @param {Uint8Array} passphrase @param {boolean} isEncrypting */
function modeFor({ cipher, iv }, passphrase, isEncrypting) {
  const { mode, keyLength, ivLength } = cipherNamed(cipher);
  if (mode !== "cbc" || iv.length !== ivLength) unsupported(`a key that is encrypted with \`${cipher}\``);
  /** @param {Uint8Array} previous */
  const next = (previous) => host("crypto.hash", "md5", join([previous, passphrase, iv.subarray(0, SALT_BYTES)]));
  const first = next(NO_BYTES);
  return startMode(mode, join([first, next(first)]).subarray(0, keyLength), iv, isEncrypting);
}

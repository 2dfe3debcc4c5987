// Asymmetric keys from and to PEM and DER.
import { host } from "../../core/engine.js";
import { coded, unsupported } from "../../core/errors.js";
import { copyOf, toBuffer } from "./bytes.js";
import { cipherNamed } from "./cipher-names.js";
import { opensslError } from "./errors.js";
import { decryptBlock, encryptBlock, readPem, writePem } from "./pem.js";
import { seed } from "./random.js";

/**
 * @typedef {object} Key As `src/host/node/crypto/key.rs` takes it.
 * @property {string} kind `RSA`, or the name of a curve in a JSON Web Key.
 * @property {Uint8Array} public
 * @property {Uint8Array} [private]
 */
/** @typedef {import("./bytes.js").Data} Data */

export const [DER, PEM, JWK] = [0, 1, 2];
export const [PKCS1, PKCS8, SPKI, SEC1] = [0, 1, 2, 3];
const STRUCTURES = ["pkcs1", "pkcs8", "spki", "sec1"];
const PRIVATE_STRUCTURES = ["pkcs8", "pkcs1", "sec1"];
const LABELS = {
  spki: "PUBLIC KEY",
  "pkcs1-public": "RSA PUBLIC KEY",
  certificate: "CERTIFICATE",
  pkcs8: "PRIVATE KEY",
  encrypted: "ENCRYPTED PRIVATE KEY",
  pkcs1: "RSA PRIVATE KEY",
  sec1: "EC PRIVATE KEY",
  dsa: "DSA PRIVATE KEY",
};
const SEQUENCE_TAG = 0x30;

/** The key in the first of these structures that fits. @param {string[]} structures @param {Uint8Array} der */
export function readDer(structures, der) {
  for (const structure of structures) {
    const parts = host("crypto.key.read", structure, der);
    if (parts) return /** @type {Key} */ ({ kind: parts[0], public: parts[1], private: parts[2] });
  }
  return undefined;
}

/**
 * @param {boolean} mayBePublic
 * @param {Data} data @param {number} format @param {number} [type] @param {Data} [passphrase]
 * @returns {Key}
 */
export function readKey(mayBePublic, data, format, type, passphrase) {
  const [bytes, secret] = [copyOf(data), passphrase && copyOf(passphrase)];
  if (format === DER) return readTypedDer(mayBePublic, bytes, type, secret);
  const blocks = readPem(bytes);
  const key = (mayBePublic && readPublicPem(blocks)) || readPrivatePem(blocks, secret);
  if (!key) throw opensslError("decoder", "unsupported");
  return key;
}

/** @param {import("./pem.js").Block[]} blocks */
function readPublicPem(blocks) {
  for (const structure of ["spki", "pkcs1-public", "certificate"]) {
    const der = blocks.find((block) => block.label === LABELS[structure])?.der;
    if (!der) continue;
    const publicDer = structure === "certificate" ? host("crypto.certificate", der)?.[2] : der;
    const key = publicDer && readDer([structure === "certificate" ? "spki" : structure], publicDer);
    if (!key) throw opensslError("asn1", "wrong tag");
    return key;
  }
  return undefined;
}

/** @param {import("./pem.js").Block[]} blocks @param {Uint8Array} [passphrase] */
function readPrivatePem(blocks, passphrase) {
  const block = blocks.find(({ label }) => Object.values(LABELS).includes(label) && label.endsWith("PRIVATE KEY"));
  if (!block) return undefined;
  if (block.label === LABELS.dsa) unsupported("a DSA key");
  if (block.label !== LABELS.encrypted && !block.encryption) return readDer(PRIVATE_STRUCTURES, block.der);
  if (!passphrase) throw opensslError("crypto", "interrupted or cancelled");
  if (block.encryption) return readDer(PRIVATE_STRUCTURES, decryptBlock(block, passphrase));
  return readEncrypted(block.der, passphrase);
}

/** @param {Uint8Array} der @param {Uint8Array} passphrase */
function readEncrypted(der, passphrase) {
  const plain = host("crypto.key.decrypt", der, passphrase);
  if (!plain) throw opensslError("provider", "bad decrypt");
  return readDer(["pkcs8"], plain);
}

/** @param {boolean} mayBePublic @param {Uint8Array} der @param {number} type @param {Uint8Array} [passphrase] */
function readTypedDer(mayBePublic, der, type, passphrase) {
  let key;
  if (type === PKCS8 && isEncrypted(der)) {
    if (!passphrase) throw coded("ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key", TypeError);
    key = readEncrypted(der, passphrase);
  } else {
    // Where it expects an older structure, OpenSSL takes PKCS #8 as well.
    const others = { [PKCS1]: mayBePublic ? ["pkcs8", "pkcs1-public"] : ["pkcs8"], [SEC1]: ["pkcs8"] };
    key = readDer([STRUCTURES[type], ...(others[type] ?? [])], der);
  }
  if (key) return key;
  throw type === SPKI ? new Error("Failed to read asymmetric key") : opensslError("asn1", "wrong tag");
}

/** A plain key begins with its version, and an encrypted one with its algorithm. @param {Uint8Array} der */
function isEncrypted(der) {
  const lengthBytes = der[1] & 0x80 ? der[1] & 0x7f : 0;
  return der[0] === SEQUENCE_TAG && der[2 + lengthBytes] === SEQUENCE_TAG;
}

/** @param {Key} key @param {string} structure @returns {Uint8Array} */
export function writeDer(key, structure) {
  if (structure === "pkcs1-public") return key.public.slice();
  return host("crypto.key.write", structure, key.kind, key.public, key.private);
}

/** @param {Key} key @param {number} format @param {number} type @param {string} [cipher] @param {Data} [passphrase] */
export function writeKey(key, format, type, cipher, passphrase) {
  const structure = type === PKCS1 && !key.private ? "pkcs1-public" : STRUCTURES[type];
  let block = { label: LABELS[structure], der: writeDer(key, structure) };
  if (cipher && type === PKCS8) {
    const der = host("crypto.key.encrypt", block.der, passphrase, cipherNamed(cipher).name, seed());
    block = { label: LABELS.encrypted, der };
  } else if (cipher) {
    block = encryptBlock(block, cipherNamed(cipher).name, copyOf(passphrase));
  }
  return format === PEM ? writePem(block) : toBuffer(block.der);
}
